// Seeing what agents do, and changing them and their roles.

import type { Page } from "@playwright/test";

import { button, open, region } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";
import { MODEL_KEY } from "../support/model.ts";
import { addShop } from "../support/rows.ts";

const agent = (page: Page, name: string) => region(page, "Agents").getByRole("article", { name, exact: true });
const role = (page: Page, name: string) => region(page, "Roles").getByRole("article", { name, exact: true });

test("an agent shows what it is doing, as it happens", async ({ api, model, shop, site, page }) => {
  const thought = Promise.withResolvers<undefined>();
  const calls: [string, object][] = [["write_file", { path: "tea.txt", content: "Tea\n" }]];
  model.script({ agent: "coder", told: "Brew", calls, says: "Brewed.", after: thought.promise });
  await open(page, `${site}/agents`);
  const coder = agent(page, "Coder");
  await expect(coder).toContainText(/Idle.*No step yet/s);

  await api.createTask({ workspaceId: await addShop({ api, model, shop }), title: "Brew", role: "coder" });
  await expect(coder).toContainText(/Busy.*Brew.*1 in progress/s);
  thought.resolve(undefined);
  await expect(coder).toContainText(/Idle.*1 in review.*Last step.*this month/s);
});

test("an agent is created, edited and given a model", async ({ api, model, site, page }) => {
  const input = `provider: ANTHROPIC, name: "tiny", baseUrl: "${model.baseUrl("anthropic")}", apiKey: "${MODEL_KEY}"`;
  const tiny = await api.ask<{ id: string }>(`mutation { saveModel(input: { ${input} }) { id } }`);
  await open(page, `${site}/agents`);
  const dialog = page.getByRole("dialog");
  await button(page, "New agent").click();
  await dialog.getByLabel("Name").fill("Coder");
  await dialog.getByLabel("Capabilities").fill("rust, sql");
  await button(dialog, "Create agent").click();
  await expect(dialog.getByRole("alert")).toBeVisible();
  await dialog.getByLabel("Name").fill("Understudy");
  await button(dialog, "Create agent").click();
  await expect(agent(page, "Understudy").getByRole("listitem")).toHaveText(["rust", "sql"]);

  await button(agent(page, "Understudy"), "Edit").click();
  await dialog.getByLabel("Availability").selectOption("off");
  await dialog.getByLabel("Model").selectOption("tiny");
  const agents = () => api.ask<{ id: string; modelId: string | null }[]>("{ agents { id modelId } }");
  await api.change(`updateAgent(input: { id: ${String((await agents()).at(-1)?.id)}, instructions: "Be brief." })`);
  await button(dialog, "Save").click();
  await expect(dialog.getByRole("alert")).toContainText(/changed/);
  expect((await agents()).at(-1)?.modelId).toBeNull();
  await button(dialog, "Save mine anyway").click();
  await expect(agent(page, "Understudy")).toContainText(/Offline.*tiny/s);

  await button(role(page, "Reviewer"), "Edit").click();
  await dialog.getByLabel("Model").selectOption("tiny");
  await button(dialog, "Save").click();
  await expect(role(page, "Reviewer").locator(".badge")).toHaveText(["tiny"]);

  await api.ask(`mutation { removeModel(id: ${tiny.id}) }`);
  await expect(page.getByRole("main")).not.toContainText("tiny");
});

test("a role's prompt and tools reach its agent", async ({ api, model, shop, site, page }) => {
  model.script({ agent: "coder", told: "Describe", says: "It is a shop." });
  await open(page, `${site}/agents`);
  const dialog = page.getByRole("dialog");
  await button(page, "New role").click();
  await dialog.getByLabel("Name", { exact: true }).fill("scribe");
  await dialog.getByLabel("Prompt").fill("You write in verse.");
  await dialog.getByLabel("execute_command").uncheck();
  await button(dialog, "Create role").click();
  await role(page, "Scribe").getByText("Based on Coder").click();
  await expect(role(page, "Scribe")).toContainText(/Withheld\s*execute_command.*You write in verse/s);

  await api.createTask({ workspaceId: await addShop({ api, model, shop }), title: "Describe", role: "scribe" });
  await expect(agent(page, "Scribe")).toContainText("this month");
  const request = model.mock.getRequests().at(-1)?.body;
  expect(JSON.stringify(request?.messages)).toContain("You write in verse.");
  expect(JSON.stringify(request?.tools)).not.toContain('"execute_command"');
});

test("a built-in prompt is replaced, and comes back", async ({ site, page }) => {
  await open(page, `${site}/agents`);
  const [tester, prompt] = [role(page, "Tester"), page.getByRole("dialog").getByLabel("Prompt")];
  await button(tester, "Edit").click();
  const builtIn = await prompt.inputValue();
  await prompt.fill("Try everything twice.");
  await button(page, "Save").click();
  await expect(tester).toContainText("Own prompt");

  await button(tester, "Edit").click();
  await prompt.clear();
  await button(page, "Save").click();
  await expect(tester).not.toContainText("Own prompt");
  await expect(tester.locator("pre")).toHaveText(builtIn);
});
