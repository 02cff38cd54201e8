// Each view of the messages.

import { expect } from "@playwright/test";

import { button } from "../browser.ts";
import { joinFromOutside, type Outsider } from "../outsider.ts";
import { addShop, names } from "../rows.ts";
import { type DashboardPage } from "./page.ts";

export const MESSAGES: DashboardPage[] = [
  messagesView("recent", 51, (from, subject) => from("send_message", { to: "reader", subject, content: subject })),
  messagesView("unanswered", 8, (from, content) => from("send_message", { to: "reader", content, type: "request" })),
  messagesView("channels", 8, (from, name) =>
    from("channel_subscribe", { channel: name.replaceAll(" ", "-").slice(0, 60) }),
  ),
  messagesView("inboxes", 8, writeToNewcomer),
  messagesView("decisions", 8, (from, what) => from("record_decision", { what, why: what })),
  messagesView("graph", 20, writeToNewcomer),
];

type AddRow = (from: Outsider, name: string, join: (name: string) => Promise<Outsider>) => Promise<unknown>;

function messagesView(view: string, many: number, addRow: AddRow): DashboardPage {
  return {
    name: `messages (${view})`,
    heading: "Messages",
    many,
    async fill(world, count) {
      const workspaceId = await addShop(world);
      const join = (name: string) => joinFromOutside(world.api, workspaceId, name);
      const writer = await join("writer");
      await join("reader");
      for (const name of names("Row", count)) await addRow(writer, name, join);
      return `/messages?view=${view}`;
    },
    rows: (page) => page.getByRole("article"),
    async press(page) {
      await button(page, "New message").click();
      await expect(page.getByLabel("Subject")).toBeVisible();
    },
  };
}

async function writeToNewcomer(...[from, name, join]: Parameters<AddRow>): Promise<void> {
  await join(name.slice(0, 40));
  await from("send_message", { to: name.slice(0, 40), content: "Welcome." });
}
