// The overview and the activity log.

import { button, open, pageHeading, region } from "../support/browser.ts";
import { joinAs } from "../support/colleague.ts";
import { expect, test } from "../support/fixtures.ts";
import { addShop, addTasks } from "../support/rows.ts";

const QUESTION = { title: "Count the cups", role: "coder" };

test("the checklist gives way to the work, which is followed live", async ({ api, model, shop, site, page }) => {
  const coder = Promise.withResolvers<undefined>();
  const calls: [string, object][] = [["read_file", { path: "greeting.txt" }]];
  model.script({ agent: "coder", told: QUESTION.title, calls, says: "There are nine.", after: coder.promise });
  await open(page, site);
  const step = (name: string) => region(page, "Get started").getByRole("link", { name });
  await expect(step("Connect a model")).toContainText("Done");
  await expect(step("Add a repository")).not.toContainText("Done");
  await expect(region(page, "Agents")).toHaveCount(0);

  await api.createTask({ workspaceId: await addShop({ api, model, shop }), ...QUESTION });
  await expect(step("Ask for a change")).toContainText("Done");
  await expect(region(page, "Agents").getByRole("link", { name: QUESTION.title })).toBeVisible();
  const idle = page.getByRole("list", { name: "idle" }).getByRole("link", { name: "Coder" });
  await expect(idle).toHaveCount(0);

  coder.resolve(undefined);
  await expect(region(page, "Get started")).toHaveCount(0);
  await expect(idle).toBeVisible();
  await expect(region(page, "Throughput").getByRole("img")).toHaveCount(30);
  await expect(region(page, "Throughput").getByRole("img").last()).toHaveAccessibleName(/: 1 completed/);
  await expect(region(page, "Spent today")).toContainText("2 calls");
  await expect(region(page, "Recent activity")).toContainText(QUESTION.title);
});

test("an agent's question needs those who may answer it", async ({ api, model, shop, site, page }) => {
  model.script({ agent: "coder", told: QUESTION.title, calls: [["ask_human", { question: "Mugs too?" }]] });
  const workspaceId = await addShop({ api, model, shop });
  await api.createTask({ workspaceId, ...QUESTION });
  await open(page, site);
  await region(page, "Needs you").getByRole("link", { name: "question" }).click();
  await expect(page.getByRole("main")).toContainText("Mugs too?");

  await joinAs(page, api, "VIEWER", [workspaceId]);
  await open(page, site);
  await expect(region(page, "Needs you")).toContainText("Nothing needs you");
});

test("problems are listed with their reasons until they are mended", async ({ api, model, shop, site, page }) => {
  await api.change("setCap(input: { scope: TASK, dollars: 0 })");
  const workspaceId = await addShop({ api, model, shop });
  const tasks = await Promise.all(Array.from({ length: 7 }, () => api.createTask({ workspaceId, ...QUESTION })));
  await open(page, site);

  await button(page, "Show 2 more").click();
  await expect(region(page, "Problems").getByRole("link", { name: "Out of budget" })).toHaveCount(7);
  await expect(region(page, "Needs you")).toContainText("Nothing needs you");
  for (const task of tasks) await api.cancelTask(task);
  await expect(region(page, "Problems")).toHaveCount(0);
});

test("someone without a workspace is told how to get one", async ({ api, model, shop, page }) => {
  await addTasks({ api, model, shop }, 1);
  await joinAs(page, api, "MEMBER", []);
  await open(page, api.origin);
  await expect(page.getByRole("main")).toContainText("Ask an admin to add you");

  const { id } = await api.ask<{ id: string }>(`{ workspaceBySlug(slug: "shop") { id } }`);
  const { nodes } = await api.ask<{ nodes: { id: string }[] }>("{ people { nodes { id } } }");
  const membership = `workspaceId: ${id}, personId: ${String(nodes.at(-1)?.id)}`;
  await api.change(`setMember(${membership}, member: true)`);
  await expect(region(page, "Recent activity")).toContainText("Row 1");
  await api.change(`setMember(${membership}, member: false)`);
  await expect(page.getByRole("main")).toContainText("Ask an admin to add you");
});

test("the activity log is paged, live, and filtered by its address", async ({ api, model, shop, site, page }) => {
  model.script({ agent: "coder", told: QUESTION.title, says: "There are nine." });
  const [first] = await addTasks({ api, model, shop }, 60);
  const workspaceId = await api.createWorkspace({ name: "bakery" });
  await open(page, `${site}/activity?kind=task`);
  await expect(pageHeading(page)).toHaveText("Activity");
  const lines = page.getByRole("main").getByRole("listitem");
  await expect(lines).toHaveCount(50);
  await button(page, "Show earlier").click();
  await expect(lines).toHaveCount(60);
  await api.createTask({ workspaceId, title: "Knead the dough" });
  await expect(lines).toHaveCount(61);

  await page.getByLabel("Task number").fill(`#${String(first)}`);
  await expect(lines).toHaveText([/Row 1 /]);
  await page.getByRole("combobox", { name: "Workspace" }).selectOption({ label: "bakery" });
  await expect(page.getByText("Nothing matches")).toBeVisible();
  await page.getByLabel("Task number").clear();
  await expect(lines).toHaveText([/Knead the dough/]);
  await open(page, page.url());
  await expect(lines).toHaveText([/Knead the dough/]);

  await page.getByRole("link", { name: "Clear" }).click();
  await page.getByRole("combobox", { name: "Agent" }).selectOption({ label: "Coder" });
  await expect(page.getByText("Nothing matches")).toBeVisible();
  await api.createTask({ workspaceId, ...QUESTION });
  await expect(lines.first()).toContainText(QUESTION.title);
});
