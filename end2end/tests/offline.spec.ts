// A board that has lost its server says so, and catches up by itself.

import { button, open, region } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";
import { addShop, addTasks, names } from "../support/rows.ts";

test("a board catches up after the server restarts", async ({
  api,
  model,
  muster,
  shop,
  site,
  page,
  expectedErrors,
}) => {
  expectedErrors.push(
    /net::ERR_(CONNECTION_REFUSED|CONNECTION_RESET|EMPTY_RESPONSE)/,
    /WebSocket (connection to .* failed|is already in CLOSING or CLOSED state)/,
  );
  const tasks = await addTasks({ api, model, shop }, 3);
  await open(page, `${site}/w/shop`);
  let reloads = 0;
  page.on("load", () => reloads++);

  await muster.stop();
  await expect(page.getByText("Offline")).toBeVisible();
  // The changes are made on another port, where the page cannot hear of them.
  await muster.start("serve");
  for (const task of tasks) await api.cancelTask(task);
  await muster.stop();
  await expect(region(page, "Pending").getByRole("article")).toHaveCount(3);

  await muster.start("serve", { MUSTER_LISTEN: new URL(site).host });
  await expect(region(page, "Cancelled").getByRole("article")).toHaveCount(3);
  await expect(page.getByText("Offline")).toBeHidden();
  await expect(page.getByRole("alert")).toHaveCount(0);
  expect(reloads).toBe(0);
});

test("a board whose socket is silent for a minute says so, and catches up", async ({
  api,
  model,
  shop,
  site,
  page,
}) => {
  const coder = Promise.withResolvers<undefined>();
  const calls: [string, object][] = [["read_file", { path: "greeting.txt" }]];
  model.script({ agent: "coder", told: "Row", calls, says: "It is curt.", after: coder.promise });
  const workspaceId = await addShop({ api, model, shop });
  for (const title of names("Row", 3)) await api.createTask({ workspaceId, title, role: "coder" });
  const count = async (status: string) =>
    (await api.ask<{ totalCount: number }>(`{ tasks(status: ${status}) { totalCount } }`)).totalCount;
  await expect.poll(() => count("IN_PROGRESS")).toBe(3);

  // No socket is ever closed, and the server's messages are lost on the way.
  let silent = false;
  await page.routeWebSocket(/graphql/, (socket) => {
    socket.connectToServer().onMessage((message) => {
      if (!silent) socket.send(message);
    });
  });
  await page.clock.install();
  const connected = page.waitForResponse(`${site}/graphql`);
  await open(page, `${site}/w/shop`);
  await connected;
  let reloads = 0;
  page.on("load", () => reloads++);

  silent = true;
  await page.clock.runFor(30_000);
  await expect(page.getByText("Offline")).toBeVisible();
  coder.resolve(undefined);
  await expect.poll(() => count("COMPLETED")).toBe(3);
  await page.clock.runFor(30_000);
  await expect(page.getByText("Offline")).toBeVisible();
  await expect(region(page, "In progress").getByRole("article")).toHaveCount(3);

  silent = false;
  const offlineAfterAWhile = async () => {
    await page.clock.fastForward(5000);
    return page.getByText("Offline").isVisible();
  };
  await expect.poll(offlineAfterAWhile, { intervals: [500] }).toBe(false);
  await expect(region(page, "Completed").getByRole("article")).toHaveCount(3);
  expect(reloads).toBe(0);
});

test("a task whose answer was lost is created once, however often it is sent", async ({
  api,
  model,
  shop,
  site,
  page,
  expectedErrors,
}) => {
  expectedErrors.push(/net::ERR_CONNECTION_RESET/);
  await addShop({ api, model, shop });
  await open(page, `${site}/w/shop`);
  const create = async () => {
    await button(page, "New task").click();
    await page.getByLabel("Title").fill("Sweep the floor");
    await page.getByLabel("Assign to").selectOption({ label: "Nobody yet" });
    await button(page, "Create task").click();
  };
  const count = () => api.ask("{ tasks { totalCount } }");
  let lost = false;
  await page.route("**/graphql", async (route) => {
    if (lost || !route.request().postData()?.includes("createTask")) return route.fallback();
    lost = true;
    await route.fetch();
    await route.abort("connectionreset");
  });

  await create();
  await expect(page.getByRole("dialog").getByRole("alert")).toBeVisible();
  await button(page, "Create task").click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  expect(await count()).toEqual({ totalCount: 1 });

  await create();
  await expect(page.getByRole("dialog")).toHaveCount(0);
  expect(await count()).toEqual({ totalCount: 2 });
});
