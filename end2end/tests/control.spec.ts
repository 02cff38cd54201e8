// What a person can do about agents that are at work.

import { execFileSync } from "node:child_process";
import { mkdtemp, symlink } from "node:fs/promises";
import path from "node:path";

import { button, navigation, open, region } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";
import { MODEL_NAME } from "../support/model.ts";
import { addApprovals, addCommand, addShop } from "../support/rows.ts";

const QUESTION = { title: "Count the cups", role: "coder" };
const ANSWER = { agent: "coder", told: QUESTION.title, says: "There are nine." } as const;

test("raising its cap resumes a task, and keeps the other amount", async ({ api, model, shop, site, page }) => {
  model.script(ANSWER);
  await api.change(`setPrice(input: { model: "${MODEL_NAME}", input: 3, output: 15 })`);
  await api.change("setCap(input: { scope: TASK, dollars: 0, tokens: 900000 })");
  const task = await api.createTask({ workspaceId: await addShop({ api, model, shop }), ...QUESTION });
  await open(page, `${site}/tasks/${task}`);

  await page.getByLabel("Dollars").fill("2");
  await button(page, "Raise the cap").click();
  await expect(region(page, "Answer")).toContainText(ANSWER.says);
  await expect(region(page, "Spend")).toContainText("of $2.00 or 900k tokens");
  await page.getByText("Model calls").click();
  await expect(page.getByRole("cell", { name: MODEL_NAME })).toHaveCount(1);

  await navigation(page, "Spend").click();
  await expect(region(page, "Today")).toContainText("1 call");
  await expect(region(page, "This month by model")).toContainText(MODEL_NAME);
});

test("a shared cap that stops a task is raised on the spend page", async ({ api, model, shop, site, page }) => {
  model.script(ANSWER);
  await api.change("setCap(input: { scope: EVERYTHING, period: DAY, dollars: 0 })");
  const task = await api.createTask({ workspaceId: await addShop({ api, model, shop }), ...QUESTION });
  await open(page, site);
  await expect(region(page, "Problems")).toContainText("Daily cap is 100% used");
  await region(page, "Problems").getByRole("link", { name: QUESTION.title }).click();
  await page.getByRole("link", { name: "See the caps" }).click();

  await button(page.locator(".row").filter({ hasText: "Daily cap" }), "Edit").click();
  await page.getByLabel("Dollars").fill("10");
  await button(page, "Save").click();
  await expect.poll(() => api.ask(`{ task(id: ${task}) { status } }`)).toEqual({ status: "COMPLETED" });
});

test("a command is shown whole wherever it waits, and can be allowed", async ({ api, model, shop, site, page }) => {
  const command = "echo '<b>fetched</b>'\n\necho twice";
  const task = await addCommand({ api, model, shop }, { command, hosts: ["pypi.example"] });
  await open(page, site);
  await expect(region(page, "Needs you")).toContainText("Asks to run a command");

  const approval = page.getByRole("article").filter({ has: button(page, "Allow once") });
  for (const address of ["/approvals", `/tasks/${task}`]) {
    await open(page, site + address);
    await expect(approval.locator("pre")).toHaveText(command);
    await expect(approval.getByText("pypi.example", { exact: true })).toBeVisible();
    await expect(approval).not.toContainText(/merge/i);
  }
  await button(approval, "Always allow these hosts").click();
  await expect(region(page, "Answer")).toContainText("Ran the errand.");

  await open(page, `${site}/w/shop/settings`);
  await expect(region(page, "Allowed hosts")).toContainText("pypi.example");
  await button(page, "Revoke").click();
  await expect(region(page, "Allowed hosts")).not.toContainText("pypi.example");
});

test("a command that names no host can be allowed only once", async ({ api, model, shop, site, page }) => {
  await addCommand({ api, model, shop }, { command: "echo hello" });
  await open(page, `${site}/approvals`);
  await expect(page.getByText("Any public host", { exact: true })).toBeVisible();
  await expect(button(page, "Always allow these hosts")).toHaveCount(0);
  await button(page, "Allow once").click();
  await expect(region(page, "History")).toContainText(/echo hello.*Allowed/s);
});

test("without a sandbox, a command says that it is unconfined", async ({
  api,
  model,
  muster,
  shop,
  folder,
  site,
  page,
}) => {
  const programs = await mkdtemp(path.join(folder, "programs-"));
  for (const name of ["git", "sh"]) {
    const found = execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" });
    await symlink(found.trim(), path.join(programs, name));
  }
  await muster.stop();
  await muster.start("serve", { ...model.variables("anthropic"), PATH: programs, MUSTER_LISTEN: new URL(site).host });
  const task = await addCommand({ api, model, shop }, { command: "echo hello", network: false });

  await open(page, site);
  await expect(region(page, "Problems")).toContainText("each command asks a person");
  await region(page, "Needs you").getByRole("link", { name: "UNCONFINED" }).click();
  await expect(page.getByRole("note")).toContainText("UNCONFINED");
  await open(page, `${site}/tasks/${task}`);
  await button(page, "Allow once").click();
  await expect(region(page, "Answer")).toContainText("Ran the errand.");
});

test("frozen agents start nothing until they are resumed from any page", async ({ api, model, shop, site, page }) => {
  model.script(ANSWER);
  await open(page, site);
  await button(page, "Freeze agents").click();
  const banner = page.getByRole("complementary", { name: "Frozen" });
  await expect(banner).toContainText("ana has frozen all agents");

  const task = await api.createTask({ workspaceId: await addShop({ api, model, shop }), ...QUESTION });
  await open(page, `${site}/tasks/${task}`);
  expect(model.journal).toEqual([]);
  await button(banner, "Resume").click();
  await expect(banner).toHaveCount(0);
  await expect(region(page, "Answer")).toContainText(ANSWER.says);
});

test("a task can be paused, resumed, cancelled and retried", async ({ api, model, shop, site, page }) => {
  const coder = Promise.withResolvers<undefined>();
  model.script({ ...ANSWER, calls: [["read_file", { path: "greeting.txt" }]], after: coder.promise });
  const task = await api.createTask({ workspaceId: await addShop({ api, model, shop }), ...QUESTION });
  await open(page, `${site}/tasks/${task}`);

  await button(page, "Pause").click();
  await expect(page.getByText("Paused by ana.")).toBeVisible();
  await button(page, "Resume").click();
  await expect(button(page, "Pause")).toBeVisible();
  await button(page, "Cancel task").click();
  await button(page, "Yes, cancel it").click();
  await expect(button(page, "Retry")).toBeVisible();
  coder.resolve(undefined);
  await button(page, "Retry").click();
  await expect(page.getByRole("definition").filter({ hasText: "Completed" })).toBeVisible();
});

test("a message sends submitted work back, and voids its approval", async ({ api, model, shop, site, page }) => {
  const file = { path: "tea.txt", content: "Tea\n" };
  model.script({ agent: "coder", told: "Mention tea", calls: [["write_file", file]], says: "Added the tea." });
  const [first] = await addApprovals({ api, model, shop }, 1);
  await open(page, `${site}/tasks/${String(first?.task.id)}`);

  await page.getByLabel("Write on this task").fill("Mention tea");
  await button(page, "Send to Coder").click();
  await expect(region(page, "Transcript")).toContainText("Added the tea.");
  await expect(page.getByLabel("Write on this task")).toBeEmpty();
  expect(await api.untilApprovals(2)).toMatchObject([{ status: "PENDING" }, { status: "EXPIRED" }]);
});
