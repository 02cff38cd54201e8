// The API, judged by the reference implementations of its two protocols.

import { once } from "node:events";

import { auditServer } from "graphql-http";
import { type Client, createClient } from "graphql-ws";
import WebSocket from "ws";

import { Api } from "../support/api.ts";
import { test as base, expect } from "../support/fixtures.ts";

interface Events {
  events: { cursor: string; summary: string };
}

const EVENTS = "subscription ($after: String) { events(after: $after) { cursor summary } }";

const test = base.extend<{ token: string; address: string; connect: (token: string) => Client }>({
  token: async ({ muster }, use) => {
    const token = await muster.init();
    await muster.start("serve");
    await use(token);
  },
  api: async ({ muster, token }, use) => {
    await use(new Api(muster, token));
  },
  address: async ({ api }, use) => {
    await use(`${api.origin.replace("http", "ws")}/graphql`);
  },
  connect: async ({ address: url }, use) => {
    const clients: Client[] = [];
    await use((token) => {
      const client = createClient({ url, webSocketImpl: WebSocket, connectionParams: { token }, retryAttempts: 0 });
      clients.push(client);
      return client;
    });
    await Promise.allSettled(clients.map(async (client) => client.dispose()));
  },
});

test("graphql-http's audit finds nothing", async ({ api, token }) => {
  const fetchFn: typeof fetch = (url, request) => {
    const headers = new Headers(request?.headers);
    headers.set("authorization", `Bearer ${token}`);
    return fetch(url, { ...request, headers });
  };

  const results = await auditServer({ url: `${api.origin}/graphql`, fetchFn });

  expect(results.length).toBeGreaterThan(50);
  expect(results.flatMap((audit) => (audit.status === "ok" ? [] : `${audit.name}: ${audit.reason}`))).toEqual([]);
});

test("graphql-ws's client runs queries and mutations, and hears of errors", async ({ connect, token }) => {
  const client = connect(token);
  const all = async (query: string) => {
    const results = [];
    for await (const result of client.iterate({ query })) results.push(result);
    return results;
  };

  expect(await all("{ viewer { username } }")).toEqual([{ data: { viewer: { username: "ana" } } }]);
  expect(await all('mutation { createWorkspace(input: { name: "Shop" }) { slug } }')).toEqual([
    { data: { createWorkspace: { slug: "shop" } } },
  ]);
  expect(await all("{ nothing }")).toMatchObject([{ errors: [{ extensions: { code: "INVALID" } }] }]);
});

test("graphql-ws's client resumes from a cursor, and then hears live", async ({ api, connect, token }) => {
  const follow = (after: string) => connect(token).iterate<Events>({ query: EVENTS, variables: { after } });
  await api.createWorkspace({ name: "one" });
  let cursor = "0";
  for await (const { data } of follow(cursor)) {
    cursor = String(data?.events.cursor);
    // eslint-disable-next-line playwright/no-conditional-in-test -- The stream has no end of its own.
    if (data?.events.summary === "created the workspace one") break;
  }
  await api.createWorkspace({ name: "two" });

  const events = follow(cursor);

  expect(await events.next()).toMatchObject({ value: { data: { events: { summary: "created the workspace two" } } } });
  await api.createWorkspace({ name: "three" });
  expect(await events.next()).toMatchObject({
    value: { data: { events: { summary: "created the workspace three" } } },
  });
});

test("graphql-ws's client is turned away with a wrong token", async ({ connect }) => {
  await expect(connect("wrong").iterate({ query: EVENTS }).next()).rejects.toMatchObject({ code: 4403 });
});

test("a socket that breaks the protocol is closed with the protocol's code", async ({ address, token }) => {
  const greeting = { type: "connection_init", payload: { token } };
  const closeCode = async (...messages: object[]) => {
    const socket = new WebSocket(address, "graphql-transport-ws");
    await once(socket, "open");
    for (const message of messages) socket.send(JSON.stringify(message));
    return (await once(socket, "close"))[0] as number;
  };

  expect(await closeCode(greeting, { type: "gossip" })).toBe(4400);
  expect(await closeCode({ type: "subscribe", id: "1", payload: { query: EVENTS } })).toBe(4401);
  expect(await closeCode(greeting, greeting)).toBe(4429);
});
