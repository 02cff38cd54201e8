// An ACP agent, built on the official SDK, that plays the scenes in its SCRIPT variable.
// It ends with an error if anything that it is sent is not valid against the SDK's schema.

import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { Readable, Writable } from "node:stream";

import * as acp from "@agentclientprotocol/sdk";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

import { checkFrame } from "./acp-frames.js";

/**
 * @typedef {object} Step
 * @property {string} [say] In it, `$PROCESS`, `$PROMPT` and `$LAST` stand for this process, its prompt and its last result.
 * @property {string} [run] A shell command, as a tool of its own.
 * @property {acp.ToolKind} [ask] The kind of tool that it asks permission for first.
 * @property {string} [call] One of Muster's tools, or `*` to list them.
 * @property {Record<string, unknown>} [with] The call's arguments.
 * @property {number} [cost] Of the session so far.
 * @property {string} [request] A method of the client's.
 * @property {string} [print] A line that is no message.
 * @property {{ code: number, message: string, data?: unknown }} [fail]
 * @property {number} [exit]
 * @property {"cancel" | "ever"} [wait]
 */

/** @type {(text: string) => { when: string, steps: Step[] }[]} */
const parse = JSON.parse;
const scenes = parse(process.env.SCRIPT ?? "[]");
const sessionId = randomUUID().slice(0, 8);
const muster = new Client({ name: "scripted", version: "1" });
let [cwd, last, tools, asks] = ["", "", 0, false];
let turn = new AbortController();

/**
 * @param {acp.AgentContext} client
 * @param {acp.SessionUpdate} update
 */
function tell(client, update) {
  return client.notify("session/update", { sessionId, update });
}

/**
 * @param {acp.AgentContext} client
 * @param {string} command
 * @param {acp.ToolKind} [kind]
 */
async function run(client, command, kind) {
  const toolCall = { toolCallId: `tool-${++tools}`, title: command, kind: kind ?? "execute", rawInput: { command } };
  await tell(client, { sessionUpdate: "tool_call", ...toolCall });
  let allowed = true;
  if (kind && asks) {
    /** @type {acp.PermissionOptionKind[]} */
    const kinds = ["allow_always", "reject_once", "allow_once"];
    const options = kinds.map((kind, index) => ({ optionId: `option-${index}`, name: kind, kind }));
    /** @type {acp.RequestPermissionRequest} */
    const asked = { sessionId, toolCall: { toolCallId: toolCall.toolCallId }, options };
    const { outcome } = await client.request("session/request_permission", asked);
    allowed = outcome.outcome === "selected" && outcome.optionId === "option-2";
  }
  const ran = allowed ? spawnSync("sh", ["-c", `exec 2>&1; ${command}`], { cwd, encoding: "utf8" }) : undefined;
  last = ran?.stdout ?? "Not run.";
  await tell(client, {
    sessionUpdate: "tool_call_update",
    toolCallId: toolCall.toolCallId,
    status: ran?.status === 0 ? "completed" : "failed",
    content: [{ type: "content", content: { type: "text", text: last } }],
  });
}

/**
 * @param {acp.AgentContext} client
 * @param {Step} step
 * @param {string} prompt
 */
async function play(client, step, prompt) {
  if (step.say) {
    const text = step.say
      .replace("$PROCESS", sessionId)
      .replace("$LAST", () => last)
      .replace("$PROMPT", () => prompt);
    await tell(client, { sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
  } else if (step.run) {
    await run(client, step.run, step.ask);
  } else if (step.call === "*") {
    last = (await muster.listTools()).tools.map((tool) => tool.name).join(" ");
  } else if (step.call) {
    last = JSON.stringify((await muster.callTool({ name: step.call, arguments: step.with })).content);
  } else if (step.cost) {
    await tell(client, {
      sessionUpdate: "usage_update",
      used: 1,
      size: 9,
      cost: { amount: step.cost, currency: "USD" },
    });
  } else if (step.request) {
    last = await client.request(step.request, { sessionId, path: "/" }).then(() => "Answered.", String);
  } else if (step.print) {
    process.stdout.write(`${step.print}\n`);
  } else if (step.fail) {
    throw new acp.RequestError(step.fail.code, step.fail.message, step.fail.data);
  } else if (step.exit) {
    console.error("The scripted agent gives up.");
    process.exit(step.exit);
  } else {
    await new Promise((resolve) => {
      if (step.wait === "cancel") turn.signal.addEventListener("abort", resolve);
    });
  }
}

const input = /** @type {ReadableStream<Uint8Array>} */ (Readable.toWeb(process.stdin));
const { readable, writable } = acp.ndJsonStream(Writable.toWeb(process.stdout), input);

acp
  .agent({ name: "scripted" })
  .onRequest("initialize", () => ({ protocolVersion: acp.PROTOCOL_VERSION }))
  .onRequest("session/new", async ({ params }) => {
    if (!process.env.SCRIPT) throw acp.RequestError.authRequired();
    cwd = params.cwd;
    for (const server of params.mcpServers) {
      if ("command" in server)
        await muster.connect(new StdioClientTransport({ command: server.command, args: server.args }));
    }
    const availableModes = ["auto", "default"].map((id) => ({ id, name: id }));
    return { sessionId, modes: { currentModeId: "auto", availableModes } };
  })
  .onRequest("session/set_mode", ({ params }) => {
    asks = params.modeId === "default";
    return {};
  })
  .onRequest("session/prompt", async ({ params, client }) => {
    const prompt = params.prompt.map((block) => (block.type === "text" ? block.text : "")).join("");
    turn = new AbortController();
    for (const step of scenes.find((scene) => prompt.includes(scene.when))?.steps ?? []) {
      await play(client, step, prompt);
      if (turn.signal.aborted) return { stopReason: "cancelled" };
    }
    return { stopReason: "end_turn" };
  })
  .onNotification("session/cancel", () => {
    turn.abort();
  })
  .connect({ writable, readable: readable.pipeThrough(new TransformStream({ transform: checkFrame })) });
