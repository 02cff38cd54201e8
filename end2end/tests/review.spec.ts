// The receipt, the diff, and comments on its lines.

import { globSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";

import type { Locator, Page } from "@playwright/test";

import { button, open, PHONE, region, sidewaysOverflow } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";
import { OWNER } from "../support/muster.ts";
import { addShop, type World } from "../support/rows.ts";

const TITLE = "Give a discount";
const MARKUP = "</code></script><img src=/picture.png>";

const CART = `/// What a customer is about to buy.
pub struct Cart {
    prices: Vec<u32>,
}

impl Cart {
    pub fn total(&self) -> u32 {
        let sum = self.prices.iter().sum::<u32>();
        sum + shipping("standard", 5)
    }
}
`;
const DISCOUNT = `sed -i 's|sum + shipping("standard", 5)|// A tenth off.\\n        sum * 9 / 10 + shipping("standard", 5)|; s|Vec<u32>|Vec<Cents>|' cart.rs`;

test("a diff is highlighted, and side by side if that was chosen", async ({ api, model, shop, site, page }) => {
  const task = await submit({ api, model, shop }, DISCOUNT);
  await open(page, `${site}/tasks/${task}`);
  const [before, after] = [line(page, "old line 3"), line(page, "line 3")];
  await expect(before.locator("mark")).toHaveText("u32");
  await expect(after.locator("mark")).toHaveText("Cents");
  await expect(line(page, "line 9").locator(".hl-comment")).toHaveText("// A tenth off.");

  const top = (row: Locator) => row.evaluate((element) => element.getBoundingClientRect().top);
  const drop = async () => (await top(after)) - (await top(before));
  expect(await drop()).toBeGreaterThan(0);
  await button(page, "Side by side").click();
  await expect.poll(drop).toBe(0);

  await open(page, `${site}/approvals`);
  await region(page, "Waiting").getByRole("link").click();
  await expect(button(page, "Side by side")).toHaveAttribute("aria-pressed", "true");
  await expect.poll(drop).toBe(0);
  await page.setViewportSize(PHONE);
  await expect.poll(drop).toBeGreaterThan(0);
  expect(await sidewaysOverflow(page)).toEqual([]);
});

test("each kind of file says what happened to it, and nothing hides", async ({ api, model, shop, site, page }) => {
  const script = `mv cart.rs 'корзина и 車.rs'; chmod +x greeting.txt; rm tests/cart.txt; touch empty
    printf 'a\\0b' > logo.png; printf 'if admin \u202E { %s' '${MARKUP}' > 'photo\u202Egnp.js'`;
  const task = await submit({ api, model, shop }, script);
  await open(page, `${site}/tasks/${task}`);
  for (const [name, ...texts] of [
    ["корзина и 車.rs", "renamed from cart.rs", "Its content is unchanged."],
    ["greeting.txt", "Only its mode changed"],
    ["tests/cart.txt", "deleted", "Adds up"],
    ["empty", "An empty file."],
    ["logo.png", "A binary file"],
    ["photo\\u{202e}gnp.js", `if admin U+202E { ${MARKUP}`],
  ] as const) {
    for (const text of texts) await expect(file(page, name)).toContainText(text);
  }
  await expect(page.locator(".diff")).not.toContainText("\u202E");
  await expect(page.locator("img")).toHaveCount(0);

  await file(page, "tests/cart.txt").locator("summary").click();
  await expect(page.getByText("Adds up", { exact: true })).toBeHidden();
  await page.getByText("6 files changed").click();
  await page.getByRole("navigation", { name: "Files" }).getByText("tests/cart.txt").click();
  await expect(page.getByText("Adds up", { exact: true })).toBeInViewport();

  await open(page, `${site}/approvals`);
  await expect(page.getByRole("note").filter({ hasText: "Flagged: it removes tests" })).toContainText("tests/cart.txt");
});

test("a very large diff is read a part at a time, and says where it is cut", async ({
  api,
  model,
  shop,
  site,
  page,
}) => {
  const script = "seq 600 > a-long.txt; seq 100 | split -l 1 -d - note-; yes $(seq 100) | head -n 1000 > z-huge.txt";
  const task = await submit({ api, model, shop }, script);
  await open(page, `${site}/tasks/${task}`);
  await expect(page.getByText("too large to show whole")).toBeVisible();
  await expect(page.locator(".file")).toHaveCount(50);
  await expect(file(page, "a-long.txt").locator(".line")).toHaveCount(0);
  await button(page, "Show 600 changed lines").click();
  await expect(file(page, "a-long.txt").locator(".line")).toHaveCount(600);

  await file(page, "a-long.txt").locator("summary").click();
  await button(page, "Next files").click();
  await expect(page.locator(".file > [open]")).toHaveCount(50);
  await expect(file(page, "note-49")).toBeInViewport();
  await page.getByText("102 files changed").click();
  await page.getByRole("navigation", { name: "Files" }).getByText("z-huge.txt").click();
  await expect(page.getByText("Files 101 to 102 of 102")).toBeVisible();
  await expect(file(page, "z-huge.txt")).toContainText("cut short");
});

test("comments on lines go to the coder as one batch", async ({ api, model, shop, site, page }) => {
  const comments = [
    { path: "cart.rs", line: 10, text: `Rounds down. ${MARKUP}` },
    { path: "cart.rs", line: 900, text: "Beyond the hunks." },
    { path: "greeting.txt", line: 1, text: "In an unchanged file." },
    { text: "On the whole." },
  ];
  model.mock.clearFixtures();
  const review = { verdict: "approve", summary: "Fine.", comments };
  model.script({ agent: "reviewer", told: "Review commit", calls: [["respond_review", review]] });
  rework({ api, model, shop }, "Mind the cents", "echo Cents. > notes.txt");
  const task = await submit({ api, model, shop }, DISCOUNT);
  await open(page, `${site}/tasks/${task}`);

  await test.step("an agent's comments are all shown", async () => {
    await expect(line(page, "line 10")).toContainText(`Rounds down. ${MARKUP}`);
    await expect(line(page, "line 10").locator(".meta b")).toHaveText(/reviewer/i);
    await expect(file(page, "cart.rs")).toContainText(/cart\.rs, line 900\s*Beyond the hunks/);
    await expect(page.locator(".diff")).toContainText(/greeting\.txt, line 1\s*In an unchanged file.*On the whole/s);
  });

  await test.step("typing outlasts live updates and another layout", async () => {
    await button(page, "Comment on line 10").click();
    await page.keyboard.type("Round up");
    const { id } = await api
      .ask<{ receipt: { id: string } }>(`{ task(id: ${task}) { receipt { id } } }`)
      .then((found) => found.receipt);
    await api.change(`draftComment(input: { receiptId: ${id}, path: "cart.rs", line: 10, text: "Never mind." })`);
    await api.change(`commentOnTask(id: ${task}, text: "News")`);
    await expect(line(page, "line 10")).toContainText("Never mind.");
    await page.keyboard.type(` instead. ${MARKUP}`);
    await button(page, "Side by side").click();
    await button(page, "Add comment").click();
    await expect(page.getByText("2 unsent comments")).toBeVisible();
    await expect(line(page, "line 10")).toContainText(`Round up instead. ${MARKUP}`);
    await expect(page.locator("img")).toHaveCount(0);
  });

  await test.step("a draft can be discarded", async () => {
    await page.getByPlaceholder("Optional summary").fill("Mind the cents");
    await button(page, "Discard").first().click();
    await expect(page.getByText("1 unsent comment")).toBeVisible();
    await expect(page.getByText("Never mind.")).toHaveCount(0);
  });

  await test.step("the keyboard is enough, and an empty comment is refused", async () => {
    await button(page, "Comment on line 1").focus();
    for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
    await expect(page.getByRole("textbox", { name: "Comment on cart.rs, old line 3" })).toBeFocused();
    await page.keyboard.press("Control+Enter");
    await expect(line(page, "old line 3").getByRole("alert")).toBeVisible();
    await page.keyboard.type("This was fine.");
    await page.keyboard.press("Control+Enter");
    await expect(page.getByText("2 unsent comments")).toBeVisible();
    await expect(button(page, "Comment on old line 3")).toBeFocused();
  });

  await button(page, "Send to the coder").click();
  expect(await api.untilApprovals(2)).toMatchObject([{ status: "PENDING" }, { status: "REJECTED" }]);
  const told = model.journal.find((request) => request.includes("Mind the cents"));
  expect(told).toContain("cart.rs:10: Round up instead.");
  expect(told).toContain("cart.rs, line 3 before your change: This was fine.");
  expect(told).not.toContain("Never mind.");
  await expect(page.getByText(/unsent/i)).toHaveCount(0);
  await expect(round(page, 1)).toContainText("Later work has voided");
  await expect(round(page, 2)).not.toContainText(/voided/i);
});

test.describe("on a phone", () => {
  test.use({ viewport: PHONE, hasTouch: true });

  test("a line takes a comment where the approval is decided", async ({ api, model, shop, site, page }) => {
    await submit({ api, model, shop }, DISCOUNT);
    await open(page, `${site}/approvals`);
    await region(page, "Waiting").getByRole("link").tap();
    await button(page, "Comment on line 3").tap();
    await page.getByRole("textbox", { name: "Comment on cart.rs, line 3" }).fill("What are Cents?");
    await button(page, "Add comment").tap();
    await expect(page.getByText("1 unsent comment")).toBeInViewport();
    expect(await sidewaysOverflow(page)).toEqual([]);
  });
});

test("what changed since the last look comes first", async ({ api, model, shop, site, page }) => {
  const world = { api, model, shop };
  rework(world, "Third", "echo Third > third.txt");
  rework(world, "Second", "sed -i 's/A tenth/Ten percent/' cart.rs; rm draft.txt");
  const task = await submit(world, `${DISCOUNT}; echo Draft > draft.txt`);
  const url = `${site}/tasks/${task}`;

  const looked = page.waitForResponse((response) => response.request().postData()?.includes("markLooked") ?? false);
  await open(page, url);
  await file(page, "cart.rs").scrollIntoViewIfNeeded();
  await looked;
  await page.goto("about:blank");
  for (const [index, message] of ["Second", "Third"].entries()) {
    await api.change(`steerTask(id: ${task}, message: "${message}")`);
    await api.untilApprovals(index + 2);
    // Being rendered on the server is not being seen.
    await page.request.get(url);
  }

  await open(page, url);
  const names = round(page, 3).locator(".file summary code");
  await expect(button(page, "Since your last look")).toHaveAttribute("aria-pressed", "true");
  await expect(names).toHaveText(["cart.rs", "draft.txt", "third.txt"]);
  await expect(button(file(page, "cart.rs"), "Comment on old line 9")).toBeDisabled();
  await expect(file(page, "draft.txt")).toContainText("takes no comments");

  await button(page, "Comment on line 9").click();
  await page.keyboard.type("Better.");
  await button(page, "Since the round before").click();
  await expect(names).toHaveText(["third.txt"]);
  await button(page, "Whole change").click();
  await expect(names).toHaveText(["cart.rs", "third.txt"]);
  await expect(line(page, "line 9")).toContainText("Ten percent");
  await expect(line(page, "line 9").getByRole("textbox")).toHaveValue("Better.");

  await open(page, url);
  await expect(button(page, "Since your last look")).toHaveAttribute("aria-pressed", "true");
});

test("a diff that could not be read is read again on request", async ({
  api,
  model,
  shop,
  site,
  page,
  expectedErrors,
}) => {
  expectedErrors.push(/ERR_FAILED/);
  const task = await submit({ api, model, shop }, DISCOUNT);
  await page.route("**/graphql", (route) =>
    route.request().postData()?.includes("DiffQuery") ? route.abort() : route.continue(),
  );
  await open(page, `${site}/tasks/${task}`);
  await expect(page.getByRole("alert")).toContainText("This could not be loaded.");
  await expect(region(page, "Changes").getByText("cart.rs")).toBeVisible();
  await page.unrouteAll();
  await button(page, "Try again").click();
  await expect(line(page, "line 3")).toBeVisible();
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("the receipt names what was asked, checked, approved and merged", async ({ api, model, shop, site, page }) => {
  const task = await submit({ api, model, shop }, DISCOUNT);
  await open(page, `${site}/tasks/${task}`);
  await expect(button(page, "Comment on line 3")).toBeEnabled();
  await button(page, "Approve").click();
  await expect(round(page, 1).getByText(/^Merged as/)).toBeVisible();
  for (const text of [
    `Merged as ${shop.shortHash} into main`,
    new RegExp(`What was asked\\s*${TITLE}`),
    new RegExp(`Check passed.*on ${shop.shortHash} · `),
    "Review passed",
    `by ${OWNER.username}`,
    "for the whole task",
  ]) {
    await expect(round(page, 1)).toContainText(text);
  }
  await expect(button(page, "Comment on line 3")).toBeDisabled();
});

test("the receipt names each check and stage, and says when nobody had to approve", async ({
  api,
  model,
  shop,
  site,
  page,
}) => {
  const workspaceId = await addShop({ api, model, shop });
  const stages = ["CODE", "CHECKS", 'CHECKS, name: "Spelling", command: "true"', "SECURITY", "APPROVAL", "MERGE"];
  const pipeline = `{ stages: [${stages.map((stage) => `{ stage: ${stage} }`).join()}], lowRiskPaths: ["notes.txt"] }`;
  await api.change(`setPipeline(workspaceId: ${workspaceId}, pipeline: ${pipeline})`);
  rework({ api, model, shop }, TITLE, "echo Cheap. > notes.txt");
  await open(page, `${site}/tasks/${await api.createTask({ workspaceId, title: TITLE, role: "coder" })}`);
  for (const text of ["Merged as", "Spelling: true", "Security review passed", "No approval was needed"]) {
    await expect(round(page, 1)).toContainText(text);
  }
});

test("a flaky check and one that fails on the target never look passed", async ({
  api,
  model,
  shop,
  folder,
  site,
  page,
}) => {
  const checkCommand = "touch asking; until [ -s verdict ]; do sleep 0.02; done; sh verdict";
  const workspaceId = await api.createWorkspace({ name: "shop", repoUrl: shop.folder, checkCommand });
  rework({ api, model, shop }, TITLE, "echo Cheap. > greeting.txt");
  const asking = () => globSync(path.join(folder, "home-*/data/workbench/scratch/.*/files/asking"));

  for (const [outcome, ...verdicts] of [
    ["Check is flaky", "echo Lost a race; exit 1", "exit 0"],
    ["Check failed, also on the target", "echo Lost a race; exit 1", "exit 1", "exit 1"],
  ] as const) {
    const task = await api.createTask({ workspaceId, title: TITLE, role: "coder" });
    for (const verdict of verdicts) {
      await expect.poll(asking).toHaveLength(1);
      const question = String(asking()[0]);
      rmSync(question);
      writeFileSync(path.join(question, "../verdict"), verdict);
    }
    await open(page, `${site}/tasks/${task}`);
    await expect(round(page, 1).getByText(outcome)).toBeVisible();
    await expect(round(page, 1).locator(".output")).toContainText("Lost a race");
    await expect(round(page, 1)).not.toContainText("Check passed");
  }
});

/** Has the coder run a script in the shop, and waits until that is up for approval. Returns the task's id. */
async function submit(world: World, script: string): Promise<string> {
  const { api, shop } = world;
  mkdirSync(path.join(shop.folder, "tests"));
  writeFileSync(path.join(shop.folder, "tests/cart.txt"), "Adds up\n");
  writeFileSync(path.join(shop.folder, "cart.rs"), CART);
  shop.git("add", ".");
  shop.git("-c", "user.name=Shop", "-c", "user.email=shop@example.invalid", "commit", "--message=Add a cart");
  rework(world, TITLE, script);
  const task = await api.createTask({ workspaceId: await addShop(world), title: TITLE, role: "coder" });
  await api.untilApprovals(1);
  return task;
}

function rework({ model }: World, told: string, command: string): void {
  model.script({ agent: "coder", told, calls: [["execute_command", { command }]], says: "Done." });
}

function round(page: Page, number: number): Locator {
  return region(page, "Changes")
    .getByRole("group")
    .filter({ hasText: `Round ${number}` });
}

function file(page: Page, name: string): Locator {
  return page.locator(".file").filter({ has: page.getByText(name, { exact: true }) });
}

function line(page: Page, name: string): Locator {
  return page.locator(".line").filter({ has: button(page, `Comment on ${name}`) });
}
