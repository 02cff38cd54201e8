// Has TypeScript check each payload against its published type, and lists those at fault.

import path from "node:path";

import ts from "typescript";

import { exchange } from "./exchange.js";

/** Never written: it only has to be beside what it imports. */
const FILE = path.join(import.meta.dirname, "payloads.ts");
const OPTIONS = {
  strict: true,
  skipLibCheck: true,
  module: ts.ModuleKind.NodeNext,
  lib: ["lib.es2024.d.ts"],
  types: [],
};

await exchange((/** @type {[platform: string, kind: string, payload: unknown][]} */ payloads) => {
  const lines = payloads.map(
    ([platform, kind, payload]) => `(${JSON.stringify(payload)}) satisfies Wire<Published["${platform}"]["${kind}"]>;`,
  );
  const text = [...lines, `import type { Published, Wire } from "./published.js";`].join("\n");
  const host = ts.createCompilerHost(OPTIONS);
  host.readFile = (name) => (name === FILE ? text : ts.sys.readFile(name));
  const program = ts.createProgram([FILE], OPTIONS, host);
  const source = program.getSourceFile(FILE);

  const faults = ts.getPreEmitDiagnostics(program, source).map(({ start = 0, messageText }) => {
    const line = source?.getLineAndCharacterOfPosition(start).line ?? 0;
    const fault = ts.flattenDiagnosticMessageText(messageText, "\n");
    return /** @type {const} */ ([line, { payload: payloads[line], fault }]);
  });
  return [...new Map(faults).values()];
});
