// Setting a pipeline up, and following many tasks through it.

import type { Locator, Page } from "@playwright/test";

import { button, fact, open, pageHeading, PHONE, region, sidewaysOverflow } from "../support/browser.ts";
import { test as base, expect } from "../support/fixtures.ts";
import { PrivateHost, TOKEN } from "../support/private-host.ts";
import { CHECK, CHECK_PASSES } from "../support/repository.ts";
import { addApprovals, addShop } from "../support/rows.ts";

const test = base.extend<{ host: PrivateHost }>({
  host: async ({ shop }, use) => {
    const host = new PrivateHost(shop);
    await host.start();
    await use(host);
    host.stop();
  },
});

const dialog = (page: Page) => page.getByRole("dialog");
const stages = (within: Page | Locator) => within.getByRole("list", { name: "Stages" }).locator("> li");
const writes = (path: string): [string, object][] => [["write_file", { path, content: "Done.\n" }]];

test("a pipeline is edited, refused in place, and saved", async ({ api, model, shop, site, page }) => {
  const id = await addShop({ api, model, shop });
  await page.setViewportSize(PHONE);
  await open(page, `${site}/w/shop/settings`);
  await button(page, "Edit pipeline").click();
  const editor = dialog(page);
  const row = (name: string) => editor.getByRole("listitem", { name, exact: true });
  const add = (name: string) => button(editor.getByRole("group", { name: "Add a stage" }), name).click();

  await button(editor, "Thorough").click();
  await button(row("Test"), "Remove").click();
  await row("Security").getByLabel("Paths").fill("src/{auth,pay}\n*.sql");
  await add("Check");
  const added = row("Check").last();
  await expect(added.getByLabel("Name")).toBeFocused();
  await added.getByLabel("Name").fill("check");
  await added.getByLabel("Command").fill("bin/lint");
  await added.getByLabel("Time limit").fill("90");
  expect(await sidewaysOverflow(page)).toEqual([]);

  await test.step("a stage keeps its text and the focus while it moves", async () => {
    const up = button(row("Security"), "Move up");
    const down = button(row("Security"), "Move down");
    for (const [key, place] of [
      [up, 4],
      [up, 3],
      [down, 4],
    ] as const) {
      await key.press("Enter");
      await expect(stages(editor).nth(place)).toHaveAccessibleName("Security");
      await expect(key).toBeFocused();
    }
  });

  await button(editor, "Save").click();
  await expect(editor.getByRole("alert")).toContainText("two checks have the same name");
  await expect(editor.getByRole("alert")).toBeInViewport();
  await added.getByLabel("Name").fill("Lint");
  await editor.getByLabel("It ends in a").selectOption("Pull request");
  await button(editor, "Save").click();
  await expect(editor.getByRole("alert")).toContainText("need the workspace's GitHub repository");
  await editor.getByLabel("It ends in a").selectOption("Merge");
  await editor.getByLabel("Low-risk paths").fill("../docs");
  await button(editor, "Save").click();
  await expect(editor.getByLabel("Low-risk paths")).toHaveAccessibleDescription(/leaves the repository/);
  await editor.getByLabel("Low-risk paths").fill("docs");
  await editor.getByLabel("Plans are accepted by").selectOption("The lead or a person");
  await button(editor, "Save").click();

  const order = [/Plan/, /Code/, /Check/, /Lint.*bin\/lint.*90 s/, /Security.*sql/, /Review/, /Approval/, /Merge/];
  await expect(editor).toBeHidden();
  await expect(stages(page)).toHaveText(order);
  await expect(fact(page, "Low-risk paths")).toHaveText("docs");
  await expect(fact(page, "Plans accepted by")).toHaveText("The lead or a person");

  await test.step("saving it again changes nothing", async () => {
    const fields = "lowRiskPaths leadAcceptsPlans stages { stage name command paths timeoutSeconds }";
    const stored = () => api.ask(`{ workspace(id: ${id}) { pipeline { ${fields} } } }`);
    const before = await stored();
    await button(page, "Edit pipeline").click();
    await expect(row("Security").getByLabel("Paths")).toHaveValue("src/{auth,pay}\n*.sql");
    await button(editor, "Save").click();
    await expect(editor).toBeHidden();
    expect(await stored()).toEqual(before);
  });
});

test("work lands on the chosen branch, in the chosen style", async ({ api, model, shop, site, page }) => {
  model.script({ agent: "coder", told: "Add tea", calls: writes("tea.txt"), says: "Added." });
  shop.git("branch", "next");
  const workspaceId = await addShop({ api, model, shop });
  await open(page, `${site}/w/shop/settings`);
  await button(page, "Edit").click();
  await page.getByLabel("Target branch").fill("next");
  await button(page, "Save").click();
  await expect(fact(page, "Target branch")).toHaveText("next");

  await button(page, "Edit commits").click();
  await expect(page.getByLabel("Message")).toHaveValue("{title}\n\n{summary}");
  await page.getByLabel("Author").fill("Shop");
  await page.getByLabel("Message").fill("shop: {title}");
  await button(page, "Save").click();
  await expect(page.getByLabel("Author")).toHaveAccessibleDescription(/Write the author as/);
  await page.getByLabel("Author").fill("Shop <shop@example.invalid>");
  await button(page, "Save").click();
  await expect(fact(page, "Message")).toHaveText("shop: {title}");

  await open(page, `${site}/tasks/${await api.createTask({ workspaceId, title: "Add tea", role: "coder" })}`);
  await button(page, "Approve").click();
  await expect(fact(page, "Status")).toHaveText("Completed");
  await expect(fact(page, "Target")).toHaveText("next");
  expect(shop.git("log", "-1", "--format=%an %s", "next")).toBe("Shop shop: Add tea");
});

test("a private, protected repository gets pull requests", async ({ api, host, model, muster, site, page }) => {
  await muster.stop();
  const variables = { GITHUB_API_URL: host.url, MUSTER_LISTEN: new URL(site).host };
  await muster.start("serve", { ...model.variables("anthropic"), ...variables });
  await open(page, `${site}/setup/repository`);
  const token = page.getByLabel("Token or SSH key");
  await page.getByLabel("Name").fill("shop");
  await page.getByLabel("Repository").fill(host.repoUrl);
  await token.focus();
  await expect(page.getByRole("alert")).toBeVisible();
  await expect(token).toBeFocused();
  await token.fill(TOKEN);
  await token.blur();
  await expect(page.getByText("Its branch is protected")).toBeVisible();
  await expect(page.getByLabel("Pipeline")).toHaveValue("pull-request");
  await button(page, "Try it").click();
  await expect(page.getByText(CHECK_PASSES)).toBeVisible();
  await button(page, "Create workspace").click();
  await expect(pageHeading(page)).toHaveText("shop");

  await open(page, `${site}/w/shop/settings`);
  await expect(fact(page, "Token or key")).toHaveText("Stored");
  await expect(fact(page, "On GitHub")).toHaveText("acme/shop");
  await expect(stages(page).last()).toContainText("Pull request");
  expect(await (await page.request.get(page.url())).text()).not.toContain(TOKEN);

  await test.step("its approval does not say that it merges", async () => {
    model.script({ agent: "coder", told: "Add a build", calls: writes("Makefile"), says: "Added." });
    const { id } = await api.ask<{ id: string }>('{ workspaceBySlug(slug: "shop") { id } }');
    const task = await api.createTask({ workspaceId: id, title: "Add a build", role: "coder" });
    await open(page, site);
    await region(page, "Needs you").getByRole("link", { name: "to go to a pull request" }).click();
    await expect(button(page, "Push to pull request")).toBeVisible();
    await open(page, `${site}/tasks/${task}`);
    await expect(stages(page).last()).toHaveText("Pull request");
  });

  await test.step("its token is replaced, and removed", async () => {
    await open(page, `${site}/w/shop/settings`);
    host.token = "a-newer-token";
    await button(page, "Edit").click();
    await expect(token).toBeEmpty();
    await token.fill(host.token);
    await button(page, "Save").click();
    await expect(dialog(page)).toBeHidden();
    await api.change(`inspectRepository(repoUrl: "${host.repoUrl}")`);

    host.token = undefined;
    await button(page, "Remove token or key").click();
    await expect(fact(page, "Token or key")).toHaveText("None");
  });
});

test("a plan is rejected, then accepted, and its tasks follow in order", async ({ api, model, shop, site, page }) => {
  const tasks = [
    { title: "Brew the tea", files: ["tea.txt"] },
    { title: "Pour the tea", role: "devops", files: ["cup.txt"], after: [1] },
  ];
  const submits = (plan: object): [string, object][] => [["submit_plan_approval", plan]];
  model.script({ agent: "coder", told: "Brew the tea", calls: writes("tea.txt"), says: "Brewed." });
  model.script({ agent: "planner", told: "Use a pot", resumes: true, calls: submits({ plan: "In a pot.", tasks }) });
  model.script({ agent: "planner", told: "Serve tea", calls: submits({ plan: "In a <b>bag</b>." }) });
  const workspaceId = await addShop({ api, model, shop });
  const parent = await api.createTask({ workspaceId, title: "Serve tea", role: "lead" });

  await open(page, site);
  await expect(region(page, "Needs you")).toContainText("Has a plan");
  await open(page, `${site}/tasks/${parent}`);
  const approval = page.getByRole("article", { name: /^Approval #/ });
  await expect(approval).toContainText("In a <b>bag</b>.");
  await expect(stages(page).first()).toHaveAttribute("title", "Plan: needs you");
  await expect(button(page, "Send to Lead")).toBeVisible();
  await approval.getByLabel("Comment").fill("Use a pot");
  await button(approval, "Reject").click();
  await expect(approval).toContainText("In a pot.");

  await open(page, `${site}/w/shop`);
  await expect(page.getByRole("article")).toContainText("Plan approval");
  await open(page, `${site}/approvals`);
  const planned = approval.getByRole("list", { name: "Planned tasks" }).locator("> li");
  await expect(planned).toHaveText([/Brew the tea.*Coder.*tea\.txt/, /Pour the tea.*DevOps, after 1.*cup\.txt/]);
  await button(approval, "Accept").click();
  await expect(region(page, "History")).toContainText(/Plan accepted.*Plan rejected/s);

  await open(page, `${site}/tasks/${parent}`);
  await expect(region(page, "Plan")).toContainText("In a pot.");
  await expect(region(page, "Subtasks").locator(".row")).toHaveText([/Brew.*Review/, /Pour.*Pending/]);
  await expect(button(page, "Assign")).toHaveCount(0);
  await region(page, "Subtasks").getByRole("link", { name: "Pour the tea" }).click();
  await expect(fact(page, "Subtask of")).toContainText("Serve tea");
  await fact(page, "Depends on").getByRole("link").click();
  await expect(fact(page, "Needed by")).toContainText("Pour the tea");
  await expect(fact(page, "Holds files")).toHaveText("tea.txt");
});

test("files that are held are warned of, waited for and refused", async ({ api, model, shop, site, page }) => {
  model.script({ agent: "coder", told: "Row", calls: writes("menu/tea.txt"), says: "Added." });
  model.script({ agent: "coder", told: "Other", calls: writes("other.txt"), says: "Added." });
  const workspaceId = await addShop({ api, model, shop });
  const holder = await api.createTask({ workspaceId, title: "Row", role: "coder", files: ["menu"] });
  const other = await api.createTask({ workspaceId, title: "Other", role: "coder" });
  await api.untilApprovals(2);

  await open(page, `${site}/w/shop`);
  await button(page, "New task").click();
  await page.getByLabel("Title").fill("Add coffee");
  await expect(page.getByLabel("Labels")).toBeHidden();
  await page.getByText("Files, order and branches").click();
  await page.getByLabel("Labels").fill("Drinks, menu");
  await dialog(page).getByLabel("Files").fill("menu/coffee.txt");
  await expect(dialog(page).getByRole("status")).toContainText(`#${holder} holds menu.`);
  await page.getByLabel("Or pull request").fill("42");
  await page.getByText("Files, order and branches").click();
  await button(page, "Create task").click();
  await expect(dialog(page).getByRole("alert")).toContainText("no GitHub repository");
  await page.getByLabel("Or pull request").clear();
  await button(page, "Create task").click();
  const card = region(page, "Pending").getByRole("article");
  await expect(card).toContainText(`Waiting for #${holder}`);
  await expect(card.locator(".labels li")).toHaveText(["drinks", "menu"]);

  await open(page, `${site}/tasks/${other}`);
  await button(page, "Edit").click();
  await dialog(page).getByLabel("Files").fill("menu/*.txt");
  await button(page, "Save").click();
  await expect(dialog(page).getByRole("alert")).toContainText(`#${holder}`);
  await dialog(page).getByLabel("Files").fill("other.txt");
  await button(page, "Save").click();
  await expect(fact(page, "Holds files")).toHaveText("other.txt");
});

test("a task is edited, given a subtask and commented on", async ({ api, model, shop, site, page }) => {
  const workspaceId = await addShop({ api, model, shop });
  const first = await api.createTask({ workspaceId, title: "Grind" });
  const second = await api.createTask({ workspaceId, title: "Brew", dependsOn: [first] });
  const third = await api.createTask({ workspaceId, title: "Roast" });
  await open(page, `${site}/tasks/${first}`);

  await button(page, "Edit").click();
  await dialog(page).getByLabel("Priority").selectOption("Urgent");
  await page.getByLabel("Labels").fill("beans");
  await page.getByLabel("Depends on").fill(`#${second}`);
  await button(page, "Save").click();
  await expect(page.getByLabel("Depends on")).toHaveAccessibleDescription(/would be a cycle/);
  await page.getByLabel("Depends on").fill(`#${third}`);
  await button(page, "Save").click();
  await expect(fact(page, "Priority")).toHaveText("Urgent");
  await expect(fact(page, "Labels")).toHaveText("beans");
  await expect(fact(page, "Depends on")).toContainText("Roast");
  await expect(fact(page, "Needed by")).toContainText("Brew");
  await expect(region(page, "History")).toContainText("the priority to urgent");

  await button(page, "Add subtask").click();
  await page.getByLabel("Title").fill("Clean the mill");
  await dialog(page).getByLabel("Assign to").selectOption({ label: "Nobody yet" });
  await button(page, "Create task").click();
  await expect(region(page, "Subtasks")).toContainText(/Clean the mill.*Pending/);

  await page.getByLabel("Write on this task").fill("Not *too* fine <img src=/x>");
  await button(page, "Comment").click();
  await expect(region(page, "Comments")).toContainText(/ana.*Not too fine <img src=\/x>/s);
  await expect(page.getByLabel("Write on this task")).toBeEmpty();
  expect(model.journal).toEqual([]);
  await page.setViewportSize(PHONE);
  await open(page, page.url());
  expect(await sidewaysOverflow(page)).toEqual([]);
});

test("a new task can name its branches", async ({ api, model, shop, site, page }) => {
  await addShop({ api, model, shop });
  await open(page, `${site}/w/shop`);
  await button(page, "New task").click();
  await page.getByLabel("Title").fill("Finish the menu");
  await page.getByLabel("Assign to").selectOption({ label: "Nobody yet" });
  await page.getByText("Files, order and branches").click();
  await page.getByLabel("Start from branch").fill("draft");
  await page.getByLabel("Target branch").fill("next");
  await page.getByLabel("Its subtasks land").selectOption("shared");
  await button(page, "Create task").click();

  await page.getByRole("link", { name: "Finish the menu" }).click();
  await expect(fact(page, "Started from")).toHaveText("draft");
  await expect(fact(page, "Target")).toHaveText("next");
  await expect(fact(page, "Feature branch")).toContainText("finish-the-menu");
});

test("the tracker shows named checks, and what does not apply", async ({ api, model, shop, site, page }) => {
  model.script({ agent: "coder", told: "Add tea", calls: writes("docs/tea.txt"), says: "Added." });
  const workspaceId = await addShop({ api, model, shop });
  const between = '{ stage: CHECKS }, { stage: CHECKS, name: "Lint", command: "true" }, { stage: TEST, paths: "src" }';
  const pipeline = `stages: [{ stage: CODE }, ${between}, { stage: APPROVAL }, { stage: MERGE }], lowRiskPaths: "docs"`;
  await api.change(`setPipeline(workspaceId: ${workspaceId}, pipeline: { ${pipeline} })`);
  const titles = () => stages(page).evaluateAll((parts) => parts.map((part) => part.getAttribute("title")));

  await open(page, `${site}/tasks/${await api.createTask({ workspaceId, title: "Add tea", role: "coder" })}`);
  await expect
    .poll(titles)
    .toEqual([
      "Code: done",
      "Check: done",
      "Lint: done",
      "Test: does not apply",
      "Approval: does not apply",
      "Merge: done",
    ]);
  await open(page, `${site}/w/shop`);
  expect(await titles()).toEqual(["Code: done", "Checks: done", "Approval: does not apply", "Merge: done"]);
});

test("the merge queue shows while tasks wait to land", async ({ api, model, shop, site, page }) => {
  // Once the target has moved, the check of the first landing commit holds the queue up.
  const checkCommand = `test ! -e slow || sleep 600; ${CHECK}`;
  const workspaceId = await api.createWorkspace({ name: "shop", repoUrl: shop.folder, checkCommand });
  for (const title of ["Kettle", "Saucer"]) {
    model.script({ agent: "coder", told: title, calls: writes(`${title}.txt`), says: "Added." });
    await api.createTask({ workspaceId, title, role: "coder" });
  }
  const approvals = await api.untilApprovals(2);
  shop.commit("slow");
  await open(page, `${site}/w/shop`);
  const queue = region(page, "Merge queue");
  await expect(queue).toHaveCount(0);

  for (const { id } of approvals) await api.change(`decideApproval(input: { id: ${id}, approve: true })`);
  await expect(queue.getByRole("link")).toHaveText(approvals.map(({ task }) => new RegExp(`#${task.id}\\b`)));
  await queue.getByRole("link").last().click();
  await expect(fact(page, "Merge queue")).toHaveText("2 of 2");

  for (const { task } of approvals) await api.cancelTask(task.id);
  await expect(fact(page, "Merge queue")).toHaveCount(0);
});

test("a merged task is reverted by a task of its own", async ({ api, model, shop, site, page }) => {
  const [approval] = await addApprovals({ api, model, shop }, 1);
  await open(page, `${site}/tasks/${String(approval?.task.id)}`);
  await expect(button(page, "Revert")).toHaveCount(0);
  await button(page, "Approve").click();
  await button(page, "Revert").click();
  await button(page, "Yes, revert it").click();
  await expect(pageHeading(page)).toContainText('Revert "Row 1');

  await button(page, "Approve").click();
  await expect(fact(page, "Status")).toHaveText("Completed");
  expect(shop.git("diff", "--name-only", "main~2", "main")).toBe("");
  await fact(page, "Reverts").getByRole("link").click();
  await expect(fact(page, "Reverted by")).toContainText('Revert "Row 1');
  await expect(button(page, "Revert")).toHaveCount(0);
});
