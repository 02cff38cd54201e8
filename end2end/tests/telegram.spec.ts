// The whole path without a browser, once through each model API.

import { Api } from "../support/api.ts";
import { expect, test } from "../support/fixtures.ts";
import { MENDED, PROMISE, REQUEST, scriptGreeting, TITLE } from "../support/greeting.ts";
import { CHECK_FAILS, CHECK_PASSES } from "../support/repository.ts";
import { addShop } from "../support/rows.ts";

const APIS = [
  ["anthropic", "/v1/messages"],
  ["openai", "/v1/chat/completions"],
] as const;

const TASKS = "{ tasks { nodes { status receipts { mergedCommit checks { passed output } reviews { verdict } } } } }";

for (const [provider, route] of APIS) {
  test(`a Telegram message becomes a merged commit through ${route}`, async ({ model, telegram, muster, shop }) => {
    scriptGreeting(model);
    const api = new Api(muster, await muster.init());
    await muster.start("serve", { ...model.variables(provider), ...telegram.variables });
    await addShop({ api, model, shop });

    const { code } = await api.ask<{ code: string }>("mutation { createPairingCode { code } }");
    await telegram.write(`/pair ${code}`);
    await telegram.read("Paired");
    await telegram.write(REQUEST);
    await telegram.read(PROMISE);

    const card = await telegram.read(MENDED.summary);
    expect(card?.text).toContain(TITLE);
    expect(card?.text).toContain("Checks passed.");
    expect(card?.text).toContain("greeting.txt");
    expect(card?.buttons.map(({ text }) => text)).toEqual(["Approve", "Reject"]);
    expect(shop.subjects).toEqual(["Open the shop"]);

    await telegram.press("Approve");
    const merged = await telegram.read("Merged");
    expect(merged?.text).toContain(shop.shortHash);
    expect(shop.subjects).toEqual([TITLE, "Open the shop"]);
    expect(shop.read("greeting.txt")).toBe(MENDED.greeting);
    expect(shop.git("status", "--porcelain")).toBe("");

    const failed = {
      checks: [{ passed: false, output: expect.stringContaining(CHECK_FAILS) }],
      reviews: [],
      mergedCommit: null,
    };
    const passed = {
      checks: [{ passed: true, output: expect.stringContaining(CHECK_PASSES) }],
      reviews: [{ verdict: "APPROVE" }],
      mergedCommit: shop.git("rev-parse", "main"),
    };
    expect(await api.ask(TASKS)).toEqual({ nodes: [{ status: "COMPLETED", receipts: [failed, passed] }] });
    expect(telegram.received.filter(({ buttons }) => buttons.length > 0)).toHaveLength(1);
    // Two requests for the concierge, two for each draft, and one for the reviewer.
    expect(model.journal).toEqual(Array(7).fill(expect.stringContaining(`200 ${route} `)));
  });
}
