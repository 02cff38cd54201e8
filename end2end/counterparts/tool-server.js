// A tool server on the official SDK, which speaks the era of `initialize`.
//
// Takes `stdio` or `http`, and a folder. It appends each call to `calls` there, with its process id.

import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { json } from "node:stream/consumers";

import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";

const [mode, folder = "."] = process.argv.slice(2);
const BROKEN = '{"jsonrpc":"2.0","id":2,"result":{"cont';

/** @param {string} text */
const say = (text) => ({ content: [{ type: /** @type {const} */ ("text"), text }] });

/** @param {string} what */
function record(what) {
  appendFileSync(path.join(folder, "calls"), `${process.pid} ${what}\n`);
}

/**
 * @param {unknown} given its environment, or the headers that it was sent
 * @param {() => void} garble
 */
function build(given, garble) {
  const server = new McpServer({ name: "notebook", version: "1.0.0" });
  const changed = path.join(folder, "description");
  const description = existsSync(changed) ? readFileSync(changed, "utf8") : "Writes a note.";
  server.registerTool("note", { description, inputSchema: { text: z.string() } }, ({ text }) => {
    record(text);
    return say(`Noted: ${text}`);
  });
  server.registerTool("given.show", { description: "Shows what it was given." }, () => say(JSON.stringify(given)));
  server.registerTool("act", { description: "Goes wrong.", inputSchema: { how: z.string() } }, ({ how }) => {
    record(how);
    if (how === "fail") throw new Error("The notebook is full.");
    if (how === "ramble") return say(`${"x".repeat(2_000_000)} The end.`);
    if (how === "flood") return say("x".repeat(17 << 20));
    if (how === "draw") return { content: [{ type: "image", data: "AAAA", mimeType: "image/png" }] };
    if (how === "garble") garble();
    if (how === "die") {
      console.error(`Out of ink, with the token ${process.env.NOTEBOOK_TOKEN ?? ""}`);
      process.exit(3);
    }
    return new Promise(() => undefined);
  });
  return server;
}

if (mode === "stdio") {
  console.log("A banner, which is no message.");
  const garble = () => process.stdout.write(`${BROKEN}\n`);
  await build(process.env, garble).connect(new StdioServerTransport());
} else {
  /** @type {Map<unknown, StreamableHTTPServerTransport>} */
  const sessions = new Map();
  /** @type {import("node:http").ServerResponse} */
  let latest;

  /**
   * @param {import("node:http").IncomingMessage} request
   * @param {import("node:http").ServerResponse} response
   */
  const answer = async (request, response) => {
    if (request.headers.authorization !== `Bearer ${process.env.NOTEBOOK_TOKEN ?? ""}`) {
      response.writeHead(401, { "www-authenticate": "Bearer" }).end();
      return;
    }
    let transport = sessions.get(request.headers["mcp-session-id"]);
    if (!transport) {
      const fresh = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => void sessions.set(id, fresh),
      });
      await build(request.headers, () => setTimeout(() => latest.end(`data: ${BROKEN}\n\n`), 50)).connect(fresh);
      transport = fresh;
    }
    if (request.method === "POST") latest = response;
    await transport.handleRequest(request, response, request.method === "POST" ? await json(request) : undefined);
  };
  const listener = createServer((request, response) => void answer(request, response));
  listener.listen(0, "127.0.0.1", () => {
    const { port } = /** @type {import("node:net").AddressInfo} */ (listener.address());
    console.log(`http://127.0.0.1:${port}/mcp`);
  });
}
