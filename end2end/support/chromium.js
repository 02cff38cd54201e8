// JavaScript, since the benchmark runs it without Playwright's test runner.

import { existsSync } from "node:fs";
import path from "node:path";

export const launchOptions = {
  executablePath: chromium(),
  args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
};

function chromium() {
  const name = process.env.CHROMIUM || "chromium";
  const folders = name.includes("/") ? ["."] : (process.env.PATH ?? "").split(path.delimiter);
  const found = folders.map((folder) => path.resolve(folder, name)).find((file) => existsSync(file));
  if (!found) throw new Error(`${name} was not found. Install Chromium, or set CHROMIUM to its path.`);
  return found;
}
