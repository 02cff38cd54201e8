// The GraphQL API, as the owner's script uses it.

import { expect } from "@playwright/test";

import type { Muster } from "./muster.ts";

interface NewWorkspace {
  name: string;
  description?: string;
  repoUrl?: string;
  checkCommand?: string;
}

interface NewTask {
  workspaceId: string;
  title: string;
  description?: string;
  role?: string;
  files?: string[];
  dependsOn?: string[];
}

interface Approval {
  id: string;
  status: string;
  task: { id: string };
}

export class Api {
  readonly #muster: Muster;
  readonly #token: string;

  constructor(muster: Muster, token: string) {
    this.#muster = muster;
    this.#token = token;
  }

  get origin(): string {
    return this.#muster.url;
  }

  /** Returns the value of the operation's one field. */
  async ask<T = unknown>(query: string, variables: object = {}): Promise<T> {
    const response = await fetch(`${this.origin}/graphql`, {
      method: "POST",
      headers: { authorization: `Bearer ${this.#token}`, "content-type": "application/json" },
      body: JSON.stringify({ query, variables }),
    });
    const { data, errors } = (await response.json()) as { data: Record<string, T>; errors?: unknown };
    if (errors) throw new Error(`${query} failed: ${JSON.stringify(errors)}`);
    return Object.values(data)[0] as T;
  }

  async createWorkspace(input: NewWorkspace): Promise<string> {
    const query = "mutation ($input: CreateWorkspaceInput!) { createWorkspace(input: $input) { id } }";
    return (await this.ask<{ id: string }>(query, { input })).id;
  }

  async createTask(input: NewTask): Promise<string> {
    const query = "mutation ($input: CreateTaskInput!) { createTask(input: $input) { id } }";
    return (await this.ask<{ id: string }>(query, { input })).id;
  }

  async saveArtifact(input: { workspaceId: string; path: string; [field: string]: unknown }) {
    const query = "mutation ($input: SaveArtifactInput!) { saveArtifact(input: $input) { id url } }";
    return this.ask<{ id: string; url: string }>(query, { input });
  }

  async createToken(name: string): Promise<void> {
    await this.ask("mutation ($name: String!) { createApiToken(name: $name) { token } }", { name });
  }

  async say(text: string): Promise<void> {
    await this.ask("mutation ($text: String!) { sendChatMessage(text: $text) { id } }", { text });
  }

  /** For a mutation whose answer is of no use. */
  async change(field: string): Promise<void> {
    await this.ask(`mutation { ${field} { __typename } }`);
  }

  async cancelTask(id: string): Promise<void> {
    await this.ask("mutation ($id: ID!) { cancelTask(id: $id) { id } }", { id });
  }

  /** Newest first. */
  async approvals(): Promise<Approval[]> {
    return (await this.ask<{ nodes: Approval[] }>("{ approvals(first: 200) { nodes { id status task { id } } } }"))
      .nodes;
  }

  async untilApprovals(count: number): Promise<Approval[]> {
    await expect
      .poll(() => this.approvals(), { timeout: 120_000, intervals: [250, 250, 500, 1000] })
      .toHaveLength(count);
    return this.approvals();
  }
}
