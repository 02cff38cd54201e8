import { globSync } from "node:fs";
import path from "node:path";

import { button, navigation, open, sendInChat } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";
import { REQUEST, TITLE } from "../support/greeting.ts";
import { expectGoodLooks } from "../support/looks.ts";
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

// The README's pictures come from here.
test("the demo's pages are fit to show", async ({ folder, muster, page }) => {
  await muster.start("demo", { TMPDIR: folder });
  await open(page, muster.link);
  await expect(page.getByText("1 completed")).toBeVisible();
  await expect(page).toHaveTitle(/^\(2\)/);
  await expectGoodLooks(page, "demo overview");
  for (const [name, address] of Object.entries({
    board: "/w/shop",
    approvals: "/approvals",
    task: "/tasks/2",
    artifacts: "/artifacts",
  })) {
    await open(page, muster.url + address);
    await expectGoodLooks(page, `demo ${name}`);
  }
});
