// Opens a board in a new Chromium, and prints the milliseconds until a card is visible and until the page is usable.

import { chromium } from "@playwright/test";

import { launchOptions } from "../support/chromium.js";

/** @typedef {{ url: string, cookie: string | null, storage: [string, string] | null, text: string, usable: string }} Order */

/** @type {unknown} */
const order = JSON.parse(process.argv[2] ?? "");
const { url, cookie, storage, text, usable } = /** @type {Order} */ (order);

const browser = await chromium.launch(launchOptions);
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
if (cookie) {
  const [name = "", value = ""] = cookie.split("=");
  await page.context().addCookies([{ name, value, url: new URL(url).origin }]);
}
if (storage) {
  await page.addInitScript(([key, value]) => {
    localStorage.setItem(key, value);
  }, storage);
}
await page.goto(url, { waitUntil: "commit" });
console.log(JSON.stringify(await page.evaluate(watch, { text, usable })));
await browser.close();

/**
 * Runs in the page, and looks once a frame.
 * @param {{ text: string, usable: string }} sought
 */
async function watch({ text, usable }) {
  /** @param {() => unknown} isThere */
  const until = async (isThere) => {
    do await new Promise(requestAnimationFrame);
    while (!isThere() && performance.now() < 60_000);
    if (!isThere()) throw new Error(`The board did not come. The page says: ${document.body.innerText}`);
    return performance.now();
  };
  const visible = await until(() => document.querySelector("body")?.innerText.includes(text));
  return [visible, document.querySelector(usable) ? visible : await until(() => document.querySelector(usable))];
}
