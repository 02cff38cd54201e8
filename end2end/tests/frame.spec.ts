// What is on every page: the navigation, the palette, the shortcuts and dialogs.

import type { Page } from "@playwright/test";

import { button, navigation, open, pageHeading, PHONE } from "../support/browser.ts";
import { joinAs } from "../support/colleague.ts";
import { expect, test } from "../support/fixtures.ts";
import { addApprovals, addShop } from "../support/rows.ts";

const palette = (page: Page) => page.getByRole("combobox", { name: "Search or run a command" });

async function run(page: Page, text: string): Promise<void> {
  await page.keyboard.press("Control+k");
  await palette(page).fill(text);
  await page.keyboard.press("Enter");
}

test("the palette finds a task in any script and letter case", async ({ api, site, page }) => {
  const workspaceId = await api.createWorkspace({ name: "shop" });
  const task = await api.createTask({ workspaceId, title: "Починить КОРЗИНУ в C++" });
  await api.createTask({ workspaceId, title: "Sweep the floor" });
  await open(page, site);

  await page.keyboard.press("/");
  await expect(palette(page)).toBeEmpty();
  await palette(page).fill("zzz");
  await expect(page.getByText("Nothing matches “zzz”.")).toBeVisible();
  await page.keyboard.press("Escape");

  await run(page, "корзину c++");
  await expect(page).toHaveURL(`${site}/tasks/${task}`);
  await expect(page.getByRole("dialog")).toHaveCount(0);
});

test("the palette runs commands", async ({ api, site, page }) => {
  await api.createWorkspace({ name: "shop" });
  await open(page, site);

  await run(page, "dark");
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
  await run(page, "freeze");
  await expect(page.getByRole("complementary", { name: "Frozen" })).toBeVisible();
  await expect(page.getByRole("dialog")).toHaveCount(0);

  await page.keyboard.press("Control+k");
  await palette(page).fill("100% of the till?");
  await expect(page.getByRole("option")).toHaveCount(1);
  await page.getByRole("option", { name: "Ask the concierge" }).click();
  await expect(page.getByRole("textbox", { name: "Message" })).toHaveValue("100% of the till?");

  await page.keyboard.press("Control+k");
  await page.keyboard.press("ArrowDown");
  await expect(page.getByRole("option", { selected: true })).toContainText("Ask the concierge");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog", { name: "New task" }).getByLabel("Title")).toBeFocused();
  await expect(page).toHaveURL(`${site}/w/shop`);

  await page.keyboard.press("Escape");
  await run(page, "explorer");
  await expect(page).toHaveURL(`${site}/explorer`);
});

test("shortcuts lead to pages, but not while one types", async ({ api, site, page }) => {
  await api.createWorkspace({ name: "shop" });
  await open(page, site);

  await page.keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toContainText(/Approve\s*a/);
  await page.keyboard.press("c");
  await page.keyboard.press("Escape");
  await expect(pageHeading(page)).toHaveText("Overview");

  await page.keyboard.type("gb");
  await expect(pageHeading(page)).toHaveText("shop");
  await page.getByLabel("Search tasks").pressSequentially("c/n?go");
  await expect(page.getByLabel("Search tasks")).toHaveValue("c/n?go");
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await expect(pageHeading(page)).toHaveText("shop");
});

test("a dialog closes three ways, gives the focus back and keeps what was typed", async ({ api, site, page }) => {
  await api.createWorkspace({ name: "shop" });
  await open(page, `${site}/w/shop`);
  const [opener, dialog] = [button(page, "New task"), page.getByRole("dialog")];
  await opener.click();
  await dialog.getByLabel("Title").fill("Half a thought");

  await test.step("a selection that ends on the overlay leaves it open", async () => {
    await dialog.getByLabel("Title").hover();
    await page.mouse.down();
    await page.mouse.move(5, 5);
    await page.mouse.up();
    await expect(dialog).toBeVisible();
  });

  const ways = [
    () => page.keyboard.press("Escape"),
    () => page.mouse.click(5, 5),
    () => button(dialog, "Close").click(),
  ];
  for (const close of ways) {
    await close();
    await expect(dialog).toHaveCount(0);
    await expect(opener).toBeFocused();
    await opener.click();
    await expect(dialog.getByLabel("Title")).toHaveValue("Half a thought");
  }
});

test("the title and the sidebar count what the reader can decide", async ({ api, model, shop, site, page }) => {
  await open(page, `${site}/workspaces`);
  await expect(page).toHaveTitle("Workspaces · Muster");
  await addApprovals({ api, model, shop }, 2);
  await expect(page).toHaveTitle("(2) Workspaces · Muster");
  await expect(navigation(page, "Approvals")).toContainText("2");

  const { id } = await api.ask<{ id: string }>(`{ workspaceBySlug(slug: "shop") { id } }`);
  await api.change(`updateWorkspace(input: { id: ${id}, secondPerson: true })`);
  await expect(page).toHaveTitle("Workspaces · Muster");
  await expect(navigation(page, "Approvals")).toHaveText("Approvals");
});

test("the switcher changes the board, which is remembered", async ({ api, site, page }) => {
  for (const name of ["bakery", "shop"]) await api.createWorkspace({ name });
  await open(page, `${site}/w/bakery`);
  await button(page, "bakery").click();
  await navigation(page, "shop").click();
  await expect(pageHeading(page)).toHaveText("shop");
  await expect(navigation(page, "bakery")).toHaveCount(0);

  await open(page, site);
  await expect(navigation(page, "Board")).toHaveAttribute("href", "/w/shop");
});

test("a phone reaches the other pages and the palette from its bottom bar", async ({ site, page }) => {
  await page.setViewportSize(PHONE);
  await open(page, site);
  await expect(navigation(page, "")).toHaveText(["Overview", "Approvals", "Board", "Chat"]);
  await button(page, "More").click();
  await navigation(page, "Activity").click();
  await expect(pageHeading(page)).toHaveText("Activity");
  await expect(navigation(page, "Activity")).toHaveCount(0);

  await button(page, "More").click();
  await button(page, "Search").click();
  await expect(palette(page)).toBeFocused();
});

test("a viewer is offered nothing that changes anything", async ({ api, model, shop, page }) => {
  const workspaceId = await addShop({ api, model, shop });
  await api.createTask({ workspaceId, title: "Sweep the floor" });
  await api.change(`allowHost(workspaceId: ${workspaceId}, host: "pypi.example")`);
  await api.change("setFrozen(frozen: true)");
  await joinAs(page, api, "VIEWER", [workspaceId]);

  for (const path of ["/", "/w/shop", "/w/shop/settings", "/workspaces", "/spend", "/chat"]) {
    await open(page, api.origin + path);
    await expect(page.getByRole("main").getByRole("button"), path).toHaveCount(0);
    await expect(page.getByRole("alert"), path).toHaveCount(0);
  }
  await expect(page.getByRole("complementary", { name: "Frozen" }).getByRole("button")).toHaveCount(0);
  await page.keyboard.press("/");
  await expect(page.getByRole("option", { name: "Go to Board" })).toBeVisible();
  await expect(page.getByRole("option", { name: /New task|concierge|Resume/ })).toHaveCount(0);
});
