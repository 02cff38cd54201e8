// The pages on the way in, and the one for a wrong address.

import { expect } from "@playwright/test";

import { button, pageHeading, submitLogin } from "../browser.ts";
import { type DashboardPage, pressChatKey, sidebarRows, withWorkspaces } from "./page.ts";

export const ENTRANCE: DashboardPage[] = [
  {
    name: "login",
    heading: "Sign in",
    fill: withWorkspaces("/login"),
    rows: sidebarRows,
    showsRows: false,
    async press(page) {
      await submitLogin(page);
      await expect(pageHeading(page)).toHaveText("Overview");
    },
  },
  {
    name: "used set-up link",
    heading: "Welcome to Muster",
    fill: withWorkspaces("/setup?token=stale"),
    rows: sidebarRows,
    showsRows: false,
    async press(page) {
      await page.getByRole("alert").getByRole("link", { name: "sign in" }).click();
      await expect(pageHeading(page)).toHaveText("Sign in");
    },
  },
  {
    name: "model set-up",
    heading: "Connect a model",
    fill: withWorkspaces("/setup/model"),
    rows: sidebarRows,
    showsRows: false,
    async press(page) {
      await button(page, "Test model").click();
      await expect(page.getByText("answered. Agents will use it.")).toBeVisible();
    },
  },
  {
    name: "repository set-up",
    heading: "Add a repository",
    fill: withWorkspaces("/setup/repository"),
    rows: sidebarRows,
    showsRows: false,
    async press(page) {
      await page.getByLabel("Name").fill("plans");
      await button(page, "Create workspace").click();
      await expect(pageHeading(page)).toHaveText("plans");
    },
  },
  {
    name: "invitation",
    heading: "Welcome to Muster",
    async fill({ api }) {
      return (await api.ask<{ path: string }>("mutation { createInvitation(input: { standing: VIEWER }) { path } }"))
        .path;
    },
    rows: sidebarRows,
    showsRows: false,
    async press(page) {
      await page.getByLabel("Username").fill("ben");
      await page.getByLabel("Password").fill("short");
      await button(page, "Create account").click();
      await expect(page.getByLabel("Password")).toHaveAttribute("aria-invalid", "true");
      await expect(page.getByLabel("Username")).toHaveValue("ben");
    },
  },
  {
    name: "not-found",
    heading: "Not found",
    status: 404,
    fill: withWorkspaces("/nowhere"),
    rows: sidebarRows,
    showsRows: false,
    press: pressChatKey,
  },
];
