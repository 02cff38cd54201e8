// A second person in the browser.

import { expect, type Page } from "@playwright/test";

import type { Api } from "./api.ts";
import { OWNER } from "./muster.ts";

export const COLLEAGUE = "ben";

/** Invites them, and leaves the page signed in as them. */
export async function joinAs(page: Page, api: Api, standing: string, workspaceIds: string[]): Promise<void> {
  const query = "mutation ($input: InvitationInput!) { createInvitation(input: $input) { path } }";
  const { path } = await api.ask<{ path: string }>(query, { input: { standing, workspaceIds } });
  // An open page would go on reading, without a login.
  await page.goto("about:blank");
  await page.context().clearCookies();
  const token = new URL(path, api.origin).searchParams.get("token") ?? "";
  const form = { token, username: COLLEAGUE, password: OWNER.password };
  const response = await page.request.post(`${api.origin}/join`, { form, maxRedirects: 0 });
  expect(response.headers().location).toBe("/");
}
