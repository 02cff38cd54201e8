// Every page of the dashboard: how to give it rows, where they show, and a button to try.

import { expect, type Locator, type Page } from "@playwright/test";

import { button, navigation, pageHeading, region, sendInChat, submitLogin } from "./browser.ts";
import { NOTEBOOK } from "./notebook.ts";
import { createAgentToken, joinFromOutside, type Outsider } from "./outsider.ts";
import { addApprovals, addShop, addTasks, addWorkspaces, names, type World } from "./rows.ts";

interface DashboardPage {
  name: string;
  heading: string | RegExp;
  status?: number;
  /** Enough rows to be cut, where fifty are slow to make. */
  many?: number;
  /** Returns the page's path. */
  fill: (world: World, count: number) => Promise<string>;
  rows: (page: Page) => Locator;
  /** False for a page that has no list. */
  showsRows?: boolean;
  press: (page: Page, count: number) => Promise<void>;
}

const sidebarRows = (page: Page) => navigation(page, "Row");

export const PAGES: DashboardPage[] = [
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
    name: "overview",
    heading: "Overview",
    many: 9,
    async fill(world, count) {
      await addApprovals(world, count);
      return "/";
    },
    rows: (page) => region(page, "Needs you").getByRole("link", { name: "Row" }),
    press: pressChatKey,
  },
  {
    name: "workspaces",
    heading: "Workspaces",
    fill: withWorkspaces("/workspaces"),
    rows: (page) => page.getByRole("article"),
    async press(page) {
      await button(page, "New workspace").click();
      await expect(page.getByRole("dialog").getByLabel("Name")).toBeVisible();
    },
  },
  {
    name: "board",
    heading: "shop",
    async fill(world, count) {
      await addTasks(world, count);
      return "/w/shop";
    },
    rows: (page) => page.getByRole("article"),
    async press(page) {
      await button(page, "New task").click();
      await page.getByLabel("Title").fill("Sweep the floor");
      await page.getByLabel("Assign to").selectOption({ label: "Nobody yet" });
      await button(page, "Create task").click();
      await expect(region(page, "Pending").getByRole("link", { name: "Sweep the floor" })).toBeVisible();
    },
  },
  {
    name: "list",
    heading: "shop",
    async fill(world, count) {
      await addTasks(world, count);
      return "/w/shop?view=list";
    },
    rows: (page) => page.getByRole("article"),
    async press(page) {
      await page.getByLabel("Search tasks").fill("nowhere");
      await expect(page.getByText("No task matches")).toBeVisible();
    },
  },
  {
    name: "activity",
    heading: "Activity",
    many: 51,
    async fill(world, count) {
      await addTasks(world, count);
      return "/activity?kind=task";
    },
    rows: (page) => page.getByRole("main").getByRole("listitem"),
    async press(page) {
      await page.getByLabel("Kind").selectOption("Workspaces");
      await expect(page.getByRole("main").getByRole("listitem")).toHaveText([/shop/]);
    },
  },
  {
    name: "task",
    heading: /Row 1/,
    async fill(world, count) {
      const [id] = count ? (await addApprovals(world, 1, count)).map(({ task }) => task.id) : await addTasks(world, 1);
      return `/tasks/${String(id)}`;
    },
    rows: (page) => region(page, "Changes").getByText(/^notes\/Note/),
    async press(page) {
      await button(page, "Cancel task").click();
      await button(page, "Yes, cancel it").click();
      await expect(page.getByRole("definition").filter({ hasText: "Cancelled" })).toBeVisible();
    },
  },
  {
    name: "approvals",
    heading: "Approvals",
    many: 21,
    async fill(world, count) {
      await addApprovals(world, count);
      return "/approvals";
    },
    rows: (page) => region(page, "Waiting").getByRole("link"),
    async press(page, count) {
      if (count === 0) return pressChatKey(page);
      await region(page, "Waiting").getByRole("link").first().click();
      await button(page, "Approve").click();
      await expect(page.getByRole("article")).toContainText("Approved");
    },
  },
  {
    name: "grants",
    heading: "Standing grants",
    many: 20,
    async fill(world, count) {
      const workspace = `workspaceId: ${await addShop(world)}`;
      for (let row = 0; row < count; row++)
        await world.api.change(`allowHost(${workspace}, host: "row-${row}.example")`);
      return "/approvals/grants";
    },
    rows: (page) => page.getByText(/^row-/),
    press: pressChatKey,
  },
  {
    name: "artifacts",
    heading: "Artifacts",
    many: 25,
    async fill(world, count) {
      const workspaceId = await addShop(world);
      for (const path of names("Row", count)) await world.api.saveArtifact({ workspaceId, path, text: path });
      return "/artifacts";
    },
    rows: (page) => page.getByRole("article"),
    async press(page, count) {
      if (count <= 1) return pressChatKey(page);
      await button(page, "Show more").click();
      await expect(page.getByRole("article")).toHaveCount(count);
    },
  },
  {
    name: "artifact",
    heading: /^Row/,
    many: 12,
    async fill(world, count) {
      const file = { workspaceId: await addShop(world), path: String(names("Row", 1)[0]) };
      const { id } = await world.api.saveArtifact({ ...file, text: "" });
      for (const text of names("Line", count)) await world.api.saveArtifact({ ...file, text });
      return `/artifacts/${id}`;
    },
    rows: (page) => region(page, "Versions").getByRole("link").filter({ hasNotText: "0 bytes" }),
    async press(page) {
      await button(page, "New version").click();
      await expect(page.getByLabel("File", { exact: true })).toBeVisible();
    },
  },
  {
    name: "agents",
    heading: "Agents",
    many: 10,
    async fill({ api }, count) {
      for (let row = 0; row < count; row++) await api.change(`createAgent(name: "Row ${row}", role: "coder")`);
      return "/agents";
    },
    rows: (page) => page.getByRole("article", { name: /^Row/ }),
    async press(page) {
      await button(page, "New role").click();
      await expect(page.getByLabel("Works like")).toBeVisible();
    },
  },
  {
    name: "outside agents",
    heading: "Agents",
    many: 200,
    fill: withAgentTokens("/agents"),
    rows: (page) => region(page, "Outside agents and teammates").getByRole("article"),
    async press(page, count) {
      if (count === 0) return pressChatKey(page);
      await page.getByLabel("Search these").fill("nobody");
      await expect(page.getByText("None found.")).toBeVisible();
    },
  },
  messagesView("recent", 51, (from, subject) => from("send_message", { to: "reader", subject, content: subject })),
  messagesView("unanswered", 8, (from, content) => from("send_message", { to: "reader", content, type: "request" })),
  messagesView("channels", 8, (from, name) =>
    from("channel_subscribe", { channel: name.replaceAll(" ", "-").slice(0, 60) }),
  ),
  messagesView("inboxes", 8, writeToNewcomer),
  messagesView("decisions", 8, (from, what) => from("record_decision", { what, why: what })),
  messagesView("graph", 20, writeToNewcomer),
  {
    name: "chat",
    heading: "Chat",
    async fill({ api }, count) {
      // A command needs no model.
      for (const name of names("/row", count)) await api.say(name);
      return "/chat";
    },
    rows: (page) => page.getByRole("article").filter({ hasText: "/row" }),
    async press(page) {
      await sendInChat(page, "/tasks");
      await expect(page.getByText("There are no tasks yet.")).toBeInViewport();
    },
  },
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

function withWorkspaces(path: string): DashboardPage["fill"] {
  return async (world, count) => {
    await addWorkspaces(world, count);
    return path;
  };
}

function withTokens(path: string): DashboardPage["fill"] {
  return async ({ api }, count) => {
    for (const name of names("Row", count)) await api.createToken(name);
    return path;
  };
}

function withAgentTokens(path: string): DashboardPage["fill"] {
  return async (world, count) => {
    const workspaceId = await addShop(world);
    for (const name of names("Row", count)) await createAgentToken(world.api, workspaceId, name.slice(0, 40));
    return path;
  };
}

type AddRow = (from: Outsider, name: string, join: (name: string) => Promise<Outsider>) => Promise<unknown>;

function messagesView(view: string, many: number, addRow: AddRow): DashboardPage {
  return {
    name: `messages (${view})`,
    heading: "Messages",
    many,
    async fill(world, count) {
      const workspaceId = await addShop(world);
      const join = (name: string) => joinFromOutside(world.api, workspaceId, name);
      const writer = await join("writer");
      await join("reader");
      for (const name of names("Row", count)) await addRow(writer, name, join);
      return `/messages?view=${view}`;
    },
    rows: (page) => page.getByRole("article"),
    async press(page) {
      await button(page, "New message").click();
      await expect(page.getByLabel("Subject")).toBeVisible();
    },
  };
}

async function writeToNewcomer(...[from, name, join]: Parameters<AddRow>): Promise<void> {
  await join(name.slice(0, 40));
  await from("send_message", { to: name.slice(0, 40), content: "Welcome." });
}

/** For a page that has only links, which would work without the WASM too. */
async function pressChatKey(page: Page): Promise<void> {
  await page.keyboard.press("c");
  await expect(pageHeading(page)).toHaveText("Chat");
}
