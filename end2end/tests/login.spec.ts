import { button, navigation, pageHeading, submitLogin } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";
import { OWNER } from "../support/muster.ts";

for (const javaScriptEnabled of [true, false]) {
  test.describe(`${javaScriptEnabled ? "with" : "without"} JavaScript`, () => {
    test.use({ javaScriptEnabled });

    test("only the right password leads on to the page that was asked for", async ({ api, page }) => {
      await page.goto(`${api.origin}/workspaces?from=link`);
      await expect(pageHeading(page)).toHaveText("Sign in");
      await submitLogin(page, "not the password");
      await expect(page.getByRole("alert")).toContainText("do not match");
      await expect(page.getByLabel("Username")).toHaveValue(OWNER.username);

      await submitLogin(page);
      await expect(page).toHaveURL(`${api.origin}/workspaces?from=link`);
      await expect(pageHeading(page)).toHaveText("Workspaces");
    });

    test("signing out ends the login, also for a copy of its cookie", async ({ site, page, context }) => {
      const cookies = await context.cookies();
      await page.goto(site);
      await navigation(page, "Settings").click();
      await button(page, "Sign out").click();
      await expect(pageHeading(page)).toHaveText("Sign in");

      await context.addCookies(cookies);
      await page.goto(`${site}/approvals`);
      await expect(pageHeading(page)).toHaveText("Sign in");
    });
  });
}
