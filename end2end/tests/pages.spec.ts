// Hydration breaks where the server and the browser disagree, most often about a list that is empty, single or cut.

import { hydration, pageHeading } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";
import { expectGoodLooks, expectToFitPhone } from "../support/looks.ts";
import { PAGES } from "../support/pages/index.ts";

/** A page may cut a long list, but not to fewer rows than this. */
const SHORTEST_LIST = 5;

for (const { name, heading, status = 200, many = 50, fill, rows, showsRows = true, press } of PAGES) {
  for (const count of showsRows ? [0, 1, many] : [1]) {
    const most = showsRows ? count : 0;
    const inspect = count === 1 ? expectGoodLooks : expectToFitPhone;

    test(`the ${name} page works with ${count} rows`, async ({
      api,
      model,
      shop,
      site,
      page,
      browser,
      expectedErrors,
    }) => {
      expectedErrors.push(/status of 404 .*\/nowhere\)$/);
      const url = site + (await fill({ api, model, shop }, count));

      const shown = await test.step("it can be read without JavaScript", async () => {
        const storageState = await page.context().storageState();
        const plain = await browser.newPage({ javaScriptEnabled: false, storageState });
        await plain.goto(url);
        await expect(pageHeading(plain)).toHaveText(heading);
        const visible = await rows(plain).filter({ visible: true }).count();
        expect(visible).toBeGreaterThanOrEqual(Math.min(most, SHORTEST_LIST));
        expect(visible).toBeLessThanOrEqual(most);
        await plain.close();
        return visible;
      });

      await test.step("it hydrates", async () => {
        expect((await page.goto(url))?.status()).toBe(status);
        await hydration(page);
        await expect(pageHeading(page)).toHaveText(heading);
        await expect(rows(page)).toHaveCount(shown);
      });

      await test.step("it fits a phone, and can be used by anyone", () => inspect(page, name));

      await test.step("a button works", () => press(page, count));
    });
  }
}
