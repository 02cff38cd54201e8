import { AxeBuilder } from "@axe-core/playwright";
import { buildClientSchema, getIntrospectionQuery, type IntrospectionQuery, parse, validate } from "graphql";

import { expect, test } from "../support/fixtures.ts";
import { OWNER } from "../support/muster.ts";

test("the explorer is for those who have signed in, and loads nothing from elsewhere", async ({ api, page }) => {
  const origins = new Set<string>();
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  await page.goto(`${api.origin}/explorer`);
  await page.getByLabel("Username").fill(OWNER.username);
  await page.getByLabel("Password").fill(OWNER.password);
  await page.getByRole("button", { name: "Sign in" }).click();

  await page.getByRole("button", { name: "Run" }).click();

  await expect(page.getByRole("region", { name: "Response" })).toContainText('"username": "ana"');
  expect([...origins]).toEqual([api.origin]);
  expect((await page.reload())?.headers()["content-security-policy"]).toContain("default-src 'none'");
});

test("an operation runs with variables, and what was typed outlasts faults and reloads", async ({ site, page }) => {
  const [variables, response] = [page.getByLabel("Variables"), page.getByRole("region", { name: "Response" })];
  await page.goto(`${site}/explorer#Mutation`);
  await page.getByRole("button", { name: "Try createWorkspace" }).click();
  await page.keyboard.press("Control+Enter");
  await expect(response).toContainText("The name is empty.");

  await variables.fill('{ "input": ');
  await page.keyboard.press("Control+Enter");
  await expect(variables).toHaveAttribute("aria-invalid", "true");

  await variables.fill('{ "input": { "name": "<img src=x>" } }');
  await page.reload();
  await page.getByRole("button", { name: "Run" }).click();
  await expect(response).toContainText('"name": "<img src=x>"');
  await expect(response.locator("img")).toHaveCount(0);
});

test("a subscription shows what comes until it is stopped", async ({ api, site, page }) => {
  await page.goto(`${site}/explorer`);
  await page.getByLabel("Operation").fill('subscription { events(after: "0") { summary } }');
  await page.getByRole("button", { name: "Run" }).click();

  await api.createWorkspace({ name: "Shop" });

  await expect(page.getByRole("region", { name: "Response" })).toContainText("created the workspace Shop");
  await page.getByRole("button", { name: "Stop" }).click();
  await expect(page.getByRole("status")).toHaveText("Stopped");
});

test("the reference is browsed by links and by search", async ({ site, page }) => {
  const [shown, search] = [page.getByRole("article"), page.getByRole("searchbox")];
  await page.goto(`${site}/explorer`);
  await expect(shown).toContainText("A task's id is its number.");

  await shown.getByRole("link", { name: "TaskStatus" }).first().click();
  await expect(shown).toContainText("IN_PROGRESS");

  await search.fill("mutation cancelTask");
  await expect(shown.getByRole("listitem")).toContainText("Its subtasks are cancelled too.");
  await shown.getByRole("link", { name: "Task", exact: true }).click();
  await expect(shown.getByRole("heading")).toHaveText("type Task");

  await search.fill("xyzzy");
  await expect(page.getByText("Nothing in the schema has those words.")).toBeVisible();
});

test("every example is valid by the reference implementation", async ({ api, site, page }) => {
  const schema = buildClientSchema({
    __schema: await api.ask<IntrospectionQuery["__schema"]>(getIntrospectionQuery()),
  });
  await page.goto(`${site}/explorer`);

  const examples = await page.locator("[data-query]").evaluateAll((all) => all.map((one) => one.dataset.query ?? ""));

  expect(examples.length).toBeGreaterThan(50);
  expect(examples.flatMap((example) => validate(schema, parse(example)))).toEqual([]);
});

for (const [width, colorScheme] of [
  [1440, "light"],
  [390, "dark"],
] as const) {
  test(`the explorer fits ${width} px and is accessible in the ${colorScheme}`, async ({ site, page }, testInfo) => {
    await page.setViewportSize({ width, height: 900 });
    await page.emulateMedia({ colorScheme });
    await page.goto(`${site}/explorer`);
    await page.getByRole("button", { name: "Run" }).click();
    await expect(page.getByRole("status")).toContainText("Done");
    await page.screenshot({ path: testInfo.outputPath("explorer.png") });

    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    expect((await new AxeBuilder({ page }).analyze()).violations).toEqual([]);
  });
}
