// The whole path in the browser, from the printed link to the merge.

import path from "node:path";

import { button, hydration, navigation, open, pageHeading, region, sendInChat } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";
import { MENDED, OBJECTION, PROMISE, REQUEST, REWORKED, scriptGreeting, TITLE } from "../support/greeting.ts";
import { MODEL_KEY, MODEL_NAME, REVIEW } from "../support/model.ts";
import { OWNER } from "../support/muster.ts";
import { CHECK, CHECK_FAILS, CHECK_PASSES, OLD_GREETING, Repository } from "../support/repository.ts";

test("a new user gets from the printed link to a merged commit", async ({ model, muster, shop, folder, page }) => {
  const coder = Promise.withResolvers<undefined>();
  scriptGreeting(model, coder.promise);
  await muster.start("serve");

  await test.step("the link creates the owner", async () => {
    await open(page, muster.link);
    await page.getByLabel("Username").fill(OWNER.username);
    await page.getByLabel("Password").fill(OWNER.password);
    await button(page, "Create account").click();
    await expect(pageHeading(page)).toHaveText("Connect a model");
    await hydration(page);
  });

  await test.step("the model is kept only once it answers", async () => {
    await page.getByLabel("Provider").selectOption("openai");
    await page.getByLabel("Model", { exact: true }).fill(MODEL_NAME);
    await page.getByLabel("Base URL").fill(model.baseUrl("openai"));
    await page.getByLabel("API key").fill("a-key-with-a-typo");
    await button(page, "Test and save").click();
    await expect(page.getByRole("alert")).toContainText("refused the API key");

    await page.getByLabel("Base URL").fill(`${model.baseUrl("openai")}/typo`);
    await page.getByLabel("API key").fill(MODEL_KEY);
    await button(page, "Test and save").click();
    await expect(page.getByRole("alert")).toContainText(/404.*URL/);

    await page.getByLabel("Base URL").fill(model.baseUrl("openai"));
    await button(page, "Test and save").click();
    await expect(pageHeading(page)).toHaveText("Add a repository");
  });

  await test.step("the repository is reached, and its check suggested and tried", async () => {
    const inspect = async (repository: string) => {
      await page.getByLabel("Repository").fill(repository);
      await button(page, "Inspect").click();
    };
    await page.getByLabel("Name").fill("shop");
    await inspect(path.join(folder, "missing"));
    await expect(page.getByRole("alert")).toContainText("missing is not a git repository");
    await inspect(Repository.empty(path.join(folder, "empty")).folder);
    await expect(page.getByRole("alert")).toContainText("empty has no commits yet");
    await inspect(shop.folder);
    await expect(page.getByLabel("Check command")).toHaveValue(CHECK);
    await expect(page.getByRole("alert")).toHaveCount(0);

    await button(page, "Try it").click();
    await expect(page.getByText("Check passed")).toBeVisible();
    await expect(page.getByText(CHECK_PASSES)).toBeVisible();
    await button(page, "Create workspace").click();
    await expect(page).toHaveURL(`${muster.url}/w/shop`);
  });

  const board = await page.context().newPage();
  await open(board, page.url());
  let reloads = 0;
  board.on("load", () => reloads++);
  const card = (column: string) => region(board, column).getByRole("article").filter({ hasText: TITLE });

  await test.step("a request in the chat moves across the board in another tab", async () => {
    await navigation(page, "Chat").click();
    await sendInChat(page, REQUEST);
    await expect(page.getByRole("log")).toContainText(PROMISE);
    await expect(card("In progress")).toBeVisible();
    coder.resolve(undefined);
    await expect(card("Review")).toContainText("Needs you");
    await expect(card("In progress")).toHaveCount(0);
  });

  const approval = page.getByRole("article", { name: /^Approval #/ });

  await test.step("the approval shows the evidence", async () => {
    await navigation(page, "Approvals").click();
    for (const text of [MENDED.summary, "1 file changed", "Check passed", REVIEW]) {
      await expect(approval.getByText(text)).toBeVisible();
    }
    for (const text of ["greeting.txt", OLD_GREETING, MENDED.greeting]) {
      await expect(approval.getByText(text, { exact: true })).toBeVisible();
    }
  });

  await test.step("a rejection with a comment brings a second approval", async () => {
    await approval.getByLabel("Comment", { exact: true }).fill(OBJECTION);
    await button(approval, "Reject").click();
    await expect(region(page, "History")).toContainText(OBJECTION);
    await region(page, "Waiting").getByRole("link").click();
    await expect(approval).toContainText(REWORKED.summary);
    await expect(approval.getByText(REWORKED.greeting)).toBeVisible();
    expect(shop.subjects).toEqual(["Open the shop"]);
  });

  await test.step("approving merges", async () => {
    await button(approval, "Approve").click();
    await expect(page.getByText("Nothing is waiting.")).toBeVisible();
    await expect(card("Completed")).toBeVisible();
    expect(reloads).toBe(0);
    expect(shop.subjects).toEqual([TITLE, "Open the shop"]);
    expect(shop.read("greeting.txt")).toBe(REWORKED.greeting);
  });

  await test.step("the task's page tells the whole story", async () => {
    await card("Completed").getByRole("link").click();
    await expect(pageHeading(board)).toContainText(TITLE);
    for (const text of [MENDED.summary, REWORKED.summary, "greeting.txt", "Passed the change"]) {
      await expect(region(board, "Transcript")).toContainText(text);
    }
    const changes = region(board, "Changes");
    const round = (number: number) => changes.getByRole("group").filter({ hasText: `Round ${number}` });
    await expect(round(3).getByText(`Merged as ${shop.shortHash} into main`)).toBeVisible();
    await expect(round(3).getByText("Check passed")).toBeVisible();
    await expect(round(3).getByText(REWORKED.greeting)).toBeVisible();
    await expect(round(3).getByText(`by ${OWNER.username}`)).toBeVisible();
    await expect(round(2)).toContainText(OBJECTION);
    await round(1).getByText("Round 1").click();
    await expect(round(1).getByText(CHECK_FAILS)).toBeVisible();
  });

  await test.step("the chat names the commit", async () => {
    await navigation(page, "Chat").click();
    await expect(page.getByRole("log")).toContainText(`into main as ${shop.shortHash}`);
    await expect(button(page, "Approve")).toHaveCount(0);
  });

  await test.step("the link makes no second owner", async () => {
    await open(page, muster.link);
    await expect(page.getByRole("alert")).toContainText("was used already");
    await expect(button(page, "Create account")).toHaveCount(0);
  });
});
