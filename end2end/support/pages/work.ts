// The pages of daily work.

import { expect } from "@playwright/test";

import { button, region, sendInChat } from "../browser.ts";
import { addApprovals, addShop, addTasks, names } from "../rows.ts";
import { type DashboardPage, pressChatKey, withAgentTokens, withWorkspaces } from "./page.ts";

export const WORK: DashboardPage[] = [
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
];
