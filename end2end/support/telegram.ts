// One person's private chat with the bot, on `telegram-test-api`.

import type { Server } from "node:http";
import type { AddressInfo } from "node:net";

import { expect } from "@playwright/test";
import { TelegramServer } from "telegram-test-api/lib/telegramServer.js";

import type { Variables } from "./muster.ts";

const TOKEN = "123456:the-token-of-the-mock";
const PERSON = 4242;

interface Button {
  text: string;
  callback_data: string;
}

interface BotMessage {
  chat_id: string | number;
  text: string;
  reply_markup?: { inline_keyboard: Button[][] };
}

export class Telegram {
  readonly #server = new TelegramServer({ host: "127.0.0.1", storeTimeout: 3600 });
  readonly #person = this.#server.getClient(TOKEN, { userId: PERSON, chatId: PERSON });

  async start(): Promise<void> {
    // Its constructor would take port 0 for none.
    this.#server.config.port = 0;
    await this.#server.start();
  }

  async stop(): Promise<void> {
    await this.#server.stop();
  }

  get variables(): Variables {
    const { port } = (this.#server["server"] as Server).address() as AddressInfo;
    return { TELEGRAM_BOT_TOKEN: TOKEN, TELEGRAM_API_URL: `http://127.0.0.1:${port}` };
  }

  /** What the bot has sent to the person. */
  get received(): { text: string; buttons: Button[] }[] {
    return this.#server.storage.botMessages
      .map(({ message }) => message as BotMessage)
      .filter(({ chat_id }) => Number(chat_id) === PERSON)
      .map(({ text, reply_markup }) => ({ text, buttons: reply_markup?.inline_keyboard.flat() ?? [] }));
  }

  async write(text: string): Promise<void> {
    await this.#server.addUserMessage(this.#person.makeMessage(text));
  }

  /** Presses the newest button with this label. */
  async press(label: string): Promise<void> {
    const button = this.received.flatMap(({ buttons }) => buttons).findLast(({ text }) => text === label);
    if (!button) throw new Error(`The chat has no ${label} button.`);
    await this.#server.addUserCallback(this.#person.makeCallbackQuery(button.callback_data));
  }

  /** Waits for a message that holds these words. */
  async read(words: string) {
    await expect.poll(() => this.received.map(({ text }) => text).join("\n\n"), { intervals: [100] }).toContain(words);
    return this.received.find(({ text }) => text.includes(words));
  }
}
