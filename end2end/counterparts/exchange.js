// The testkit's cross-checks give a script JSON, and read the JSON that it prints.

import { json } from "node:stream/consumers";

/**
 * @template Input
 * @param {(input: Input) => unknown} judge
 */
export async function exchange(judge) {
  console.log(JSON.stringify(judge(/** @type {Input} */ (await json(process.stdin)))));
}
