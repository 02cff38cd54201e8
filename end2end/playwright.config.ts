import { existsSync } from "node:fs";
import path from "node:path";

import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "tests",
  fullyParallel: true,
  forbidOnly: true,
  workers: 2,
  retries: 0,
  reporter: "list",
  // These only end a test that has failed, so they leave room for a debug build on a busy machine.
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: {
    actionTimeout: 30_000,
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: chromium(),
      args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    },
  },
});

function chromium(): string {
  const name = process.env.CHROMIUM || "chromium";
  const folders = name.includes("/") ? ["."] : (process.env.PATH ?? "").split(path.delimiter);
  const found = folders.map((folder) => path.resolve(folder, name)).find((file) => existsSync(file));
  if (!found) throw new Error(`${name} was not found. Install Chromium, or set CHROMIUM to its path.`);
  return found;
}
