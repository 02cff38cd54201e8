import { button, open, region, sendInChat } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";
import { OWNER } from "../support/muster.ts";

test("Telegram is set up, paired and forgotten without a restart", async ({ muster, telegram, page }) => {
  const { TELEGRAM_BOT_TOKEN: token = "", ...address } = telegram.variables;
  await muster.init();
  await muster.start("serve", address);
  await page.request.post(`${muster.url}/login`, { form: OWNER });
  await open(page, `${muster.url}/settings/chats`);
  const row = region(page, "Platforms").getByRole("article").filter({ hasText: "Telegram" });

  await button(row, "Set up").click();
  await expect(row).toContainText("@BotFather");
  await page.getByLabel("Bot token").fill("not a token");
  await button(page, "Test and save").click();
  await expect(page.getByLabel("Bot token")).toHaveAttribute("aria-invalid", "true");
  await page.getByLabel("Bot token").fill(token);
  await button(page, "Test and save").click();
  await expect(row).toContainText("Connected");
  await button(row, "Test").click();
  await expect(row).toContainText("It accepts these settings.");

  await button(page, "Get a pairing code").click();
  await telegram.write(await page.getByText(/^pair \S+$/).innerText());
  await expect(region(page, "Your chat accounts")).toContainText("Telegram account");

  await button(row, "Edit").click();
  await expect(page.getByLabel("Bot token")).toHaveValue("");
  expect(await page.content()).not.toContain(token);
  await button(page, "Forget these settings").click();
  await expect(row).toContainText("Not set up");
});

test("quiet hours are set, and a wrong time zone is marked", async ({ site, page }) => {
  await open(page, `${site}/settings/chats`);
  await button(region(page, "Your news"), "Change").click();
  await page.getByLabel("Quiet from").fill("10pm");
  await page.getByLabel("Quiet until").fill("7");
  await page.getByLabel("Time zone").fill("Atlantis");
  await button(page, "Save").click();
  await expect(page.getByLabel("Time zone")).toHaveAttribute("aria-invalid", "true");
  await page.getByLabel("Time zone").fill("berlin");
  await button(page, "Save").click();
  await expect(region(page, "Your news")).toContainText("Quiet from 22:00 to 07:00, Europe/Berlin");
});

test("a blocked task's card has buttons in the dashboard's chat too", async ({ muster, page }) => {
  const token = await muster.init();
  await muster.start("serve");
  await page.request.post(`${muster.url}/login`, { form: OWNER });
  await page.request.post(`${muster.url}/graphql`, {
    headers: { authorization: `Bearer ${token}` },
    data: { query: 'mutation { createWorkspace(input: { name: "Notes" }) { id } }' },
  });
  await open(page, `${muster.url}/chat`);
  await sendInChat(page, "/task Count the till");
  await expect(page.getByRole("log")).toContainText("is blocked. No model is set.");

  await button(page, "Cancel").click();
  await expect(page.getByRole("log")).toContainText("Cancelled #1 Count the till");
  await expect(button(page, "Raise cap")).toHaveCount(0);
});
