// `emulate` as GitHub. It holds no real git, so a bare repository stands beside it.

import { createEmulator, type Emulator } from "emulate";

import type { Variables } from "./muster.ts";

const OWNER = "acme";
export const STRANGER = "stranger";
export const REPO = `${OWNER}/shop`;

const SECRET = "the secret of the webhook";
const EVENTS = ["pull_request", "pull_request_review", "pull_request_review_comment", "check_run", "check_suite"];

interface Pull {
  number: number;
  title: string;
  body: string;
  html_url: string;
  head: { ref: string };
}

interface Delivery {
  event: string;
  action: string;
  status_code: number;
}

export class GitHub {
  readonly #emulator: Emulator;
  #hook = 0;

  private constructor(emulator: Emulator) {
    this.#emulator = emulator;
  }

  static async start(): Promise<GitHub> {
    const logins = [OWNER, STRANGER];
    const seed = {
      tokens: Object.fromEntries(
        logins.map((login) => [tokenOf(login), { login, scopes: ["repo", "admin:repo_hook"] }]),
      ),
      github: { users: logins.map((login) => ({ login })), repos: [{ owner: OWNER, name: "shop", auto_init: true }] },
    };
    return new GitHub(await createEmulator({ service: "github", hostname: "127.0.0.1", port: 0, seed }));
  }

  async stop(): Promise<void> {
    await this.#emulator.close();
  }

  get variables(): Variables {
    return { GITHUB_API_URL: this.#url, GITHUB_TOKEN: tokenOf(OWNER), GITHUB_WEBHOOK_SECRET: SECRET };
  }

  async addWebhook(muster: string): Promise<void> {
    const config = { url: `${muster}/webhooks/github`, secret: SECRET, content_type: "json" };
    this.#hook = (await this.ask<{ id: number }>("POST", "hooks", { events: EVENTS, config })).id;
  }

  /** Each as its event, its action and the status that it was answered with. */
  async deliveries(): Promise<string[]> {
    const deliveries = await this.ask<Delivery[]>("GET", `hooks/${this.#hook}/deliveries`);
    return deliveries.map(({ event, action, status_code }) => `${event} ${action} ${status_code}`);
  }

  /** It would accept a duplicate, so this is where one shows. */
  async onlyPull(): Promise<Pull> {
    const [pull, ...more] = await this.ask<Pull[]>("GET", "pulls?state=all");
    if (!pull || more.length > 0) throw new Error("There should be exactly one pull request.");
    return pull;
  }

  /** The path is within the repository. */
  async ask<T = unknown>(method: string, path: string, body?: object, login = OWNER): Promise<T> {
    const response = await fetch(`${this.#url}/repos/${REPO}/${path}`, {
      method,
      headers: { authorization: `Bearer ${tokenOf(login)}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}: ${text}`);
    return JSON.parse(text || "null") as T;
  }

  /** It calls itself `localhost`, which may resolve to an address that it does not listen on. */
  get #url(): string {
    return `http://127.0.0.1:${new URL(this.#emulator.url).port}`;
  }
}

function tokenOf(login: string): string {
  return `the-token-of-${login}`;
}
