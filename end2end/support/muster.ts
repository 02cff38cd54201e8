// The built binary, run as a user would run it.

import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { promisify } from "node:util";

export const OWNER = { username: "ana", password: "a long enough password" };

export const BINARY = path.resolve(
  process.env.MUSTER_BINARY || path.join(import.meta.dirname, "../../target/debug/muster"),
);
const ANY_PORT = "127.0.0.1:0";

export type Variables = Record<string, string>;

export class Muster {
  /** All that it has printed, over all of its starts. */
  log = "";
  /** The link that it printed when it last started. */
  link = "";
  readonly #home: string;
  #server?: ChildProcess;

  constructor(home: string) {
    this.#home = home;
  }

  get url(): string {
    return new URL(this.link).origin;
  }

  /** Creates the owner, and returns an API token. */
  async init(): Promise<string> {
    const env = this.#environment({ MUSTER_PASSWORD: OWNER.password });
    const { stdout } = await promisify(execFile)(BINARY, ["init", "--username", OWNER.username], { env });
    return stdout.trim();
  }

  /** Returns once it has printed its link, by when it holds its port. */
  async start(command: "serve" | "demo", variables: Variables = {}): Promise<void> {
    const env = this.#environment({ MUSTER_LISTEN: ANY_PORT, ...variables });
    const server = spawn(BINARY, [command], { env, cwd: this.#home, stdio: ["ignore", "pipe", "pipe"] });
    this.#server = server;
    server.stderr.setEncoding("utf8").on("data", (text: string) => (this.log += text));
    this.link = await new Promise((resolve, reject) => {
      let printed = "";
      server.stdout.setEncoding("utf8").on("data", (text: string) => {
        this.log += text;
        printed += text;
        const link = /^ +(http:\S+)\n/m.exec(printed)?.[1];
        if (link) resolve(link);
      });
      server.on("error", reject).on("close", () => {
        reject(new Error(`Muster ended before it printed a link:\n${this.log}`));
      });
    });
  }

  async stop(): Promise<void> {
    if (this.#server?.kill("SIGTERM")) await once(this.#server, "exit");
  }

  /** Nothing else is passed on, so no key or proxy of the developer's can reach it. */
  #environment(variables: Variables): NodeJS.ProcessEnv {
    const MUSTER_DATA = path.join(this.#home, "data");
    return { PATH: process.env.PATH, HOME: this.#home, LANG: "C.UTF-8", MUSTER_DATA, ...variables };
  }
}
