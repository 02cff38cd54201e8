// The official MCP client of each era of the protocol, over each transport.

import { Client as NewClient, StreamableHTTPClientTransport as NewHttp } from "@modelcontextprotocol/client";
import { StdioClientTransport as NewStdio } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OldHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ResourceUpdatedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";

import { BINARY } from "./muster.ts";
import { textOf } from "./outsider.ts";

export const ERAS = ["2025-11-25", "2026-07-28"] as const;
export const TRANSPORTS = ["HTTP", "stdio"] as const;

const INFO = { name: "end2end", version: "1" };

export interface Connection {
  client: OldClient | NewClient;
  /** The URIs of the change notices so far. */
  notices: string[];
  subscribe: (uri: string) => Promise<unknown>;
}

export async function connect(
  era: (typeof ERAS)[number],
  transport: (typeof TRANSPORTS)[number],
  origin: string,
  token: string,
): Promise<Connection> {
  const http = [new URL("/mcp", origin), { requestInit: { headers: { authorization: `Bearer ${token}` } } }] as const;
  const stdio = { command: BINARY, args: ["mcp"], env: { MUSTER_URL: origin, MUSTER_TOKEN: token } };
  const notices: string[] = [];
  const note = ({ params }: { params: { uri: string } }) => void notices.push(params.uri);
  if (era === "2025-11-25") {
    const client = new OldClient(INFO);
    client.setNotificationHandler(ResourceUpdatedNotificationSchema, note);
    await client.connect(transport === "HTTP" ? new OldHttp(...http) : new OldStdio(stdio));
    return { client, notices, subscribe: (uri) => client.subscribeResource({ uri }) };
  }
  const client = new NewClient(INFO, { versionNegotiation: { mode: { pin: era } } });
  client.setNotificationHandler("notifications/resources/updated", note);
  await client.connect(transport === "HTTP" ? new NewHttp(...http) : new NewStdio(stdio));
  return { client, notices, subscribe: (uri) => client.listen({ resourceSubscriptions: [uri] }) };
}

/** One of the agents that share a connection. */
export class Teammate {
  readonly #connection: Connection;
  #handle?: string;

  private constructor(connection: Connection) {
    this.#connection = connection;
  }

  static async register(connection: Connection, name: string, role: string): Promise<Teammate> {
    const teammate = new Teammate(connection);
    teammate.#handle = /Your handle: (\w+)/.exec(await teammate.call("agent_register", { name, role }))?.[1];
    return teammate;
  }

  /** Returns what the tool says, and throws if that is a failure. */
  async call(name: string, input: object = {}): Promise<string> {
    return textOf(await this.#connection.client.callTool({ name, arguments: { ...input, handle: this.#handle } }));
  }

  /** Waits for a message with this text. */
  async hears(text: string): Promise<string> {
    for (;;) {
      const unread = await this.call("get_messages", { wait: 50 });
      const ids = [...unread.matchAll(/^Message (\d+)/gm)].map((found) => Number(found[1]));
      if (ids.length === 0) throw new Error(`No message said "${text}".`);
      await this.call("mark_read", { ids });
      if (unread.includes(text)) return unread;
    }
  }
}
