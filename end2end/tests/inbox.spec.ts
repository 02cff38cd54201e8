// Working through the approvals.

import type { Page } from "@playwright/test";

import type { Api } from "../support/api.ts";
import { button, open, pageHeading, PHONE, region, sidewaysOverflow } from "../support/browser.ts";
import { joinAs } from "../support/colleague.ts";
import { expect, test } from "../support/fixtures.ts";
import { addApprovals, addCommand, addShop } from "../support/rows.ts";

const shown = (page: Page) => page.getByRole("article", { name: /^Approval #/ });
const waiting = (page: Page) => region(page, "Waiting").getByRole("link");
const isShown = (page: Page, id?: string) => expect(shown(page)).toHaveAccessibleName(`Approval #${String(id)}`);
const shopId = async (api: Api) => (await api.ask<{ id: string }>('{ workspaceBySlug(slug: "shop") { id } }')).id;
const armed = (page: Page) => expect(page.locator("[data-armed]")).toBeVisible();

test("the inbox is worked through by keyboard", async ({ api, model, shop, site, page }) => {
  // The rejected work must not come back while the test counts what waits.
  const rework = Promise.withResolvers<undefined>();
  const calls: [string, object][] = [["read_file", { path: "greeting.txt" }]];
  model.script({ agent: "coder", told: "a joke", calls, says: "I know none.", after: rework.promise });
  const [newest, middle, oldest] = await addApprovals({ api, model, shop }, 3);
  await open(page, `${site}/approvals`);
  await isShown(page, newest?.id);

  await page.keyboard.press("j");
  await isShown(page, middle?.id);
  await expect(page).toHaveURL(`${site}/approvals?id=${String(middle?.id)}`);
  await expect(waiting(page).nth(1)).toHaveAttribute("aria-current", "true");

  await test.step("typing decides nothing, and outlasts a look at another", async () => {
    await armed(page);
    await page.keyboard.press("r");
    await page.keyboard.type("a joke");
    await page.keyboard.press("Escape");
    await page.keyboard.press("k");
    await isShown(page, newest?.id);
    await page.keyboard.press("j");
    await expect(shown(page).getByLabel("Comment", { exact: true })).toHaveValue("a joke");
    await expect(waiting(page)).toHaveCount(3);
  });

  await page.keyboard.press("r");
  await page.keyboard.press("Control+Enter");
  await expect(shown(page)).toContainText(/Rejected.*a joke/s);

  await page.keyboard.press("j");
  await isShown(page, oldest?.id);
  await armed(page);
  await page.keyboard.press("a");
  await expect(shown(page)).toContainText("Approved");
  await expect(region(page, "History").getByRole("link")).toHaveCount(2);

  await test.step("a second press does not reach the next one", async () => {
    await page.keyboard.press("a");
    await page.reload();
    await isShown(page, oldest?.id);
    await expect(waiting(page)).toHaveCount(1);
  });

  await open(page, `${site}/approvals`);
  await page.keyboard.press("o");
  await expect(page).toHaveURL(`${site}/tasks/${String(newest?.task.id)}`);
  rework.resolve(undefined);
});

test("a key decides none that arrived or shifted under the reader's hands", async ({
  api,
  model,
  shop,
  site,
  page,
}) => {
  // With the clock in hand, the wait before a key counts can be passed, or held back.
  await page.clock.install();
  await open(page, `${site}/approvals`);
  await expect(page.getByText("Nothing to approve")).toBeVisible();
  const decisions: string[] = [];
  page.on("request", (request) => decisions.push(...(/decideApproval/.exec(request.postData() ?? "") ?? [])));
  const pressLater = async (key: string) => {
    await page.clock.runFor(2000);
    await page.keyboard.press(key);
  };

  const [first] = await addApprovals({ api, model, shop }, 1);
  await isShown(page, first?.id);
  await pressLater("a");
  await page.keyboard.press("j");
  await armed(page);

  await api.createTask({ workspaceId: await shopId(api), title: "Row too", role: "coder" });
  await expect(waiting(page)).toHaveCount(2);
  await isShown(page, first?.id);
  await api.cancelTask(String(first?.task.id));
  await expect(shown(page)).toContainText("Expired");
  await pressLater("a");

  await page.clock.pauseAt(await page.evaluate(() => Date.now() + 2000));
  await page.keyboard.press("j");
  await page.clock.runFor(200);
  await expect(shown(page)).toContainText("Row too");
  await page.keyboard.press("a");
  await page.clock.resume();
  await armed(page);
  expect(decisions).toEqual([]);

  await page.keyboard.press("g");
  await page.keyboard.press("a");
  await pressLater("c");
  await expect(pageHeading(page)).toHaveText("Chat");
  expect(decisions).toEqual([]);
});

test("a question is answered wherever it waits", async ({ api, model, shop, site, page }) => {
  const question = { question: "Tea or **coffee**?" };
  model.script({ agent: "coder", told: "Serve", calls: [["ask_human", question]], says: "Served." });
  const task = await api.createTask({
    workspaceId: await addShop({ api, model, shop }),
    title: "Serve",
    role: "coder",
  });
  await api.untilApprovals(1);
  for (const address of [`/tasks/${task}`, "/approvals"]) {
    await open(page, site + address);
    await expect(shown(page).locator("strong")).toHaveText("coffee");
    await expect(button(page, "Decline")).toBeVisible();
  }

  await armed(page);
  await page.keyboard.press("a");
  await expect(page.getByLabel("Your answer")).toHaveAccessibleDescription("Write your answer first.");
  await page.keyboard.type("Oolong");
  await page.keyboard.press("Control+Enter");
  await expect(region(page, "History")).toContainText(/Question.*Answered.*Oolong/s);
  await expect.poll(() => model.journal.join()).toContain("Oolong");
});

test("where it takes a second person, the owner can only reject", async ({ api, model, shop, site, page }) => {
  await addApprovals({ api, model, shop }, 1);
  await open(page, `${site}/approvals`);
  await armed(page);
  const workspace = await shopId(api);
  await api.change(`updateWorkspace(input: { id: ${workspace}, secondPerson: true })`);
  await expect(shown(page)).toContainText("requires a second person");
  await expect(shown(page).locator(".decision button")).toHaveText(["Reject"]);
  await expect(waiting(page)).toContainText("For someone else");
  await page.keyboard.press("a");

  await page.goto("about:blank");
  await joinAs(page, api, "APPROVER", [workspace]);
  await open(page, `${site}/approvals`);
  await button(page, "Approve").click();
  await expect(shown(page)).toContainText("by ben");
});

test("a viewer is offered nothing that changes anything", async ({ api, model, shop, site, page }) => {
  const [approval] = await addApprovals({ api, model, shop }, 1);
  const workspaceId = await shopId(api);
  await api.change(`allowHost(workspaceId: ${workspaceId}, host: "pypi.example")`);
  const { id } = await api.saveArtifact({ workspaceId, path: "menu.txt", text: "Tea" });
  await joinAs(page, api, "VIEWER", [workspaceId]);
  const main = page.getByRole("main");
  for (const [address, text] of [
    ["/approvals", "1 file changed"],
    [`/tasks/${String(approval?.task.id)}`, "1 file changed"],
    ["/approvals/grants", "pypi.example"],
    ["/artifacts", "menu.txt"],
    [`/artifacts/${id}`, "Tea"],
    ["/agents", "Coder"],
  ] as const) {
    await open(page, site + address);
    await expect(main).toContainText(text);
    await expect(main.locator("textarea, button:enabled:not(.tab)").filter({ visible: true })).toHaveCount(0);
  }
});

test("a standing grant is listed, and can be revoked", async ({ api, model, shop, site, page }) => {
  await addCommand({ api, model, shop }, { command: "echo fetched", hosts: ["pypi.example"] });
  await open(page, `${site}/approvals`);
  await button(page, "Always allow these hosts").click();
  await expect(shown(page)).toContainText("Allowed");
  await page.getByRole("link", { name: "Standing grants" }).click();
  await expect(page.getByRole("main")).toContainText(/pypi\.example.*In shop, granted by ana/s);
  await button(page, "Revoke").click();
  await expect(page.getByText("No standing grants")).toBeVisible();
  expect(await api.ask("{ grants { host } }")).toEqual([]);
});

test("the history pages on, and an unknown number says so", async ({ api, model, shop, site, page }) => {
  for (const { task } of await addApprovals({ api, model, shop }, 11)) await api.cancelTask(task.id);
  await open(page, `${site}/approvals?id=9999`);
  await expect(page.getByText("There is no such approval")).toBeVisible();
  const history = region(page, "History");
  await expect(history.getByRole("link")).toHaveCount(10);
  await button(history, "Show earlier").click();
  await history.getByRole("link").nth(10).click();
  await expect(shown(page)).toContainText("Expired");
  await expect(button(page, "Approve")).toHaveCount(0);
});

test.describe("on a phone", () => {
  test.use({ viewport: PHONE, hasTouch: true });

  test("the decision stays in reach, however long the diff", async ({ api, model, shop, site, page }) => {
    const [newer, older] = await addApprovals({ api, model, shop }, 2, 8);
    await open(page, `${site}/approvals`);
    await expect(shown(page)).toBeHidden();
    await waiting(page).first().tap();
    await isShown(page, newer?.id);
    await expect(page.locator(".file")).toHaveCount(8);
    for (const name of ["Approve", "Reject"]) await expect(button(page, name)).toBeInViewport({ ratio: 1 });
    expect(await sidewaysOverflow(page)).toEqual([]);

    await button(page, "Approve").tap();
    await button(page, "Next").tap();
    await isShown(page, older?.id);
    await page.getByRole("link", { name: "All approvals" }).tap();
    await expect(waiting(page)).toHaveCount(1);
  });
});
