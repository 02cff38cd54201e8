// A small app on Slack's own libraries. It prints its address once it listens.

import { App, HTTPReceiver, LogLevel } from "@slack/bolt";

const { SLACK_API_URL, SLACK_BOT_TOKEN, SLACK_APP_TOKEN, SLACK_SIGNING_SECRET = "unused in Socket Mode" } = process.env;
if (!SLACK_API_URL) throw new Error("Without SLACK_API_URL this would call the real Slack.");

const logLevel = LogLevel.ERROR;
const receiver = new HTTPReceiver({ signingSecret: SLACK_SIGNING_SECRET, endpoints: "/webhooks/slack", logLevel });
const app = new App({
  token: SLACK_BOT_TOKEN,
  clientOptions: { slackApiUrl: `${SLACK_API_URL}/` },
  logLevel,
  ...(SLACK_APP_TOKEN ? { socketMode: true, appToken: SLACK_APP_TOKEN } : { receiver }),
});

app.message(async ({ message, client }) => {
  if (message.subtype) return;
  const { channel, thread_ts } = message;
  await client.reactions.add({ channel, timestamp: message.ts, name: "eyes" });
  const { user } = await client.users.info({ user: message.user });
  const text = `${user?.real_name ?? ""} said ${message.text ?? ""}`;
  await client.chat.postMessage({
    channel,
    thread_ts,
    text: "A card",
    blocks: [
      { type: "rich_text", elements: [{ type: "rich_text_section", elements: [{ type: "text", text }] }] },
      {
        type: "actions",
        elements: [{ type: "button", action_id: "first", value: "yes", text: { type: "plain_text", text: "Approve" } }],
      },
    ],
  });
});

app.action({ type: "block_actions", action_id: "first" }, async ({ ack, action, body, client }) => {
  await ack();
  if (action.type !== "button" || !body.channel || !body.message) return;
  await client.chat.update({ channel: body.channel.id, ts: body.message.ts, text: `Pressed ${action.value ?? ""}` });
});

app.command("/muster", async ({ ack, command, client }) => {
  await ack();
  await client.filesUploadV2({ channel_id: command.channel_id, filename: "command.txt", content: command.text });
});

if (SLACK_APP_TOKEN) {
  await app.start();
  console.log("a socket");
} else {
  const address = (await receiver.start({ host: "127.0.0.1", port: 0 })).address();
  console.log(`http://127.0.0.1:${typeof address === "object" && address ? address.port : ""}`);
}
