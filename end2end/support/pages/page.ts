// What is known of each page of the dashboard: how to give it rows, where they show, and a button to try.

import { expect, type Locator, type Page } from "@playwright/test";

import { navigation, pageHeading } from "../browser.ts";
import { createAgentToken } from "../outsider.ts";
import { addShop, addWorkspaces, names, type World } from "../rows.ts";

export interface DashboardPage {
  name: string;
  heading: string | RegExp;
  status?: number;
  /** Enough rows to be cut, where fifty are slow to make. */
  many?: number;
  /** Returns the page's path. */
  fill: (world: World, count: number) => Promise<string>;
  rows: (page: Page) => Locator;
  /** False for a page that has no list. */
  showsRows?: boolean;
  press: (page: Page, count: number) => Promise<void>;
}

export const sidebarRows = (page: Page) => navigation(page, "Row");

export function withWorkspaces(path: string): DashboardPage["fill"] {
  return async (world, count) => {
    await addWorkspaces(world, count);
    return path;
  };
}

export function withAgentTokens(path: string): DashboardPage["fill"] {
  return async (world, count) => {
    const workspaceId = await addShop(world);
    for (const name of names("Row", count)) await createAgentToken(world.api, workspaceId, name.slice(0, 40));
    return path;
  };
}

/** For a page that has only links, which would work without the WASM too. */
export async function pressChatKey(page: Page): Promise<void> {
  await page.keyboard.press("c");
  await expect(pageHeading(page)).toHaveText("Chat");
}
