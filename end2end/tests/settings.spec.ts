import { button, navigation, open, region } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";
import { MODEL_KEY } from "../support/model.ts";
import { OWNER } from "../support/muster.ts";
import { addShop } from "../support/rows.ts";

test("models are added, ordered and removed", async ({ model, muster, page }) => {
  await muster.init();
  await muster.start("serve");
  await page.request.post(`${muster.url}/login`, { form: OWNER });
  await open(page, `${muster.url}/settings/models`);
  const row = (name: string) => region(page, "Models").getByRole("article").filter({ hasText: name });

  for (const name of ["large", "small", "tiny"]) {
    await button(page, "Add a model").click();
    await page.getByLabel("Model", { exact: true }).fill(name);
    await page.getByLabel("Base URL").fill(model.baseUrl("anthropic"));
    await page.getByLabel("API key").fill(MODEL_KEY);
    await button(page, "Test and save").click();
    await expect(row(name)).toContainText("add its price");
  }
  await expect(row("large")).toContainText("Default");
  await button(row("small"), "Edit").click();
  await page.getByLabel("Context window").fill("32000");
  await button(page, "Test and save").click();
  await expect(row("small")).toContainText("32k tokens");
  await button(row("small"), "Test").click();
  await expect(row("small")).toContainText("Answered");

  const fallbacks = region(page, "Fallbacks");
  for (const label of ["small", "tiny"]) {
    await page.getByLabel("Add a fallback").selectOption({ label });
    await button(fallbacks, "Add").click();
    await expect(fallbacks.locator(".title").last()).toHaveText(label);
  }
  await button(fallbacks, "Move up").click();
  await expect(fallbacks.locator(".title")).toHaveText(["tiny", "small"]);

  await button(row("tiny"), "Remove").click();
  await expect(row("tiny")).toHaveCount(0);
  await button(row("small"), "Make default").click();
  await expect(row("small").getByText("Default", { exact: true })).toBeVisible();
});

test("a price is added, edited and removed", async ({ site, page }) => {
  await open(page, `${site}/spend`);
  await button(page, "Add a price").click();
  await page.getByLabel("Model", { exact: true }).fill("homemade");
  await page.getByLabel("Input").fill("0.075");
  await page.getByLabel("Output").fill("2");
  await button(page, "Save").click();
  const row = page.getByRole("row", { name: "homemade" });
  await expect(row).toContainText("$0.075$2.00");

  await button(row, "Edit").click();
  await page.getByLabel("Output").fill("4");
  await button(page, "Save").click();
  await expect(row).toContainText("$0.075$4.00");
  await button(row, "Remove").click();
  await expect(row).toHaveCount(0);
});

test("a workspace gets a set-up, a secret and a host, and is archived", async ({ api, model, shop, site, page }) => {
  await addShop({ api, model, shop });
  await open(page, `${site}/w/shop/settings`);
  await button(page, "Edit").click();
  await page.getByLabel("Set-up command").fill("echo Nothing to fetch; exit 1");
  await button(page, "Try it").click();
  await expect(page.getByText("Check failed")).toBeVisible();
  await page.getByLabel("Set-up command").fill("echo fetched");
  await button(page, "Save").click();
  await expect(page.getByRole("definition").filter({ hasText: "echo fetched" })).toBeVisible();

  await page.getByLabel("Name or path").fill("TILL_CODE");
  await page.getByLabel("Value").fill("open-sesame");
  await button(page, "Save value").click();
  await expect(region(page, "Variables and files")).toContainText("TILL_CODE");
  await expect(page.getByLabel("Value")).toBeEmpty();
  expect(await (await page.request.get(page.url())).text()).not.toContain("open-sesame");

  await page.getByLabel("Host", { exact: true }).fill("registry.example");
  await page.getByLabel("Addresses").selectOption("private");
  await button(page, "Allow host").click();
  await expect(region(page, "Allowed hosts")).toContainText(/registry\.example\s*Private address/);

  await button(page, "Archive").click();
  await navigation(page, "Workspaces").click();
  await expect(page.getByRole("article")).toContainText("Archived");
  await page.getByRole("article").getByRole("link", { name: "shop" }).click();
  await expect(button(page, "Reactivate")).toBeVisible();
  await expect(button(page, "New task")).toHaveCount(0);
  await button(page, "Reactivate").click();
  await expect(button(page, "New task")).toBeVisible();
});
