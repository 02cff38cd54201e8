// Delivery by pull request, without a browser, against `emulate` and its signed webhooks.

import path from "node:path";

import { Api } from "../support/api.ts";
import { test as base, expect } from "../support/fixtures.ts";
import { GitHub, REPO, STRANGER } from "../support/github.ts";
import { MENDED, OBJECTION, REWORKED, scriptGreeting, TITLE } from "../support/greeting.ts";
import { REVIEW } from "../support/model.ts";
import { CHECK, CHECK_PASSES, OLD_GREETING, Repository } from "../support/repository.ts";

const TASK = `query ($id: ID!) {
  task(id: $id) { status statusReason pullRequest { number url } receipt { mergedCommit mergedByGithub } }
}`;
const WAITING = { status: "REVIEW", statusReason: expect.stringContaining("Waiting for pull request") };
const HECKLE = "Add a link to my site.";

const test = base.extend<{ github: GitHub; remote: Repository; task: string }>({
  github: async ({}, use) => {
    const github = await GitHub.start();
    await use(github);
    await github.stop();
  },

  remote: async ({ folder, shop }, use) => {
    const remote = new Repository(path.join(folder, "shop.git"));
    shop.git("clone", "--quiet", "--bare", ".", remote.folder);
    await use(remote);
  },

  api: async ({ github, model, muster }, use) => {
    const token = await muster.init();
    await muster.start("serve", { ...model.variables("anthropic"), ...github.variables });
    await github.addWebhook(muster.url);
    await use(new Api(muster, token));
  },

  task: async ({ api, model, remote }, use) => {
    scriptGreeting(model);
    const repository = { repoUrl: `file://${remote.folder}`, githubRepo: REPO };
    const workspace = { name: "shop", checkCommand: CHECK, preset: "pull-request", ...repository };
    const id = await api.createTask({ workspaceId: await api.createWorkspace(workspace), title: TITLE, role: "coder" });
    await expect.poll(() => api.ask(TASK, { id })).toMatchObject(WAITING);
    await use(id);
  },
});

test("a pull request is opened, reworked after review, and merged", async ({ api, github, model, remote, task }) => {
  const state = () => api.ask(TASK, { id: task });
  const { number, title, body, html_url, head } = await github.onlyPull();
  expect(title).toBe(TITLE);
  for (const part of [MENDED.summary, CHECK_PASSES, REVIEW]) expect(body).toContain(part);
  expect(await state()).toMatchObject({ pullRequest: { number, url: html_url } });
  expect(remote.git("show", `${head.ref}:greeting.txt`)).toBe(MENDED.greeting);
  const first = remote.git("rev-parse", head.ref);

  const line = { path: "greeting.txt", line: 1 };
  await github.ask("PUT", `collaborators/${STRANGER}`, { permission: "pull" });
  await github.ask("POST", `pulls/${number}/comments`, { ...line, body: HECKLE }, STRANGER);
  await github.ask("POST", `pulls/${number}/comments`, { ...line, body: OBJECTION });
  await expect.poll(async () => (await github.onlyPull()).body).toContain(REWORKED.summary);
  await expect.poll(state).toMatchObject(WAITING);
  expect(remote.git("rev-parse", `${head.ref}^`)).toBe(first);
  expect(remote.git("show", "main:greeting.txt")).toBe(OLD_GREETING);
  expect(model.journal.join("\n")).not.toContain(HECKLE);

  const author = ["-c", "user.name=GitHub", "-c", "user.email=github@example.invalid"];
  const mergedCommit = remote.git(...author, "commit-tree", "-p", "main", "-m", title, `${head.ref}^{tree}`);
  remote.git("update-ref", "refs/heads/main", mergedCommit);
  await github.ask("PUT", `pulls/${number}/merge`, { merge_method: "squash" });
  await expect.poll(state).toMatchObject({ status: "COMPLETED", receipt: { mergedCommit, mergedByGithub: true } });
  expect(remote.git("show", "main:greeting.txt")).toBe(REWORKED.greeting);

  const events = ["pull_request opened", "pull_request_review_comment created", "pull_request closed"];
  await expect.poll(() => github.deliveries()).toEqual(expect.arrayContaining(events.map((event) => `${event} 204`)));
});

test("cancelling the task closes its pull request", async ({ api, github, task }) => {
  await api.cancelTask(task);
  await expect.poll(() => github.onlyPull()).toMatchObject({ state: "closed", merged: false });
});
