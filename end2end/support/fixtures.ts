// Each test gets its own folder, model and server.

import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";

import { test as base, expect, type TestInfo } from "@playwright/test";

import { Api } from "./api.ts";
import { Model } from "./model.ts";
import { Muster, OWNER } from "./muster.ts";
import { Repository } from "./repository.ts";
import { Telegram } from "./telegram.ts";

export { expect };

interface Fixtures {
  folder: string;
  shop: Repository;
  model: Model;
  telegram: Telegram;
  /** Not yet started. */
  muster: Muster;
  /** Of a running server that has an owner and a model. */
  api: Api;
  /** That server's address, for a browser in which the owner is signed in. */
  site: string;
  /** The browser logs a refused request as an error. A test that causes one adds it here. */
  expectedErrors: RegExp[];
}

export const test = base.extend<Fixtures>({
  folder: async ({}, use) => {
    const folder = await mkdtemp(path.join(tmpdir(), "muster-end2end-"));
    await use(folder);
    await rm(folder, { recursive: true });
  },

  shop: async ({ folder }, use) => {
    await use(Repository.shop(path.join(folder, "shop")));
  },

  model: async ({}, use, testInfo) => {
    const model = new Model();
    await model.mock.start();
    await use(model);
    await attachOnFailure(testInfo, "model requests", model.journal.join("\n"));
    await model.mock.stop();
  },

  telegram: async ({}, use) => {
    const telegram = new Telegram();
    await telegram.start();
    await use(telegram);
    await telegram.stop();
  },

  muster: async ({ folder }, use, testInfo) => {
    const muster = new Muster(await mkdtemp(path.join(folder, "home-")));
    await use(muster);
    await muster.stop();
    expect.soft(muster.log, "the server's log").not.toContain("panicked");
    await attachOnFailure(testInfo, "server log", muster.log);
  },

  api: async ({ model, muster }, use) => {
    const token = await muster.init();
    await muster.start("serve", model.variables("anthropic"));
    await use(new Api(muster, token));
  },

  site: async ({ api, context }, use) => {
    await context.request.post(`${api.origin}/login`, { form: OWNER, maxRedirects: 0 });
    await use(api.origin);
  },

  expectedErrors: async ({}, use) => {
    await use([]);
  },

  // It needs the server so that it is judged while that still runs, and so that a failure comes with the log.
  // eslint-disable-next-line @typescript-eslint/no-unused-vars
  context: async ({ context, expectedErrors, muster }, use) => {
    const errors: string[] = [];
    context.on("weberror", (thrown) => errors.push(thrown.error().stack ?? thrown.error().message));
    context.on("console", (message) => {
      if (message.type() === "error") errors.push(`${message.text()} (${message.location().url})`);
    });
    await use(context);
    const unexpected = errors.filter((error) => !expectedErrors.some((pattern) => pattern.test(error)));
    expect(unexpected, "errors in the browser").toEqual([]);
  },
});

async function attachOnFailure(testInfo: TestInfo, name: string, body: string): Promise<void> {
  if (testInfo.status === testInfo.expectedStatus) return;
  const file = testInfo.outputPath(`${name.replace(" ", "-")}.txt`);
  await writeFile(file, body);
  await testInfo.attach(name, { path: file });
}
