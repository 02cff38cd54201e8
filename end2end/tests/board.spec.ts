// Adding, moving and finding cards.

import type { Page } from "@playwright/test";

import { button, open, PHONE, region } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";
import { addApprovals, addShop, addTasks } from "../support/rows.ts";

const cards = (page: Page, column: string) => region(page, column).getByRole("article");
const count = (page: Page, column: string) => region(page, column).getByRole("heading", { level: 2 });

test("dragging starts, pauses and cancels a task, and a forbidden move says why", async ({
  api,
  model,
  shop,
  site,
  page,
}) => {
  const coder = Promise.withResolvers<undefined>();
  model.script({ agent: "coder", told: "Row", calls: [["read_file", { path: "greeting.txt" }]], after: coder.promise });
  await addTasks({ api, model, shop }, 1);
  await open(page, `${site}/w/shop`);
  const drag = (to: string) => page.getByRole("article").dragTo(region(page, to));

  await drag("Completed");
  await expect(page.getByRole("alert")).toContainText("only once its work has passed its pipeline");
  await expect(cards(page, "Pending")).toHaveCount(1);
  await button(page, "Dismiss").click();
  await expect(page.getByRole("alert")).toHaveCount(0);

  await drag("In progress");
  await expect(cards(page, "In progress")).toContainText("Coder");
  await drag("Blocked");
  await expect(cards(page, "Blocked")).toContainText("Paused by ana.");
  await drag("Cancelled");
  await expect(cards(page, "Cancelled")).toHaveCount(1);
  coder.resolve(undefined);
});

test("the keyboard moves a card from its menu, and stays with it", async ({ api, model, shop, site, page }) => {
  await addTasks({ api, model, shop }, 1);
  await open(page, `${site}/w/shop`);
  await cards(page, "Pending").getByRole("link").focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");

  const choices = page.getByRole("dialog").getByRole("button", { name: / it$/ });
  await expect(choices).toHaveText([/Assigned\s*Starts it/, /In progress\s*Starts it/, /Cancelled\s*Cancels it/]);
  await choices.last().press("Enter");
  await expect(cards(page, "Cancelled").getByRole("link")).toBeFocused();
});

test("a card that moved on while its menu was open is left where it is", async ({ api, model, shop, site, page }) => {
  const [task = ""] = await addTasks({ api, model, shop }, 1);
  await open(page, `${site}/w/shop`);
  await button(page, `Move #${task}`).click();
  await api.cancelTask(task);
  await page.getByRole("button", { name: "In progress" }).click();
  await expect(page.getByRole("alert")).toContainText("has moved on");
  await expect(cards(page, "Cancelled")).toHaveCount(1);
});

test("quick add takes one title after another, and keeps one that is refused", async ({
  api,
  model,
  shop,
  site,
  page,
}) => {
  await addTasks({ api, model, shop }, 1);
  await open(page, `${site}/w/shop`);
  const field = page.getByLabel("Quick add");
  await field.focus();
  for (const title of ["Sweep the floor", "Wipe the till"]) {
    await page.keyboard.type(`${title}\n`);
    await expect(cards(page, "Pending").first()).toContainText(title);
    await expect(field).toBeEmpty();
  }

  await field.fill("long ".repeat(200));
  await field.press("Enter");
  await expect(field).toHaveAttribute("aria-invalid", "true");
  await expect(field).toHaveValue("long ".repeat(200));
  await expect(count(page, "Pending")).toHaveText(/Pending\s*3/);
});

test("filters and the list view are kept in the address", async ({ api, model, shop, site, page }) => {
  const workspace = `workspaceId: ${await addShop({ api, model, shop })}`;
  await api.change(`createTask(input: { ${workspace}, title: "Decode a%20b & C++", priority: HIGH, labels: ["bug"] })`);
  await api.change(`createTask(input: { ${workspace}, title: "Decode a b", labels: ["bug"] })`);
  await api.change(`createTask(input: { ${workspace}, title: "Sweep the floor", priority: HIGH })`);
  await open(page, `${site}/w/shop`);

  await page.getByLabel("Label", { exact: true }).fill("bug");
  await expect(count(page, "Pending")).toHaveText(/Pending\s*2/);
  await page.getByRole("combobox", { name: "Priority" }).selectOption("High");
  await expect(count(page, "Pending")).toHaveText(/Pending\s*1/);
  await page.getByRole("combobox", { name: "Owner" }).selectOption({ label: "ana" });
  await page.getByLabel("Search tasks").fill("a%20b & c++");
  await expect(page).toHaveURL(/search=/);
  await page.getByRole("link", { name: "Show as a list" }).click();
  await expect(region(page, "Completed")).toHaveCount(0);

  await open(page, page.url());
  await expect(page.getByLabel("Search tasks")).toHaveValue("a%20b & c++");
  await expect(page.getByRole("combobox", { name: "Priority" })).toHaveValue("high");
  await expect(page.getByRole("article")).toHaveText([/Decode a%20b/]);

  await page.getByRole("combobox", { name: "Agent" }).selectOption({ label: "Coder" });
  await expect(page.getByRole("link", { name: "Show all tasks" })).toHaveAttribute("href", "/w/shop?view=list");
  await page.getByRole("link", { name: "Clear" }).click();
  await expect(page).toHaveURL(`${site}/w/shop?view=list`);
  await expect(page.getByRole("article")).toHaveCount(3);
  await expect(page.getByLabel("Search tasks")).toBeEmpty();
  await expect(page.getByRole("combobox", { name: "Priority" })).toHaveValue("");
});

test("a column loads more as it scrolls, and keeps that across updates", async ({ api, model, shop, site, page }) => {
  const tasks = await addTasks({ api, model, shop }, 80);
  await open(page, `${site}/w/shop`);
  const pending = cards(page, "Pending");
  await expect(count(page, "Pending")).toHaveText(/Pending\s*80/);
  await expect(pending).toHaveCount(15);

  for (const loaded of [65, 80]) {
    await pending.last().scrollIntoViewIfNeeded();
    await expect(pending).toHaveCount(loaded);
  }
  await pending.last().scrollIntoViewIfNeeded();
  await api.cancelTask(String(Math.max(...tasks.map(Number))));
  await expect(count(page, "Pending")).toHaveText(/Pending\s*79/);
  await expect(pending).toHaveCount(79);
  await expect(pending.last()).toBeInViewport();
});

test("a card says why it waits, and to whom", async ({ api, model, shop, site, page }) => {
  const [approval] = await addApprovals({ api, model, shop }, 1);
  const { id: workspaceId } = await api.ask<{ id: string }>(`{ workspaceBySlug(slug: "shop") { id } }`);
  const first = String(approval?.task.id);
  await api.createTask({ workspaceId, title: "Follow up", role: "coder", dependsOn: [first] });
  await open(page, `${site}/w/shop`);
  await expect(cards(page, "Pending")).toContainText(`#${first}`);
  await expect(cards(page, "Review")).toContainText(/Approval.*Needs you.*Coder/s);

  await api.change(`updateWorkspace(input: { id: ${workspaceId}, secondPerson: true })`);
  await expect(cards(page, "Review")).toContainText("Waiting for an approver");
});

test.describe("on a phone", () => {
  test.use({ viewport: PHONE, hasTouch: true });

  test("columns are tabs, and a finger moves a card", async ({ api, model, shop, site, page }) => {
    const [task] = await addTasks({ api, model, shop }, 2);
    await open(page, `${site}/w/shop`);
    await button(page, `Move #${String(task)}`).tap();
    await page.getByRole("button", { name: "Cancels it" }).tap();

    const tabs = page.getByRole("group", { name: "Columns" }).getByRole("button");
    await expect(tabs).toHaveText([/Pending\s*1/, /Cancelled\s*1/]);
    await tabs.last().tap();
    await expect(cards(page, "Cancelled")).toHaveCount(1);
    await expect(region(page, "Pending")).toHaveCount(0);
  });
});
