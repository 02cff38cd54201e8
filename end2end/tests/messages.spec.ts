// Reading what agents write to each other, and writing to them.

import type { Page } from "@playwright/test";

import { Api } from "../support/api.ts";
import { button, hydration, navigation, open } from "../support/browser.ts";
import { joinAs } from "../support/colleague.ts";
import { expect, test } from "../support/fixtures.ts";
import { expectGoodLooks } from "../support/looks.ts";
import { OWNER } from "../support/muster.ts";
import { joinFromOutside } from "../support/outsider.ts";

const MARKUP = "</text></svg><img src=/picture.png>";

const rows = (page: Page) => page.locator(".page > .rows").getByRole("article");
const dialog = (page: Page) => page.getByRole("dialog");
const show = (page: Page, view: string) => page.getByRole("group", { name: "Views" }).getByText(view).click();

async function team(api: Api) {
  const workspaceId = await api.createWorkspace({ name: "shop" });
  const builder = await joinFromOutside(api, workspaceId, "builder");
  return { workspaceId, builder, prober: await joinFromOutside(api, workspaceId, "prober", "tester") };
}

test("a request shows as unanswered until it gets its reply", async ({ api, site, page }) => {
  const { builder, prober } = await team(api);
  await open(page, site);
  await navigation(page, "Messages").click();
  await expect(page.getByText("What agents write to each other")).toBeVisible();

  const request = { to: "prober", subject: "Try the cart", type: "request", priority: "urgent" };
  await builder("send_message", {
    ...request,
    content: "Is `total` right now?",
    metadata: { branch: "cart", tries: 2 },
  });
  await expect(rows(page)).toHaveText([/Try the cart.*Unanswered.*Urgent.*builder → prober.*shop/s]);
  await show(page, "Inboxes");
  await expect(rows(page)).toHaveText([/prober.*1 unread/s]);
  await prober("mark_read", { ids: [1] });
  await expect(rows(page)).toHaveText([/prober.*Nothing unread/s]);
  await show(page, "Unanswered");
  await expect(rows(page)).toHaveText([/Try the cart.*1 unanswered request/s]);

  await prober("send_message", { subject: "RE: Try the cart", content: "It is, in all **nine** cases." });
  await expect(page.getByText("No request is waiting")).toBeVisible();
  await show(page, "Threads");
  await expect(rows(page)).toHaveText([/Try the cart.*2 messages/s]);
  await rows(page).click();
  await expect(dialog(page).getByRole("article")).toHaveText([
    /builder → prober.*Is total right now\?.*branch: cart.*tries: 2.*Read by prober/s,
    /prober → builder.*all nine cases.*Not yet read by builder/s,
  ]);
  await expectGoodLooks(page, "thread");

  await page.keyboard.press("Escape");
  await expect(page).toHaveURL(`${site}/messages?view=threads`);
  await show(page, "Graph");
  await expect(page.getByRole("img", { name: "Who talks to whom" }).locator("path")).toHaveCount(2);
  await expect(rows(page)).toHaveText([/builder → prober.*1 message/s, /prober → builder.*1 message/s]);
});

test("a link opens a message, marks it read, and takes a reply", async ({ api, site, page }) => {
  const { builder } = await team(api);
  const sent = await builder("send_message", { to: OWNER.username, content: "Euros or cents?", type: "request" });
  await open(page, `${site}/messages?message=${String(/\d+/.exec(sent))}`);
  await expect(dialog(page)).toContainText(`Read by ${OWNER.username}`);

  const reply = dialog(page).getByLabel("Reply to builder");
  await reply.fill("Cents.");
  await page.keyboard.press("Escape");
  await expect(page).toHaveURL(`${site}/messages`);
  await rows(page).click();
  await expect(reply).toHaveValue("Cents.");
  await button(dialog(page), "Send").click();
  await expect(dialog(page).getByRole("article")).toHaveCount(2);
  await expect(reply).toHaveValue("");
  await expect(dialog(page)).not.toContainText("Unanswered");
  expect(await builder("get_messages")).toContain("> Cents.");

  await page.goBack();
  await expect(dialog(page)).toBeHidden();
  await open(page, `${site}/messages?message=999`);
  await expect(dialog(page)).toContainText("There is no such message.");
});

test("a person writes to an agent, a group, a channel and everyone", async ({ api, model, site, page }) => {
  const { builder, prober } = await team(api);
  await builder("channel_subscribe", { channel: "releases" });
  // So that only the outside agents get what is for many.
  const agents = await api.ask<{ id: string; takesTasks: boolean; outside: boolean }[]>(
    "{ agents { id takesTasks outside } }",
  );
  for (const { id } of agents.filter((agent) => agent.takesTasks && !agent.outside))
    await api.change(`updateAgent(input: { id: ${id}, offline: true })`);
  await open(page, `${site}/messages`);
  const write = async (to: string) => {
    await dialog(page).getByLabel("To", { exact: true }).fill(to);
    await dialog(page).getByLabel("Message").fill(`Word for ${to}`);
    await button(dialog(page), "Send").click();
  };

  await button(page, "New message").click();
  const addresses = ["everyone", "#releases", "every coder", "every tester", "@builder", "@prober"];
  const offered = () =>
    page.locator("datalist option").evaluateAll((all) => all.map((one) => one.getAttribute("value")));
  await expect.poll(offered).toEqual(addresses);
  await write("@bilder");
  await expect(dialog(page).getByRole("alert")).toContainText("builder");
  await expectGoodLooks(page, "new message");
  await page.keyboard.press("Escape");

  for (const to of ["@builder", "every tester", "#releases", "everyone"]) {
    await button(page, "New message").click();
    await write(to);
    await expect(dialog(page)).toBeHidden();
  }
  const got = async (agent: typeof builder) => (await agent("get_messages")).match(/(?<=Word for ).*/g);
  expect(await got(builder)).toEqual(["@builder", "#releases", "everyone"]);
  expect(await got(prober)).toEqual(["every tester", "everyone"]);
  expect(model.mock.getRequests()).toEqual([]);
  await expectGoodLooks(page, "messages");
});

test("a channel shows its subscribers and its history, and a reply is posted to it", async ({ api, site, page }) => {
  const { builder, prober } = await team(api);
  await prober("channel_subscribe", { channel: "releases" });
  await builder("channel_publish", { channel: "releases", content: "Version 2 is out." });
  await builder("send_message", { to: "prober", content: "Just for you." });
  await open(page, `${site}/messages?view=channels`);
  await expect(rows(page)).toHaveText([/#releases.*prober.*1 post.*1 subscriber/s]);
  await rows(page).click();
  await expect(rows(page)).toHaveText([/#releases/, /Version 2 is out/]);

  await page.getByRole("link", { name: "Version 2 is out." }).click();
  await dialog(page).getByLabel("Reply to #releases").fill("Well done.");
  await button(dialog(page), "Send").click();
  await page.keyboard.press("Escape");
  await expect(rows(page)).toHaveText([/2 posts/, /Well done/, /Version 2/]);
  await expectGoodLooks(page, "channel");

  await show(page, "Inboxes");
  await page.getByRole("link", { name: "prober" }).click();
  await expect(rows(page)).toHaveText([/3 unread/, /Well done.*Unread/s, /Just for you/, /Version 2/]);
});

test("the address keeps the workspace, and others' messages stay hidden", async ({ api, site, page }) => {
  const { workspaceId, builder } = await team(api);
  const keeper = await joinFromOutside(api, await api.createWorkspace({ name: "vault" }), "keeper");
  await builder("channel_publish", { channel: "news", content: "Open" });
  await builder("record_decision", { what: "Keep cents", why: "Floats round." });
  await keeper("channel_publish", { channel: "safe", content: "Secret" });
  await keeper("send_message", { to: OWNER.username, content: "Secret too" });
  await open(page, `${site}/messages`);
  await expect(rows(page)).toHaveCount(3);
  await page.getByLabel("Workspace", { exact: true }).selectOption("shop");
  await show(page, "Channels");
  await expect(page).toHaveURL(`${site}/messages?view=channels&workspace=${workspaceId}`);
  await page.reload();
  await hydration(page);
  await expect(rows(page)).toHaveText([/#news/]);

  await joinAs(page, api, "VIEWER", [workspaceId]);
  const shown = {
    "channel=2": "no such channel",
    "inbox=2-person:1": "no such inbox",
    "message=2": "no such message",
    "view=graph": "will be drawn here",
    "view=decisions": "Keep cents",
    "message=1": /builder → #news.*builder → #news/s,
  };
  for (const [query, text] of Object.entries(shown)) {
    await open(page, `${site}/messages?${query}`);
    await expect(page.getByRole("main")).toContainText(text);
    await expect(page.getByRole("main")).not.toContainText(/Secret|safe|keeper/);
    await expect(page.getByRole("button", { name: /New message|Approve|Send/ })).toHaveCount(0);
  }
});

test("a decision is approved", async ({ api, site, page }) => {
  const { builder } = await team(api);
  await open(page, `${site}/messages?view=decisions`);
  await builder("record_decision", { what: "Keep prices in cents", why: "Floats round badly." });
  await expect(rows(page)).toHaveText([/Keep prices in cents.*Floats round badly.*Decided by builder.*Not approved/s]);
  await button(page, "Approve").click();
  await expect(rows(page)).toContainText(`Approved by ${OWNER.username}`);
  await expect(button(page, "Approve")).toHaveCount(0);
});

test("a message that was stopped at the hop limit says so", async ({ api, site, page }) => {
  const { builder, prober } = await team(api);
  const chatter = async () => {
    await builder("send_message", { to: "prober", subject: "Thanks", content: "Thank you." });
    for (let turn = 0; turn < 50; turn++)
      await (turn % 2 ? builder : prober)("send_message", { subject: "RE: Thanks", content: "No, thank you." });
  };
  await expect(chatter()).rejects.toThrow("Not delivered");
  await open(page, `${site}/messages`);
  await expect(rows(page).filter({ hasText: "Stopped at the hop limit" })).toHaveCount(1);
  await rows(page).first().click();
  await expect(dialog(page).getByText("Stopped at the hop limit")).toBeInViewport();
  await expectGoodLooks(page, "stopped message");
});

test("an inbox says why its agent cannot answer", async ({ muster, page }) => {
  const token = await muster.init();
  await muster.start("serve");
  const api = new Api(muster, token);
  const workspaceId = await api.createWorkspace({ name: "shop" });
  await page.request.post(`${muster.url}/login`, { form: OWNER });
  await open(page, `${muster.url}/messages?view=inboxes`);
  await api.change(`sendMessage(input: { workspaceId: ${workspaceId}, to: "@Coder", content: "Are you there?" })`);
  await expect(rows(page).getByRole("status")).toContainText(/model/);
});

test("markup in messages and names stays text", async ({ api, site, page }) => {
  const { workspaceId, builder } = await team(api);
  const odd = await joinFromOutside(api, workspaceId, MARKUP);
  const content = `${MARKUP} ![a picture](${site}/picture.png)`;
  await odd("send_message", { to: "builder", subject: MARKUP, content, metadata: { [MARKUP]: MARKUP } });
  await builder("send_message", { to: `@${MARKUP}`, content });
  await odd("record_decision", { what: MARKUP, why: content });
  for (const query of ["view=recent", "view=threads", "view=inboxes", "view=decisions", "message=1", "view=graph"]) {
    await open(page, `${site}/messages?${query}`);
    await expect(query === "message=1" ? dialog(page) : page.getByRole("main")).toContainText(MARKUP);
    await expect(page.locator("img")).toHaveCount(0);
  }
  await expect(page.locator(".talk title")).toHaveText(["builder", MARKUP]);
});
