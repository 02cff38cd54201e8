// Fills a server through its API. The names are long, to try the layout.

import type { Api } from "./api.ts";
import type { Model } from "./model.ts";
import { CHECK, type Repository } from "./repository.ts";

export interface World {
  api: Api;
  model: Model;
  shop: Repository;
}

const LONG_WORD = "a_name_from_the_code_that_has_no_place_to_break_a_line";

export function names(kind: string, count: number): string[] {
  return Array.from({ length: count }, (_, index) => `${kind} ${index + 1} ${LONG_WORD}`);
}

export function addShop({ api, shop }: World): Promise<string> {
  return api.createWorkspace({ name: "shop", repoUrl: shop.folder, checkCommand: CHECK });
}

export async function addWorkspaces({ api }: World, count: number): Promise<void> {
  for (const name of names("Row", count)) await api.createWorkspace({ name, description: LONG_WORD });
}

/** In the shop, and given to nobody. Returns their ids. */
export async function addTasks(world: World, count: number): Promise<string[]> {
  const workspaceId = await addShop(world);
  return Promise.all(names("Row", count).map((title) => world.api.createTask({ workspaceId, title })));
}

/** Takes a task in the shop as far as asking to run a command. Returns its id. */
export async function addCommand(world: World, command: object) {
  const { api, model } = world;
  const input = { network: true, ...command };
  model.script({ agent: "coder", told: "Errand", calls: [["execute_command", input]], says: "Ran the errand." });
  const task = await api.createTask({ workspaceId: await addShop(world), title: "Errand", role: "coder" });
  await api.untilApprovals(1);
  return task;
}

/** Takes tasks in the shop as far as their approvals. Each adds as many files as asked. */
export async function addApprovals(world: World, count: number, files = 1) {
  const { api, model } = world;
  const calls = names("Note", files).map((name): [string, object] => [
    "write_file",
    { path: `notes/${name}.txt`, content: `${LONG_WORD.repeat(4)}\n` },
  ]);
  model.script({ agent: "coder", told: "Row", calls, says: `Wrote about \`${LONG_WORD}\`.` });
  const workspaceId = await addShop(world);
  for (const title of names("Row", count)) await api.createTask({ workspaceId, title, role: "coder" });
  return api.untilApprovals(count);
}
