// Real git repositories for the agents to work on.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";

export const CHECK = "bin/test";
export const CHECK_PASSES = "The greeting is in order.";
export const CHECK_FAILS = "The greeting must end with a full stop.";
export const OLD_GREETING = "State your business.";

const CHECK_SCRIPT = `#!/bin/sh
grep -q '[.]$' greeting.txt || { echo "${CHECK_FAILS}"; exit 1; }
echo "${CHECK_PASSES}"
`;

export class Repository {
  readonly folder: string;

  constructor(folder: string) {
    this.folder = folder;
  }

  static empty(folder: string): Repository {
    const repository = new Repository(folder);
    mkdirSync(folder);
    repository.git("init", "--initial-branch=main");
    return repository;
  }

  /** A greeting, and a check of it. */
  static shop(folder: string): Repository {
    const shop = Repository.empty(folder);
    mkdirSync(path.join(folder, "bin"));
    writeFileSync(path.join(folder, CHECK), CHECK_SCRIPT, { mode: 0o755 });
    writeFileSync(path.join(folder, "greeting.txt"), `${OLD_GREETING}\n`);
    shop.#commitAll("Open the shop");
    return shop;
  }

  get shortHash(): string {
    return this.git("rev-parse", "--short=7", "main");
  }

  /** Of the commits on the main branch, newest first. */
  get subjects(): string[] {
    return this.git("log", "--format=%s", "main").split("\n");
  }

  /** Adds an empty file to the main branch. */
  commit(file: string): void {
    writeFileSync(path.join(this.folder, file), "");
    this.#commitAll(`Add ${file}`);
  }

  /** From the working tree. */
  read(file: string): string {
    return readFileSync(path.join(this.folder, file), "utf8").trim();
  }

  git(...words: string[]): string {
    const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
    return execFileSync("git", words, { cwd: this.folder, env, encoding: "utf8" }).trim();
  }

  #commitAll(message: string): void {
    this.git("add", ".");
    this.git("-c", "user.name=Shop", "-c", "user.email=shop@example.invalid", "commit", `--message=${message}`);
  }
}
