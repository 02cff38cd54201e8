import { open, pageHeading, region } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";
import { CHECK } from "../support/repository.ts";

// The pictures are on the test's own server, so that the content security policy would let them load.
const MARKUP = "</title></script><img src=/picture.png>";

test("markup from people and models stays text, and loads nothing", async ({ api, model, shop, site, page }) => {
  const prose = (lead: string) => `${lead} ${MARKUP} ![a picture](${site}/picture.png)`;
  const file = { path: "page.html", content: `Content ${MARKUP}\n` };
  model.script({ agent: "concierge", told: "Question", says: prose("Reply") });
  model.script({ agent: "coder", told: "Title", calls: [["write_file", file]], says: prose("Summary") });
  const workspace = { name: "shop", description: prose("About"), repoUrl: shop.folder, checkCommand: CHECK };
  const workspaceId = await api.createWorkspace(workspace);
  await api.createWorkspace({ name: `Name ${MARKUP}` });
  const title = `Title ${MARKUP}`;
  const task = await api.createTask({ workspaceId, title, description: prose("Description"), role: "coder" });
  await api.say(prose("Question"));
  await api.untilApprovals(1);

  const pictures: string[] = [];
  page.on("request", (request) => pictures.push(...(/picture\.png/.exec(request.url()) ?? [])));
  const places = {
    "/": ["Title"],
    "/workspaces": ["Name", "About"],
    "/w/shop": ["Title"],
    "/approvals": ["Title", "Description", "Summary", "Content"],
    "/chat": ["Question", "Reply"],
    [`/tasks/${task}`]: ["Title", "Description", "Summary", "Content"],
  };
  for (const [path, leads] of Object.entries(places)) {
    await test.step(path, async () => {
      await open(page, site + path);
      for (const lead of leads) await expect(page.getByRole("main")).toContainText(`${lead} ${MARKUP}`);
      await expect(page.locator("img")).toHaveCount(0);
    });
  }
  await expect(page).toHaveTitle(`(1) #${task} ${title} · Muster`);

  await test.step("nor when the browser draws the page", async () => {
    await open(page, `${site}/w/shop`);
    await page.getByRole("link", { name: title }).click();
    await expect(pageHeading(page)).toContainText(title);
    await expect(page).toHaveTitle(`(1) #${task} ${title} · Muster`);
    await expect(region(page, "Transcript")).toContainText(`Summary ${MARKUP}`);
    await expect(page.locator("img")).toHaveCount(0);
  });

  expect(pictures).toEqual([]);
});
