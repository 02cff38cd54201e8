// How a page looks on a desktop and on a phone, by day and by night.

import path from "node:path";

import { AxeBuilder } from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

import { PHONE, sidewaysOverflow } from "./browser.ts";

const SCREENS = { desktop: { width: 1440, height: 900 }, phone: PHONE };
/** The themes differ only in colour, so the dark one needs only the rules that look at it. */
const RULES = { light: {}, dark: { runOnly: ["color-contrast", "link-in-text-block"] } };

/** With MUSTER_SCREENSHOTS set to a folder, it also leaves a picture of each there. */
export async function expectGoodLooks(page: Page, name: string): Promise<void> {
  for (const [screen, size] of Object.entries(SCREENS)) {
    await page.setViewportSize(size);
    for (const colorScheme of ["light", "dark"] as const) {
      await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
      const { violations } = await new AxeBuilder({ page })
        .setLegacyMode()
        .options({ resultTypes: ["violations"], ...RULES[colorScheme] })
        .analyze();
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      const found = serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
      expect.soft([...found, ...(await sidewaysOverflow(page))], `${screen}, ${colorScheme}`).toEqual([]);
      const folder = process.env.MUSTER_SCREENSHOTS;
      if (folder) await page.screenshot({ path: path.join(folder, `${name}, ${screen}, ${colorScheme}.png`) });
    }
  }
}

export async function expectToFitPhone(page: Page): Promise<void> {
  await page.setViewportSize(PHONE);
  expect.soft(await sidewaysOverflow(page)).toEqual([]);
}
