import { button, open, region } from "../support/browser.ts";
import { expect, test } from "../support/fixtures.ts";
import { expectGoodLooks } from "../support/looks.ts";
import { NOTEBOOK } from "../support/notebook.ts";

const TOKEN = "made-up-notebook-token";

test("a tool server is connected, granted, called with a person's leave and removed", async ({
  api,
  model,
  page,
  site,
}) => {
  test.slow();
  const server = region(page, "Tool servers").getByRole("article");
  const tool = (name: string) => server.locator(".tool").filter({ hasText: name });
  await open(page, `${site}/settings/tools`);

  await test.step("it is saved only once it answers", async () => {
    await button(page, "Connect a server").click();
    await page.getByLabel("Name", { exact: true }).fill("book");
    await page.getByLabel("Command", { exact: true }).fill("no-such-notebook");
    await page.getByLabel("Secrets").fill(`NOTEBOOK_TOKEN=${TOKEN}`);
    await button(page, "Test and save").click();
    await expect(page.getByRole("alert")).toContainText("exit code 127");
    await expectGoodLooks(page, "tool server form");
    await page.getByLabel("Command", { exact: true }).fill(NOTEBOOK);
    await button(page, "Test and save").click();
    await expect(tool("note")).toContainText("Not granted");
  });

  await test.step("an edit keeps the secret without showing it", async () => {
    await button(server, "Edit").click();
    await expect(page.getByLabel("Secrets")).toHaveValue("NOTEBOOK_TOKEN=\n");
    await page.getByLabel("Seconds").fill("90");
    await button(page, "Test and save").click();
    await expect(page.getByRole("dialog")).toBeHidden();
  });

  await test.step("its tools are granted, and one is marked as safe", async () => {
    await button(server, "Grant all").click();
    await page.getByLabel("coder").check();
    await button(page, "Save access").click();
    await expect(tool("act")).toContainText("coder");
    await button(tool("act"), "Access").click();
    await page.getByLabel("tester").check();
    await page.getByLabel("Each call").selectOption("safe");
    await expectGoodLooks(page, "tool access");
    await button(page, "Save access").click();
    await expect(tool("act")).toContainText(/Safe\s*coder, tester/);
  });

  await test.step("a call waits for a person", async () => {
    const calls: [string, object][] = [
      ["mcp__book__note", { text: "<b>Buy milk</b>" }],
      ["mcp__book__act", { how: "die" }],
    ];
    model.mock.on({ toolName: "mcp__book__note", hasToolResult: true }, { content: "Done." });
    model.mock.on(
      { toolName: "mcp__book__note" },
      { toolCalls: calls.map(([name, input]) => ({ name, arguments: JSON.stringify(input) })) },
    );
    const workspaceId = await api.createWorkspace({ name: "Errands" });
    const task = await api.createTask({ workspaceId, title: "Make a note", role: "coder" });
    await api.untilApprovals(1);
    await open(page, `${site}/tasks/${task}`);
    await expect(page.locator(".permit")).toContainText('book: note { "text": "<b>Buy milk</b>" }');
    await expectGoodLooks(page, "tool call");
    await button(page, "Allow once").click();
    await expect(page.getByText("Done.").first()).toBeVisible();
  });

  await test.step("its last error shows until a refresh", async () => {
    await open(page, `${site}/settings/tools`);
    await expect(server.getByRole("alert")).toContainText("Out of ink, with the token [hidden]");
    await expectGoodLooks(page, "tool server error");
    await button(server, "Refresh").click();
    await expect(server.getByRole("alert")).toHaveCount(0);
  });

  await button(server, "Remove").click();
  await button(page, "Remove server").click();
  await expect(server).toHaveCount(0);
});
