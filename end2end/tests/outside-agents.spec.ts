// Letting an outside agent in, giving it work, and sending it away.

import type { Page } from "@playwright/test";

import { button, fact, open, region } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";
import { expectGoodLooks } from "../support/looks.ts";
import { connect, createAgentToken, joinFromOutside } from "../support/outsider.ts";
import { addShop } from "../support/rows.ts";

const guests = (page: Page) => region(page, "Outside agents and teammates").getByRole("article");

test("the copied text connects a client, until its token is revoked", async ({ api, context, site, page }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await api.createWorkspace({ name: "shop" });
  await open(page, `${site}/settings/tokens`);
  const [section, dialog] = [region(page, "Outside agents"), page.getByRole("dialog")];
  await button(page, "New agent token").click();
  await dialog.getByLabel("Name").fill("laptop");
  await dialog.getByLabel("Roles").fill("juggler");
  await button(dialog, "Create token").click();
  await expect(dialog.getByRole("alert")).toContainText("role");
  await dialog.getByLabel("Roles").fill("coder, tester");
  await dialog.getByLabel("Longest silence").selectOption("2 hours");
  await button(dialog, "Create token").click();
  await expect(section.getByRole("article")).toHaveText([/laptop.*In shop.*As coder, tester.*2 hours/s]);
  const token = await section.locator(".secret").innerText();

  const copy = async (client: string) => {
    const guide = section.getByRole("group").filter({ has: page.getByText(client, { exact: true }) });
    await guide.locator("summary").click();
    await button(guide, "Copy").click();
    await expect(button(guide, "Copied")).toBeVisible();
    return page.evaluate(() => navigator.clipboard.readText());
  };
  expect(await copy("Claude Code")).toContain(`muster "${site}/mcp" --header "Authorization: Bearer ${token}"`);
  expect(await copy("Codex")).toContain(`"${site}/mcp"\nhttp_headers = { Authorization = "Bearer ${token}" }`);
  expect(JSON.parse(await copy("Claude Desktop"))).toEqual({
    mcpServers: { muster: { command: "muster", args: ["mcp"], env: { MUSTER_URL: site, MUSTER_TOKEN: token } } },
  });
  await expectGoodLooks(page, "connecting");
  expect(await copy("A team in Claude Code")).toMatch(/^---\nname: muster-team\n/);
  const cursor = JSON.parse(await copy("Cursor")) as {
    mcpServers: { muster: { url: string; headers: Record<string, string> } };
  };
  const outsider = await connect(cursor.mcpServers.muster.url, cursor.mcpServers.muster.headers);
  await outsider("agent_register", { name: "builder", role: "coder" });
  await expect(section.getByRole("article").getByRole("listitem")).toHaveText(["builder"]);

  await page.reload();
  await expect(section).not.toContainText(token);
  await button(section, "Revoke").click();
  await expect(section.getByText("There are no agent tokens.")).toBeVisible();
  await expect(outsider("agent_heartbeat")).rejects.toThrow();
});

test("an outside agent is edited, asked to shut down, and dismissed", async ({ api, site, page }) => {
  const workspaceId = await api.createWorkspace({ name: "shop" });
  await open(page, `${site}/agents`);
  const dialog = page.getByRole("dialog");
  await createAgentToken(api, workspaceId, "absent");
  const builder = await joinFromOutside(api, workspaceId, "builder");
  await expect(guests(page)).toHaveText([
    /absent.*Offline.*Not heard from yet/s,
    /builder.*Active.*Outside agent in shop.*Last heard just now/s,
  ]);

  await button(guests(page).first(), "Edit").click();
  await expect(dialog.getByLabel("Availability")).toHaveValue("on");
  await expect(dialog.locator("label")).toHaveText(["Name", "Availability", "Capabilities"]);
  await dialog.getByLabel("Capabilities").fill("rust");
  await button(dialog, "Save").click();
  await page.getByLabel("Search these").fill("rust");
  await expect(guests(page)).toHaveText([/absent/]);
  await page.getByLabel("Search these").fill("active");
  await expect(guests(page)).toHaveText([/builder/]);

  await button(guests(page), "Shut down").click();
  await expectGoodLooks(page, "shutting down");
  await button(dialog, "Ask to shut down").click();
  await expect(guests(page)).toContainText("Asked to shut down");
  await builder("reject_shutdown", { reason: "I am in the middle of something." });
  await expect(guests(page)).not.toContainText("Asked to shut down");
  await button(guests(page), "Shut down").click();
  await button(dialog, "Dismiss").click();
  await expect(guests(page)).toHaveCount(0);
  await expect(builder("agent_heartbeat")).rejects.toThrow("agent_register");
});

test("a task names its reporter, and changes hands within its workspace", async ({ api, model, shop, site, page }) => {
  const workspaceId = await addShop({ api, model, shop });
  const planner = await joinFromOutside(api, workspaceId, "planner", "lead");
  const builder = await joinFromOutside(api, workspaceId, "builder");
  await joinFromOutside(api, workspaceId, "understudy");
  await joinFromOutside(api, await api.createWorkspace({ name: "vault" }), "keeper");
  await planner("task_create", { title: "Brew" });
  await builder("task_claim");
  await open(page, site);
  await expect(region(page, "Agents")).toContainText(/builder.*Brew.*Outside agent in shop.*3 active/s);

  await region(page, "Agents").getByRole("link", { name: "Brew" }).click();
  await expect(fact(page, "Reporter")).toHaveText("planner");
  await button(page, "Reassign").click();
  const picker = page.getByLabel("Assign to");
  await expect(picker).toContainText("understudy");
  await expect(picker).not.toContainText(/keeper|builder/);
  await picker.selectOption({ label: "understudy" });
  await button(page, "Assign").click();
  await expect(fact(page, "Agent")).toHaveText("understudy");
  expect(await builder("get_messages")).toContain("Stop work on it.");
});

test("the overview stays short with 200 agents", async ({ api, site, page }) => {
  const workspaceId = await api.createWorkspace({ name: "shop" });
  await api.createTask({ workspaceId, title: "Brew" });
  for (let number = 1; number <= 200; number++) await createAgentToken(api, workspaceId, `worker-${number}`);
  await open(page, site);
  await expect(page.getByRole("list", { name: "offline" }).getByRole("link")).toHaveCount(13);
  await expectGoodLooks(page, "overview of 200");
  await page.setViewportSize({ width: 1440, height: 900 });
  await page.getByRole("link", { name: "and 188 more" }).click();
  await expect(guests(page).first()).toBeInViewport();
  await expectGoodLooks(page, "200 agents");
});
