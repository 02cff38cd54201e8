// Finding, reading and uploading artifacts.

import { readFile } from "node:fs/promises";

import type { Page } from "@playwright/test";

import { button, fact, hydration, open, pageHeading, PHONE, region, sidewaysOverflow } from "../support/browser.ts";
import { test as base, expect } from "../support/fixtures.ts";
import { addShop } from "../support/rows.ts";

const MIB = 1024 * 1024;
const DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

const test = base.extend<{ workspaceId: string }>({
  workspaceId: async ({ api, model, shop }, use) => {
    await use(await addShop({ api, model, shop }));
  },
});

const tiles = (page: Page) => page.getByRole("article").getByRole("heading");
const choose = (page: Page, name: string, buffer: Buffer) =>
  page.getByLabel("File", { exact: true }).setInputFiles({ name, mimeType: "application/octet-stream", buffer });
const upload = (page: Page) => button(page.getByRole("dialog"), "Upload").click();

test("filters narrow the grid, and live in the address", async ({ api, workspaceId, site, page }) => {
  await open(page, `${site}/artifacts`);
  await expect(page.getByText("No artifacts yet")).toBeVisible();
  await api.saveArtifact({ workspaceId, path: "sales.csv", text: "cups\n9\n", tags: ["report"] });
  await api.saveArtifact({ workspaceId, path: "Меню.md", text: "# Tea", tags: ["report"] });
  await api.saveArtifact({ workspaceId, path: "dot.png", base64: DOT });
  await expect(tiles(page)).toHaveText(["dot.png", "Меню.md", "sales.csv"]);

  await page.getByLabel("Tag").fill("report");
  await expect(tiles(page)).toHaveCount(2);
  await page.getByLabel("Type").selectOption("CSV");
  await expect(tiles(page)).toHaveText(["sales.csv"]);
  await open(page, page.url());
  await expect(tiles(page)).toHaveText(["sales.csv"]);
  await page.getByLabel("Owner").fill("nobody");
  await expect(page.getByText("No artifact matches")).toBeVisible();
  await page.getByRole("link", { name: "Clear" }).click();
  await page.getByRole("main").getByLabel("Search").fill("меню");
  await expect(tiles(page)).toHaveText(["Меню.md"]);
});

test("each kind is shown in its own way", async ({ api, workspaceId, site, page }) => {
  const content = region(page, "Content");
  const show = async (path: string, content: object) => {
    await open(page, `${site}/artifacts/${(await api.saveArtifact({ workspaceId, path, ...content })).id}`);
    expect(await sidewaysOverflow(page)).toEqual([]);
  };
  await page.setViewportSize(PHONE);

  await show("till.rs", { text: "// Adds up.\nfn total() {}\n" });
  await expect(content.locator(".hl-comment")).toContainText("// Adds up.");
  await show("menu.md", { text: "Fresh **tea**" });
  await expect(content.locator("strong")).toHaveText("tea");
  await show("cups.json", { text: '{"cups":9}' });
  await expect(content.locator(".line")).toHaveText(["{", '"cups": 9', "}"]);
  await show("broken.json", { text: "{" });
  await expect(content).toContainText("not valid JSON");
  await show("sales.csv", { text: `drink,note\ntea,"${"hot, ".repeat(40)}"\n` });
  await expect(content.getByRole("columnheader")).toHaveText(["drink", "note"]);
  await show("dot.png", { base64: DOT });
  await expect(content.getByRole("img")).toHaveJSProperty("naturalWidth", 1);
  await show("blob.bin", { base64: "AAEC" });
  await expect(content).toContainText("cannot be shown");
  await expect(fact(page, "Size")).toHaveText("3 bytes");
});

test("a file is uploaded, given a version, compared, downloaded and removed", async ({ workspaceId, site, page }) => {
  await open(page, `${site}/artifacts?workspace=${workspaceId}`);
  await button(page, "Upload").click();
  await choose(page, "menu.txt", Buffer.from("Tea\nCoffee\n"));
  await expect(page.getByLabel("Path")).toHaveValue("menu.txt");
  await page.getByLabel("Tags").fill("drinks");
  await upload(page);
  await page.getByRole("link", { name: "menu.txt" }).click();
  await expect(fact(page, "Tags")).toHaveText("drinks");

  await button(page, "New version").click();
  await choose(page, "menu.txt", Buffer.from("Tea\nCoffee\n"));
  await upload(page);
  await expect(page.getByRole("alert")).toContainText("same as the newest");
  await choose(page, "other.txt", Buffer.from("Tea\nCocoa\n"));
  await upload(page);
  await expect(page.getByText("Version 2 of 2")).toBeVisible();
  await page.getByLabel("Show").selectOption("Changes since version 1");
  await expect(page.locator(".line.added")).toHaveText("Cocoa");
  await page.reload();
  await hydration(page);
  await expect(page.locator(".line.removed")).toHaveText("Coffee");

  await region(page, "Versions").getByRole("link", { name: "Version 1" }).click();
  await expect(page.getByText("Version 1 of 2")).toBeVisible();
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download" }).click();
  expect(await readFile(await (await download).path(), "utf8")).toBe("Tea\nCoffee\n");

  await button(page, "Remove").click();
  await button(page, "Yes, remove it").click();
  await expect(pageHeading(page)).toHaveText("Artifacts");
  await expect(tiles(page)).toHaveCount(0);
});

test("a file past 10 MiB is not sent, and a path in use is refused", async ({ api, workspaceId, site, page }) => {
  await api.saveArtifact({ workspaceId, path: "taken.bin", text: "Mine." });
  const task = await api.createTask({ workspaceId, title: "Measure" });
  await open(page, `${site}/tasks/${task}`);
  let sent = 0;
  page.on("request", (request) => (sent += Number(request.postData()?.includes("saveArtifact") ?? false)));
  await button(page, "Attach a file").click();
  await choose(page, "taken.bin", Buffer.alloc(10 * MIB + 1));
  await upload(page);
  await expect(page.getByLabel("File", { exact: true })).toHaveAccessibleDescription(/larger than 10 MiB/);
  expect(sent).toBe(0);

  await choose(page, "taken.bin", Buffer.alloc(0));
  await upload(page);
  await expect(page.getByRole("alert")).toContainText("taken.bin");
  await choose(page, "largest.bin", Buffer.alloc(10 * MIB));
  await upload(page);
  await expect(region(page, "Artifacts")).toContainText(/largest\.bin.*10\.0 MiB/s);
});

test("tags and metadata are edited, and another's edit is not overwritten", async ({
  api,
  workspaceId,
  site,
  page,
}) => {
  const { id } = await api.saveArtifact({ workspaceId, path: "menu.txt", text: "Tea" });
  await open(page, `${site}/artifacts/${id}`);
  await button(page, "Edit").click();
  const metadata = page.getByRole("textbox", { name: "Metadata" });
  await metadata.fill("source till");
  await button(page, "Save").click();
  await expect(metadata).toHaveAccessibleDescription(/needs a colon/);

  await metadata.fill("source: https://till.example");
  await api.change(`updateArtifact(input: { id: ${id}, tags: ["theirs"] })`);
  await button(page, "Save").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText(/changed/);
  await button(page, "Save mine anyway").click();
  await expect(fact(page, "Metadata")).toHaveText("source: https://till.example");
  await expect(fact(page, "Tags")).toHaveText("theirs");
});

test("HTML and SVG run no script, in the viewer or opened directly", async ({
  api,
  workspaceId,
  site,
  page,
  expectedErrors,
}) => {
  expectedErrors.push(/Blocked script execution|Content Security Policy/, /favicon\.ico/);
  const script = "localStorage.setItem('ran', 'yes'); document.documentElement.setAttribute('data-ran', '')";
  const files = {
    "page.html": `<!doctype html><body onload="${script}"><script>${script}</script>Harmless`,
    "drawing.svg": `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="${script}">
      <script>${script}</script><rect width="9" height="9"/></svg>`,
  };
  for (const [path, text] of Object.entries(files)) {
    const { id, url } = await api.saveArtifact({ workspaceId, path, text });
    for (const address of ["/artifacts", `/artifacts/${id}`]) {
      await open(page, site + address);
      await expect(page.getByRole("main")).toContainText(path);
      await expect(page.locator("[data-ran], main script, main [onload]")).toHaveCount(0);
    }
    const response = await page.goto(new URL(url, site).href);
    expect(await response?.text()).toBe(text);
    await expect(page.locator("[data-ran]")).toHaveCount(0);
    expect(await page.evaluate(() => window.origin)).toBe("null");
  }
  await open(page, site);
  expect(await page.evaluate(() => localStorage.getItem("ran"))).toBeNull();
});
