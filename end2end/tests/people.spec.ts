import type { Page } from "@playwright/test";

import { button, open, pageHeading, region, submitLogin } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";
import { OWNER } from "../support/muster.ts";

async function secret(page: Page): Promise<string> {
  return page.locator(".secret").innerText();
}

test("someone is invited, joins, is given more and is removed", async ({ api, browser, site, page }) => {
  for (const name of ["shop", "lab"]) await api.createWorkspace({ name });
  await open(page, `${site}/settings/people`);
  await button(page, "Invite someone").click();
  await page.getByLabel("For", { exact: true }).fill("The new hire");
  await page.getByRole("checkbox", { name: "shop" }).check();
  await button(page, "Create link").click();
  await expect(region(page, "Invitations")).toContainText("The new hireMember in shop");

  const theirs = await browser.newPage();
  await theirs.goto(await secret(page));
  await theirs.getByLabel("Username").fill("ben");
  await theirs.getByLabel("Password").fill(OWNER.password);
  await button(theirs, "Create account").click();
  await expect(pageHeading(theirs)).toHaveText("Overview");
  expect((await theirs.goto(`${site}/settings/people`))?.status()).toBe(403);
  await open(theirs, `${site}/workspaces`);
  await expect(theirs.getByRole("article")).toHaveCount(1);

  const row = page.getByRole("article").filter({ hasText: "ben" });
  await button(row, "Edit").click();
  await page.getByLabel("Standing").selectOption("Approver");
  await page.getByRole("checkbox", { name: "lab" }).check();
  await button(page, "Save").click();
  await expect(row).toContainText("Approver in shop, lab");
  await expect(theirs.getByRole("article")).toHaveCount(2);

  await button(row, "Remove").click();
  await button(page, "Yes, remove them").click();
  await expect(row).toHaveCount(0);
  await theirs.goto(site);
  await expect(pageHeading(theirs)).toHaveText("Sign in");
  await theirs.close();

  await page.getByRole("link", { name: "Audit log" }).click();
  await expect(region(page, "Audit log")).toContainText("ana removed ben");
});

test("a token is held to what was chosen, until it is revoked", async ({ api, request, site, page }) => {
  for (const name of ["shop", "lab"]) await api.createWorkspace({ name });
  await open(page, `${site}/settings/tokens`);
  await button(page, "New token").click();
  await page.getByLabel("Token name").fill("Wall display");
  await page.getByLabel("Rights").selectOption("Viewer");
  await page.getByRole("checkbox", { name: "lab" }).check();
  await button(page, "Create token").click();
  const headers = { authorization: `Bearer ${await secret(page)}` };
  const data = { query: "{ viewer { standing } workspaces { nodes { name } } }" };
  const ask = () => request.post(`${site}/graphql`, { headers, data });

  const seen = { viewer: { standing: "VIEWER" }, workspaces: { nodes: [{ name: "lab" }] } };
  expect(await (await ask()).json()).toEqual({ data: seen });
  const row = page.locator(".row").filter({ hasText: "Viewer in lab" });
  await button(row, "Revoke").click();
  await expect(row).toHaveCount(0);
  expect((await ask()).status()).toBe(401);
});

test("a new password ends the other logins, and a wrong one loses nothing typed", async ({ request, site, page }) => {
  await request.post(`${site}/login`, { form: OWNER, maxRedirects: 0 });
  await open(page, `${site}/settings`);
  await expect(button(region(page, "Logins"), "Revoke")).toHaveCount(1);
  const better = "a still longer password";
  await page.getByLabel("Current password").fill("a wrong guess");
  await page.getByLabel("New password").fill(better);
  await button(page, "Change password").click();
  await expect(page.getByLabel("Current password")).toHaveAttribute("aria-invalid", "true");

  await page.getByLabel("Current password").fill(OWNER.password);
  await button(page, "Change password").click();
  await expect(button(region(page, "Logins"), "Revoke")).toHaveCount(0);

  await open(page, `${site}/login`);
  await submitLogin(page, better);
  await expect(pageHeading(page)).toHaveText("Overview");
});
