// A host that shows one repository only to those who have its token, and says as GitHub would that it is protected.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

import type { Repository } from "./repository.ts";

export const TOKEN = "the-token-of-the-shop";

const GIT_PATH = "/acme/shop.git";

export class PrivateHost {
  /** Without one, the repository is public. */
  token?: string = TOKEN;
  readonly #server = createServer((request, response) => void this.#answer(request, response));
  readonly #repository: Repository;

  constructor(repository: Repository) {
    this.#repository = repository;
  }

  get url(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  get repoUrl(): string {
    return this.url + GIT_PATH;
  }

  async start(): Promise<void> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
  }

  stop(): void {
    this.#server.close().closeAllConnections();
  }

  async #answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const input = await buffer(request);
    if (!this.#admits(request.headers.authorization)) {
      response.writeHead(401).end();
    } else if (request.url?.startsWith(GIT_PATH)) {
      const greets = request.method === "GET";
      const words = ["upload-pack", "--stateless-rpc", ...(greets ? ["--advertise-refs"] : []), "."];
      const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_PROTOCOL: "version=2" };
      response.setHeader("content-type", `application/x-git-upload-pack-${greets ? "advertisement" : "result"}`);
      response.end(execFileSync("git", words, { cwd: this.#repository.folder, env, input }));
    } else {
      response.setHeader("content-type", "application/json").end(JSON.stringify([{ type: "pull_request" }]));
    }
  }

  #admits(authorization = ""): boolean {
    const { token } = this;
    return !token || [`Bearer ${token}`, `Basic ${btoa(`x-access-token:${token}`)}`].includes(authorization);
  }
}
