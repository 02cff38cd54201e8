// An outside agent, which calls in through the official MCP client.

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

import type { Api } from "./api.ts";

/** Calls a tool, and gives the text of its result. A failure is thrown. */
export type Outsider = (tool: string, input?: Record<string, unknown>) => Promise<string>;

export async function connect(url: string, headers: Record<string, string>): Promise<Outsider> {
  const client = new Client({ name: "outsider", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  return async (name, input = {}) => textOf(await client.callTool({ name, arguments: input }));
}

/** What a tool says. A failure is thrown. */
export function textOf({ content, isError }: Record<string, unknown>): string {
  const text = (content as { text: string }[]).map((part) => part.text).join("\n");
  if (isError) throw new Error(text);
  return text;
}

export async function createAgentToken(api: Api, workspaceId: string, name: string): Promise<string> {
  const query =
    "mutation ($workspaceId: ID!, $name: String!) { createAgentToken(workspaceId: $workspaceId, name: $name) { token } }";
  return (await api.ask<{ token: string }>(query, { workspaceId, name })).token;
}

/** With a token of its own. */
export async function joinFromOutside(api: Api, workspaceId: string, name: string, role = "coder"): Promise<Outsider> {
  const token = await createAgentToken(api, workspaceId, name);
  const outsider = await connect(`${api.origin}/mcp`, { authorization: `Bearer ${token}` });
  await outsider("agent_register", { name, role });
  return outsider;
}
