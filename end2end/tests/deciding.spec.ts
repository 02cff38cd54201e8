// Only a signed-in person, on Muster's own pages or with a token, decides an approval.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

import { button, open, pageHeading } from "../support/browser.ts";
import { test as base, expect } from "../support/fixtures.ts";
import { addApprovals } from "../support/rows.ts";

const PENDING = [{ status: "PENDING" }];

const test = base.extend<{ decision: { query: string }; neighbour: string }>({
  /** The request that would approve the one waiting approval. */
  decision: async ({ api, model, shop }, use) => {
    const [approval] = await addApprovals({ api, model, shop }, 1);
    await use({
      query: `mutation { decideApproval(input: { id: ${String(approval?.id)}, approve: true }) { status } }`,
    });
  },

  /** Another site on the same host, so that the browser does send the login cookie with its requests. */
  neighbour: async ({}, use) => {
    const server = createServer((_, response) => response.setHeader("content-type", "text/html").end());
    await once(server.listen(0, "127.0.0.1"), "listening");
    await use(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
    server.close().closeAllConnections();
  },
});

test("a script with no token, a wrong one or an expired one cannot decide", async ({ api, decision, request }) => {
  const decide = async (headers: Record<string, string>) =>
    (await request.post(`${api.origin}/graphql`, { data: decision, headers })).status();
  expect(await decide({})).toBe(401);
  expect(await decide({ authorization: "Bearer wrong" })).toBe(401);

  const create = 'mutation ($at: DateTime) { createApiToken(name: "brief", expiresAt: $at) { token } }';
  const { token } = await api.ask<{ token: string }>(create, { at: new Date(Date.now() + 3000) });
  const headers = { authorization: `Bearer ${token}` };
  const read = () => request.post(`${api.origin}/graphql`, { data: { query: "{ viewer { id } }" }, headers });
  await expect.poll(async () => (await read()).status()).toBe(401);
  expect(await decide(headers)).toBe(401);

  expect(await api.approvals()).toMatchObject(PENDING);
  expect(await api.ask(decision.query)).toEqual({ status: "APPROVED" });
});

test("a page whose login has ended cannot decide", async ({ api, model, shop, site, page, expectedErrors }) => {
  expectedErrors.push(/status of 401 .*\/graphql\)$/);
  await addApprovals({ api, model, shop }, 1);
  // With a working socket, the page would find the login gone before the button was pressed.
  await page.routeWebSocket(/graphql/, () => undefined);
  // So would the diff, whose last request says that it was seen.
  const seen = page.waitForResponse((response) => response.request().postData()?.includes("markLooked") ?? false);
  await open(page, `${site}/approvals`);
  await page.locator(".files").scrollIntoViewIfNeeded();
  await seen;
  await page.request.post(`${site}/logout`);

  await button(page, "Approve").click();
  await expect(pageHeading(page)).toHaveText("Sign in");
  expect(await api.approvals()).toMatchObject(PENDING);
});

test("another site cannot decide for a signed-in visitor", async ({
  api,
  decision,
  site,
  neighbour,
  page,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 403 .*\/graphql\)$/, /status of 404 .*\/favicon\.ico\)$/);
  await page.goto(neighbour);
  // A plain-text form is sent as NAME=VALUE, which here makes valid JSON.
  const name = JSON.stringify({ ...decision, padding: "" }).slice(0, -2);
  await page.setContent(`
    <form method="post" enctype="text/plain" action="${site}/graphql">
      <input type="hidden" name='${name}' value='"}'><button>Send</button>
    </form>`);
  const answer = page.waitForResponse(`${site}/graphql`);
  await button(page, "Send").click();
  const refusal = await answer;
  expect(await refusal.request().headerValue("cookie")).toContain("muster_login");
  expect(refusal.status()).toBe(403);

  // An older browser names only the origin.
  const from = (origin: string) => page.request.post(`${site}/graphql`, { data: decision, headers: { origin } });
  expect((await from(neighbour)).status()).toBe(403);
  expect(await api.approvals()).toMatchObject(PENDING);
  expect(await (await from(site)).json()).toEqual({ data: { decideApproval: { status: "APPROVED" } } });
});
