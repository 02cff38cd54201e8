// The official conformance suite for MCP servers. It cannot send a token, so a proxy adds one.

import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";

import { test as base, expect } from "../support/fixtures.ts";
import { createAgentToken } from "../support/outsider.ts";

const MODULES = path.join(import.meta.dirname, "../node_modules");
/** The suite needs Node 22. */
const NODE =
  process.platform === "linux" ? path.join(MODULES, `node-linux-${process.arch}/bin/node`) : process.execPath;
const SUITE = path.join(MODULES, "@modelcontextprotocol/conformance/dist/index.js");
const BASELINE = ["--expected-failures", path.join(import.meta.dirname, "../counterparts/mcp-baseline.yml")];

/** The others call the suite's own fixture tools, prompts and resources, or test what Muster does not offer. */
const OF_BOTH = [
  "tools-list",
  "resources-list",
  "prompts-list",
  "dns-rebinding-protection",
  "server-sse-multiple-streams",
];
const SCENARIOS = {
  "2025-11-25": [...OF_BOTH, "server-initialize", "server-session-lifecycle", "ping"],
  "2026-07-28": [...OF_BOTH, "server-stateless", "http-header-validation", "caching", "sep-2164-resource-not-found"],
};

const test = base.extend<{ url: string }>({
  url: async ({ api }, use) => {
    const token = await createAgentToken(api, await api.createWorkspace({ name: "Shop" }), "suite");
    const proxy = createServer((asked, answer) => {
      const headers = [...asked.rawHeaders, "authorization", `Bearer ${token}`];
      const passed = request(`${api.origin}/mcp`, { method: asked.method, headers }, (answered) => {
        answer.writeHead(answered.statusCode ?? 502, answered.headers).flushHeaders();
        answered.pipe(answer);
      });
      asked.pipe(passed).on("error", () => answer.destroy());
      answer.on("close", () => passed.destroy());
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    await use(`http://127.0.0.1:${(proxy.address() as AddressInfo).port}/mcp`);
    proxy.close().closeAllConnections();
  },
});

for (const [version, scenarios] of Object.entries(SCENARIOS)) {
  test(`the scenarios of ${version} that apply all pass`, async ({ folder, url }) => {
    for (const scenario of scenarios) {
      const words = [SUITE, "server", "--url", url, "--scenario", scenario, "--spec-version", version];
      const { failure, printed } = await new Promise<{ failure: Error | null; printed: string }>((resolve) => {
        execFile(NODE, [...words, ...BASELINE], { cwd: folder, env: {} }, (failure, stdout, stderr) => {
          resolve({ failure, printed: stdout + stderr });
        });
      });
      expect.soft(failure?.name, `${scenario}:\n${printed}`).toBeUndefined();
      expect.soft(printed, scenario).toMatch(/Passed: [1-9]/);
    }
  });
}
