import { realpathSync } from "node:fs";
import { join } from "node:path";

import { button, open, region } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";

const FOLDERS = ["..", "../node_modules"].map((folder) => realpathSync(join(import.meta.dirname, folder)));

test("a program is added, signed in, tested, given to an agent and removed", async ({ site, page }) => {
  await open(page, `${site}/settings/programs`);
  const row = region(page, "Programs").getByRole("article");
  await button(page, "Another").click();
  await page.getByLabel("Name", { exact: true }).fill("Scripted");
  await page
    .getByLabel("Command", { exact: true })
    .fill(`node '${join(import.meta.dirname, "../counterparts/acp.js")}'`);
  await page.getByLabel("Folders that it may read").fill("nowhere");
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText("not the whole path of a folder");
  await page.getByLabel("Folders that it may read").fill(FOLDERS.join("\n"));
  await button(page, "Save").click();
  await button(row, "Test").click();
  await expect(row).toContainText("Scripted is not signed in.");

  await button(row, "Edit").click();
  await page.getByLabel("Sign in with").fill("SCRIPT");
  await page.getByLabel("Its value").fill(JSON.stringify([{ when: "", steps: [{ say: "OK" }] }]));
  await button(page, "Save").click();
  await expect(row).toContainText("Signs in with SCRIPT.");
  await button(row, "Test").click();
  await expect(row).toContainText("Answered");

  await open(page, `${site}/agents`);
  const coder = page.getByRole("article", { name: "Coder" }).first();
  await button(coder, "Edit").click();
  await page.getByLabel("Runs on").selectOption({ label: "Scripted" });
  await button(page, "Save").click();
  await expect(coder.locator(".meta")).toHaveText("Scripted");

  await open(page, `${site}/settings/programs`);
  await expect(row).toContainText("Runs Coder.");
  await button(row, "Use for all agents").click();
  await expect(row).toContainText("Reviewer");
  await button(row, "Remove").click();
  await expect(row).toHaveCount(0);
});
