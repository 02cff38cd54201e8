// The pages of settings and budgets.

import { expect } from "@playwright/test";

import { button, region } from "../browser.ts";
import { NOTEBOOK } from "../notebook.ts";
import { addShop, names } from "../rows.ts";
import { type DashboardPage, pressChatKey, sidebarRows, withAgentTokens, withWorkspaces } from "./page.ts";

export const SETTINGS: DashboardPage[] = [
  {
    name: "account",
    heading: "Settings",
    fill: withWorkspaces("/settings"),
    rows: sidebarRows,
    showsRows: false,
    async press(page) {
      await button(page, "Save").click();
      await expect(page.getByText("Saved.")).toBeVisible();
    },
  },
  {
    name: "chat settings",
    heading: "Settings",
    fill: withWorkspaces("/settings/chats"),
    rows: sidebarRows,
    showsRows: false,
    async press(page) {
      await button(page, "Get a pairing code").click();
      await expect(page.getByText(/^pair \S+$/)).toBeVisible();
    },
  },
  {
    name: "model settings",
    heading: "Settings",
    fill: withWorkspaces("/settings/models"),
    rows: sidebarRows,
    showsRows: false,
    async press(page) {
      await button(page, "Test").click();
      await expect(page.getByText("Answered")).toBeVisible();
    },
  },
  {
    name: "program settings",
    heading: "Settings",
    fill: withWorkspaces("/settings/programs"),
    rows: sidebarRows,
    showsRows: false,
    async press(page) {
      await button(page, "Claude").click();
      await expect(page.getByLabel("Sign in with")).toHaveValue("CLAUDE_CODE_OAUTH_TOKEN");
    },
  },
  {
    name: "tool servers",
    heading: "Settings",
    many: 5,
    async fill({ api }, count) {
      const save = "mutation ($input: ToolServerInput!) { saveToolServer(input: $input) { id } }";
      for (let row = 0; row < count; row++) await api.ask(save, { input: { name: `row-${row}`, command: NOTEBOOK } });
      return "/settings/tools";
    },
    rows: (page) => region(page, "Tool servers").getByRole("article"),
    async press(page) {
      await button(page, "Connect a server").click();
      await expect(page.getByLabel("Secrets")).toBeVisible();
    },
  },
  {
    name: "tokens",
    heading: "Settings",
    fill: withTokens("/settings/tokens"),
    rows: (page) => region(page, "API tokens").getByText(/^Row/),
    async press(page) {
      await button(page, "New token").click();
      await expect(page.getByLabel("Token name")).toBeVisible();
    },
  },
  {
    name: "agent tokens",
    heading: "Settings",
    many: 8,
    fill: withAgentTokens("/settings/tokens"),
    rows: (page) => region(page, "Outside agents").getByRole("article"),
    async press(page) {
      await button(page, "New agent token").click();
      await expect(page.getByLabel("Longest silence")).toBeVisible();
    },
  },
  {
    name: "people",
    heading: "Settings",
    async fill({ api }, count) {
      for (const name of names("Row", count))
        await api.change(`createInvitation(input: { standing: MEMBER, note: "${name}" })`);
      return "/settings/people";
    },
    rows: (page) => region(page, "Invitations").getByText(/^Row/),
    async press(page) {
      await button(page, "Invite someone").click();
      await button(page, "Create link").click();
      await expect(page.getByText("/join?token=")).toBeVisible();
    },
  },
  {
    name: "audit log",
    heading: "Settings",
    fill: withTokens("/settings/audit"),
    rows: (page) => region(page, "Audit log").getByText("token Row"),
    press: pressChatKey,
  },
  {
    name: "spend",
    heading: "Spend",
    async fill({ api }, count) {
      for (const name of names("Row", count)) {
        const id = await api.createWorkspace({ name });
        await api.change(`setCap(input: { scope: WORKSPACE, subjectId: ${id}, period: DAY, dollars: 3 })`);
        await api.change(`setPrice(input: { model: "${name.replaceAll(" ", "-")}", input: 1, output: 2 })`);
      }
      return "/spend";
    },
    rows: (page) => region(page, "Caps").getByText("workspace Row"),
    async press(page) {
      await button(page, "Add a cap").click();
      await page.getByLabel("Applies to").selectOption({ label: "Each agent" });
      await page.getByLabel("Dollars").fill("1.5");
      await button(page, "Save").click();
      await expect(region(page, "Caps")).toContainText("Daily cap of each agent$1.50");
    },
  },
  {
    name: "workspace settings",
    heading: "Workspace settings",
    async fill(world, count) {
      const workspace = `workspaceId: ${await addShop(world)}`;
      for (const [index, name] of names("ROW", count).entries()) {
        await world.api.change(`allowHost(${workspace}, host: "row-${index}.example")`);
        const supply = `kind: VARIABLE, name: "${name.replaceAll(" ", "_")}", value: "x"`;
        await world.api.change(`setSupply(input: { ${workspace}, ${supply} })`);
      }
      return "/w/shop/settings";
    },
    many: 20,
    rows: (page) => region(page, "Allowed hosts").getByText(/^row-/),
    async press(page) {
      await button(page, "Pause").click();
      await expect(button(page, "Reactivate")).toBeVisible();
    },
  },
];

function withTokens(path: string): DashboardPage["fill"] {
  return async ({ api }, count) => {
    for (const name of names("Row", count)) await api.createToken(name);
    return path;
  };
}
