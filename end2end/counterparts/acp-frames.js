// Holds each frame from the client against the schema that the official ACP SDK ships.

import { createRequire } from "node:module";

import { Ajv2020 } from "ajv/dist/2020.js";

/** @type {(name: string) => object} */
const load = createRequire(import.meta.url);
const ajv = new Ajv2020({ strict: false, validateFormats: false, validateSchema: false, code: { optimize: false } });
ajv.addSchema(load("@agentclientprotocol/sdk/schema/v1/schema.json"), "acp");

// The schema as a whole lets any parameters pass as an extension's, so each is held against its own definition.
const PARAMETERS = new Map([
  ["initialize", "InitializeRequest"],
  ["session/new", "NewSessionRequest"],
  ["session/set_mode", "SetSessionModeRequest"],
  ["session/prompt", "PromptRequest"],
  ["session/cancel", "CancelNotification"],
]);

/**
 * @param {import("@agentclientprotocol/sdk").AnyMessage} frame
 * @param {TransformStreamDefaultController<import("@agentclientprotocol/sdk").AnyMessage>} next
 */
export function checkFrame(frame, next) {
  const [definition, body] =
    "method" in frame
      ? [PARAMETERS.get(frame.method), frame.params]
      : "error" in frame
        ? ["Error", frame.error]
        : ["RequestPermissionResponse", frame.result];
  if (!definition || !ajv.validate(`acp#/$defs/${definition}`, body)) {
    console.error(`Not valid ACP: ${JSON.stringify(frame).slice(0, 500)} ${ajv.errorsText()}`);
    process.exit(70);
  }
  next.enqueue(frame);
}
