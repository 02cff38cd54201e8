// aimock as the model. It is strict, so a request that a test's script does not foresee is an error.

import {
  type ChatCompletionRequest,
  type ChatMessage,
  type FixtureMatch,
  getTextContent,
  LLMock,
} from "@copilotkit/aimock";

import type { Variables } from "./muster.ts";

export const MODEL_NAME = "scripted";
export const MODEL_KEY = "the-key-of-the-mock";
export const REVIEW = "It does what the task asks.";

export type Provider = "anthropic" | "openai";

/** Each agent is told by a tool that only it is offered, except that a coder can also plan. */
const TOOLS = {
  concierge: "task_create",
  coder: "write_file",
  planner: "submit_plan_approval",
  reviewer: "respond_review",
};

interface Turn {
  agent: keyof typeof TOOLS;
  /** A part of what it was last told. */
  told: string;
  calls?: [name: string, input: object][];
  /** Its closing words, after its calls have been answered. */
  says?: string;
  /** It is told this along with the result of a call that ended its last turn. */
  resumes?: boolean;
  /** It thinks until this resolves. */
  after?: Promise<unknown>;
}

export class Model {
  readonly mock = new LLMock({
    host: "127.0.0.1",
    port: 0,
    strict: true,
    auth: { apiKeys: [MODEL_KEY] },
    logLevel: "silent",
  });

  constructor() {
    this.mock.on({ systemMessage: "connection test" }, { content: "OK" });
    const verdict = { verdict: "approve", summary: REVIEW };
    this.script({ agent: "reviewer", told: "Review commit", calls: [["respond_review", verdict]] });
  }

  baseUrl(provider: Provider): string {
    return provider === "openai" ? `${this.mock.url}/v1` : this.mock.url;
  }

  variables(provider: Provider): Variables {
    const prefix = provider.toUpperCase();
    return {
      MUSTER_MODEL: `${provider}/${MODEL_NAME}`,
      [`${prefix}_API_KEY`]: MODEL_KEY,
      [`${prefix}_BASE_URL`]: this.baseUrl(provider),
    };
  }

  script({ agent, told, calls, says, resumes = false, after }: Turn): void {
    const turn: FixtureMatch = { toolName: TOOLS[agent], userMessage: told };
    if (calls) {
      const toolCalls = calls.map(([name, input]) => ({ name, arguments: JSON.stringify(input) }));
      this.mock.on({ ...turn, predicate: (request) => endsWithResult(request) === resumes }, async () => {
        await after;
        return { toolCalls };
      });
    }
    if (says) this.mock.on({ ...turn, ...(calls && { predicate: endsWithResult }) }, { content: says });
  }

  /** A line for each request so far: its status, its path and its last message. */
  get journal(): string[] {
    return this.mock.getRequests().map(({ response, path, body }) => {
      const last = (body?.messages as ChatMessage[] | undefined)?.at(-1);
      return `${response.status} ${path} ${JSON.stringify(getTextContent(last?.content ?? null))}`;
    });
  }
}

function endsWithResult(request: ChatCompletionRequest): boolean {
  return request.messages.at(-1)?.role === "tool";
}
