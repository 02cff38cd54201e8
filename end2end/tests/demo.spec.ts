import { globSync } from "node:fs";
import path from "node:path";

import { button, navigation, open, sendInChat } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";
import { REQUEST, TITLE } from "../support/greeting.ts";
import { Repository } from "../support/repository.ts";

test("the demo says that it is scripted, and merges on approval", async ({ folder, muster, page }) => {
  await muster.start("demo", { TMPDIR: folder });
  expect(muster.log).toContain("model is a script");
  await open(page, muster.link);
  await expect(page.getByText("A scripted model")).toBeVisible();

  await navigation(page, "Chat").click();
  await sendInChat(page, REQUEST);
  await button(page.getByRole("article").filter({ hasText: TITLE }), "Approve").click();
  const merged = page.getByRole("article").filter({ hasText: /Merged .* into main/ });
  await expect(merged).toContainText(TITLE);

  const demoFolders = () => globSync("muster-demo-*", { cwd: folder });
  const shop = new Repository(path.join(folder, ...demoFolders(), "shop"));
  await expect(merged).toContainText(shop.shortHash);
  expect(shop.subjects[0]).toBe(TITLE);

  await page.close();
  await muster.stop();
  expect(demoFolders()).toEqual([]);
});
