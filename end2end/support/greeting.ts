// The request that the whole-path tests follow, and what the agents make of it.

import type { Model } from "./model.ts";
import { CHECK_FAILS } from "./repository.ts";

export const REQUEST = "in shop, make the greeting friendlier";
export const TITLE = "Make the greeting friendlier";
export const PROMISE = "The coder is on it.";
export const OBJECTION = "Mention the coffee too.";

export const FAILING = { greeting: "Welcome, friend", summary: "Replaced the curt greeting." };
export const MENDED = { greeting: "Welcome, friend.", summary: "Welcomed the customer, in a whole sentence." };
export const REWORKED = { greeting: "Welcome, friend. The coffee is fresh.", summary: "Added a word on the coffee." };

/** The coder mends a draft only if the check's output or the person's comment has reached it. */
export function scriptGreeting(model: Model, coderMayStart?: Promise<unknown>): void {
  const task = { workspace: "shop", title: TITLE, description: "Customers find it curt." };
  model.script({ agent: "concierge", told: REQUEST, calls: [["task_create", task]], says: PROMISE });
  for (const [told, { greeting, summary }] of [
    [OBJECTION, REWORKED],
    [CHECK_FAILS, MENDED],
    [TITLE, FAILING],
  ] as const) {
    const file = { path: "greeting.txt", content: `${greeting}\n` };
    model.script({ agent: "coder", told, calls: [["write_file", file]], says: summary, after: coderMayStart });
  }
}
