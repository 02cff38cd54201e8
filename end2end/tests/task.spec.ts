// A task's page: watching its agent, the tasks around it, and editing it.

import type { Locator, Page } from "@playwright/test";

import { button, fact, open, pageHeading, PHONE, region, sidewaysOverflow } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";
import { addApprovals, addShop } from "../support/rows.ts";

const node = (page: Page, title: string) => region(page, "Dependencies").getByRole("link", { name: title });
const box = (element: Locator) => element.evaluate((element) => element.getBoundingClientRect().toJSON() as DOMRect);

test("the transcript streams, and follows its end until the reader scrolls up", async ({
  api,
  model,
  shop,
  site,
  page,
}) => {
  const calls = Array.from({ length: 40 }, (_, index): [string, object] => [
    "write_file",
    { path: `note-${index}.txt`, content: "Noted.\n" },
  ]);
  model.script({ agent: "coder", told: "Ramble", calls });
  // Far more than the test waits for, so that the turn is still under way at its end.
  const content = Array.from({ length: 5000 }, (_, index) => `<b>Line ${index}</b>\n`).join("");
  model.mock.on({ toolName: "write_file", userMessage: "Ramble" }, { content }, { latency: 100, chunkSize: 20 });
  const workspaceId = await addShop({ api, model, shop });
  const quiet = await api.createTask({ workspaceId, title: "Quiet" });
  const task = await api.createTask({ workspaceId, title: "Ramble", role: "coder" });
  await api.change(`updateTask(input: { id: ${quiet}, dependsOn: [${task}] })`);
  await open(page, `${site}/tasks/${quiet}`);
  await node(page, "Ramble").click();
  await expect(pageHeading(page)).toContainText("Ramble");

  const [transcript, writing] = [page.locator(".transcript"), page.locator(".writing")];
  const grows = async () => {
    const { height } = await box(writing);
    await expect.poll(async () => (await box(writing)).height).toBeGreaterThan(height + 100);
  };
  const endIsShown = async () => (await box(writing)).bottom <= (await box(transcript)).bottom;
  await expect(writing).toContainText("<b>Line 1</b>");
  await transcript.scrollIntoViewIfNeeded();
  await grows();
  expect(await endIsShown()).toBe(true);

  const read = transcript.getByText("Created note-5.txt").first();
  await read.scrollIntoViewIfNeeded();
  await expect(button(page, "Jump to the end")).toBeVisible();
  const { top } = await box(read);
  await grows();
  expect((await box(read)).top).toBeCloseTo(top, -1);
  await button(page, "Jump to the end").click();
  await expect.poll(endIsShown).toBe(true);

  await test.step("it stays with its task", async () => {
    await node(page, "Quiet").click();
    await expect(region(page, "Transcript")).toContainText("will appear here");
    await expect(writing).toHaveCount(0);
    await node(page, "Ramble").click();
    await expect(writing).toBeVisible();
  });

  await button(page, "Pause").click();
  await expect(writing).toHaveCount(0);
});

test("a tool call is folded, and a command's output reads as on a terminal", async ({
  api,
  model,
  shop,
  site,
  page,
}) => {
  const command = String.raw`printf '1 of 3\r2 of 3\r3 of 3\n\033[1;32mBrewed\033[0m\n'`;
  model.script({ agent: "coder", told: "Brew", calls: [["execute_command", { command }]], says: "It is **ready**." });
  const task = await api.createTask({ workspaceId: await addShop({ api, model, shop }), title: "Brew" });
  await open(page, `${site}/tasks/${task}`);
  await button(page, "Assign").click();

  const transcript = region(page, "Transcript");
  await expect(transcript.locator("strong")).toHaveText("ready");
  await expect(transcript.getByText(/^It is/)).toHaveCount(1);
  const output = transcript.locator(".tool pre");
  await expect(output).toBeHidden();
  await transcript.getByText("Ran printf").click();
  await expect(output).toHaveText(/^3 of 3\nBrewed\n/, { useInnerText: true });
});

test("the graph puts each task after all that it waits for", async ({ api, model, shop, site, page }) => {
  const workspaceId = await addShop({ api, model, shop });
  const add = (title: string, dependsOn: string[] = []) => api.createTask({ workspaceId, title, dependsOn });
  const [roast, boil] = [await add("Roast"), await add("Boil")];
  const grind = await add("Grind", [roast]);
  const brew = await add("Brew", [roast, grind, boil]);
  await add("Pour", [brew]);
  await open(page, `${site}/tasks/${brew}`);

  await expect(node(page, "Brew")).toHaveAttribute("aria-current", "page");
  for (const [first, then] of [
    ["Roast", "Grind"],
    ["Grind", "Brew"],
    ["Boil", "Brew"],
    ["Brew", "Pour"],
  ] as const) {
    expect((await box(node(page, first))).right).toBeLessThan((await box(node(page, then))).left);
  }
  expect((await box(node(page, "Roast"))).top).not.toBe((await box(node(page, "Boil"))).top);

  await api.cancelTask(boil);
  await expect(node(page, "Boil")).toContainText("Cancelled");
  await page.setViewportSize(PHONE);
  expect(await sidewaysOverflow(page)).toEqual([]);
  await node(page, "Pour").click();
  await expect(pageHeading(page)).toContainText("Pour");
});

test("an edit that meets another's keeps what was typed", async ({ api, model, shop, site, page }) => {
  const description = "Coarse.\r\n</textarea>";
  const task = await api.createTask({ workspaceId: await addShop({ api, model, shop }), title: "Grind", description });
  await open(page, `${site}/tasks/${task}`);
  await button(page, "Edit").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByLabel("Description")).toHaveValue("Coarse.\n</textarea>");
  await dialog.getByLabel("Title").fill("Grind the beans");

  await api.change(`updateTask(input: { id: ${task}, title: "Mill", description: "Fine." })`);
  await button(dialog, "Save").click();
  await expect(dialog.getByRole("alert")).toContainText(/changed/);
  await expect(dialog.getByLabel("Title")).toHaveValue("Grind the beans");
  await expect(pageHeading(page)).toContainText("Mill");

  await button(dialog, "Save mine anyway").click();
  await expect(pageHeading(page)).toContainText("Grind the beans");
  await expect(region(page, "Description")).toContainText("Fine.");
  await expect(fact(page, "Owner")).toHaveText("ana");
});

test("the box says whom it wakes, and a comment wakes nobody", async ({ api, model, shop, site, page }) => {
  const [approval] = await addApprovals({ api, model, shop }, 1);
  const task = String(approval?.task.id);
  await open(page, `${site}/tasks/${task}`);
  await expect(button(page, "Send to Coder")).toHaveAccessibleDescription(/Wakes Coder, and withdraws/);
  await expect(button(page, "Comment")).toHaveAccessibleDescription(/Wakes nobody/);

  const [calls, text] = [model.journal.length, page.getByLabel("Write on this task")];
  await button(page, "Send to Coder").click();
  await expect(text).toHaveAccessibleDescription("Write something first.");
  await text.fill("Looks fine");
  await text.press("Control+Enter");
  await expect(region(page, "Comments").locator(".remark")).toContainText("Looks fine");
  expect(await api.approvals()).toMatchObject([{ status: "PENDING" }]);
  expect(model.journal).toHaveLength(calls);

  await text.fill("Half a thought");
  await api.cancelTask(task);
  await expect(button(page, "Send to Coder")).toHaveCount(0);
  await expect(text).toHaveValue("Half a thought");
});
