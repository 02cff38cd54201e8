// The list of workspaces, and the people and budget of one.

import { button, open, pageHeading, region } from "../support/browser.ts";
import { COLLEAGUE, joinAs } from "../support/colleague.ts";
import { expect, test } from "../support/fixtures.ts";
import { addShop, addTasks } from "../support/rows.ts";

test("a workspace is edited, paused and archived from the list", async ({ api, model, shop, site, page }) => {
  await addTasks({ api, model, shop }, 2);
  await open(page, `${site}/workspaces`);
  const workspace = page.getByRole("article");
  for (const text of [/Pending\s*2/, shop.folder, "Code → Check → Review → Approval → Merge", "$0.00 this month"]) {
    await expect(workspace).toContainText(text);
  }

  await button(workspace, "Edit").click();
  await page.getByLabel("Description").fill("The corner shop");
  await button(page, "Save").click();
  await expect(workspace.getByText("The corner shop")).toBeVisible();
  await button(workspace, "Pause").click();
  await expect(workspace.getByRole("heading")).toContainText("Paused");
  await button(workspace, "Archive").click();
  await expect(workspace.getByRole("heading")).toContainText("Archived");
  await button(workspace, "Reactivate").click();
  await expect(workspace.getByRole("heading")).toHaveText("shop");
});

test("members, a second person and a cap are set in its settings", async ({
  api,
  model,
  shop,
  site,
  page,
  browser,
}) => {
  await addShop({ api, model, shop });
  const theirs = await browser.newPage();
  await joinAs(theirs, api, "MEMBER", []);
  await open(page, `${site}/w/shop/settings`);

  const members = region(page, "Members");
  await members.getByLabel("Person").selectOption({ label: COLLEAGUE });
  await button(members, "Add member").click();
  const row = members.locator(".row").filter({ hasText: COLLEAGUE });
  await expect(row).toBeVisible();
  await open(theirs, page.url());
  await expect(pageHeading(theirs)).toHaveText("Workspace settings");
  await button(row, "Remove").click();
  await expect(row).toHaveCount(0);
  await expect(pageHeading(theirs)).toHaveText("Not found");
  await theirs.close();

  await button(page, "Require a second person").click();
  await expect(region(page, "Second person")).toContainText("may not approve it");

  await button(page, "Add a cap").click();
  await page.getByLabel("Period").selectOption("month");
  await page.getByLabel("Dollars").fill("40");
  await button(page, "Save").click();
  await expect(region(page, "Budget")).toContainText("$0.00 of $40.00");
  await button(region(page, "Budget"), "Remove").click();
  await expect(region(page, "Budget")).not.toContainText("$40.00");

  await api.change("setCap(input: { scope: WORKSPACE, period: DAY, dollars: 3 })");
  await expect(region(page, "Budget")).toContainText("$0.00 of $3.00");
  await expect(button(region(page, "Budget"), "Remove")).toHaveCount(0);
});

const STAGES = "{ stage: CODE }, { stage: CHECKS }, { stage: REVIEW }, { stage: APPROVAL }, { stage: MERGE }";
const FORMS = [
  {
    opener: "Edit",
    field: "Description",
    theirs: (id: string) => `updateWorkspace(input: { id: ${id}, description: "theirs" })`,
  },
  {
    opener: "Edit pipeline",
    field: "Low-risk paths",
    theirs: (id: string) =>
      `setPipeline(workspaceId: ${id}, pipeline: { stages: [${STAGES}], lowRiskPaths: ["theirs"] })`,
  },
  {
    opener: "Edit commits",
    field: "Message",
    theirs: (id: string) => `setCommitStyle(workspaceId: ${id}, style: { message: "theirs", merge: SQUASH })`,
  },
];

for (const { opener, field, theirs } of FORMS) {
  test(`two people who edit "${field}" get a conflict`, async ({ api, model, shop, site, page }) => {
    const id = await addShop({ api, model, shop });
    await open(page, `${site}/w/shop/settings`);
    await button(page, opener).first().click();
    const dialog = page.getByRole("dialog");
    await dialog.getByLabel(field).fill("mine");
    await api.change(theirs(id));

    await button(dialog, "Save").click();
    await expect(dialog.getByRole("alert")).toBeVisible();
    await expect(dialog.getByLabel(field)).toHaveValue("mine");

    await button(dialog, "Load the new version").click();
    await expect(dialog.getByLabel(field)).toHaveValue("theirs");
    await dialog.getByLabel(field).fill("ours");
    await button(dialog, "Save").click();
    await expect(dialog).toHaveCount(0);
    await expect(page.getByRole("main").getByText("ours", { exact: true })).toBeVisible();
  });
}
