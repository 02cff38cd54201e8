// Outside agents, played by the official MCP clients.

import { expect, test } from "../support/fixtures.ts";
import { connect, ERAS, Teammate, TRANSPORTS } from "../support/mcp-clients.ts";
import { createAgentToken } from "../support/outsider.ts";
import { CHECK, OLD_GREETING } from "../support/repository.ts";

const PATCH = `--- a/greeting.txt\n+++ b/greeting.txt\n@@ -1 +1 @@\n-${OLD_GREETING}\n+Welcome.\n`;
const TITLE = "Warmer greeting";

for (const era of ERAS) {
  for (const transport of TRANSPORTS) {
    test(`three agents take a task to its merge with the ${era} client over ${transport}`, async ({
      api,
      page,
      shop,
      site,
    }) => {
      const workspace = await api.createWorkspace({ name: "Shop", repoUrl: shop.folder, checkCommand: CHECK });
      const connection = await connect(era, transport, site, await createAgentToken(api, workspace, "laptop"));
      const { client, notices } = connection;
      const [board, messages] = [page, await page.context().newPage()];
      await Promise.all([board.goto(`${site}/w/shop`), messages.goto(`${site}/messages`)]);

      expect((await client.listTools()).tools.map((tool) => tool.name)).toContain("task_claim");
      const prompt = await client.getPrompt({ name: "start_team", arguments: { goal: TITLE } });
      expect(JSON.stringify(prompt.messages)).toContain(`The goal: ${TITLE}`);
      await connection.subscribe("memory:///tasks");
      const lead = await Teammate.register(connection, "team-lead", "lead");
      const coder = await Teammate.register(connection, "maker", "coder");
      const reviewer = await Teammate.register(connection, "critic", "reviewer");

      // One agent's wait does not hold up the others on its connection.
      const asked = coder.hears("Can you take this?");
      await lead.call("send_message", {
        to: "coder",
        type: "request",
        subject: "Greeting",
        content: "Can you take this?",
      });
      await asked;
      await coder.call("send_message", { subject: "RE: Greeting", content: "Gladly." });
      expect(await lead.hears("Gladly.")).toContain("from maker to team-lead (response");
      await expect(messages.getByText("Gladly.").first()).toBeVisible();
      expect(notices).toEqual([]);

      const task = /#(\d+)/.exec(await lead.call("task_create", { workspace: "shop", title: TITLE }))?.[1] ?? "";
      await expect.poll(() => notices).toContain("memory:///tasks");
      expect(await coder.call("task_claim")).toContain(TITLE);
      await expect(board.getByRole("article").filter({ hasText: TITLE })).toContainText("maker");

      await reviewer.call("channel_subscribe", { channel: "design" });
      await coder.call("artifact_register", { workspace: "shop", path: "notes/tone.md", content: "Be kind." });
      await coder.call("channel_publish", { channel: "design", content: "See notes/tone.md" });
      await reviewer.hears("See notes/tone.md");
      expect(await reviewer.call("artifact_get", { path: "notes/tone.md" })).toBe("Be kind.");

      await coder.call("request_review", { task, summary: "Says welcome.", patch: PATCH, reviewer: "critic" });
      await reviewer.hears("Give your verdict");
      await reviewer.call("task_update", { task, verdict: "approve", note: "Kind enough." });
      await coder.hears("Kind enough.");
      const [approval] = await api.untilApprovals(1);
      expect(shop.read("greeting.txt")).toBe(OLD_GREETING);
      await api.change(`decideApproval(input: { id: ${approval?.id}, approve: true })`);

      await lead.hears("It is completed");
      expect(shop.read("greeting.txt")).toBe("Welcome.");
      const shown = JSON.stringify((await client.readResource({ uri: `tasks:///${task}` })).contents);
      expect(shown).toContain(`check passed, merged as ${shop.shortHash}`);
      await expect(messages.getByText("It is completed").first()).toBeVisible();
      await client.close();
    });
  }
}
