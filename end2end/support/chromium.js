// JavaScript, since the benchmark runs it without Playwright's test runner.

import { existsSync } from "node:fs";
import path from "node:path";

export const launchOptions = {
  executablePath: chromium(),
  args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
};

/** The whole browser builds a window for each page, which costs more than most tests do. */
function chromium() {
  const name = process.env.CHROMIUM || "chromium-headless-shell";
  const folders = name.includes("/") ? ["."] : (process.env.PATH ?? "").split(path.delimiter);
  const found = folders.map((folder) => path.resolve(folder, name)).find((file) => existsSync(file));
  if (!found) throw new Error(`${name} was not found. Install it, or set CHROMIUM to the path of any Chromium.`);
  return found;
}
