//! What each role is told. The prompts are the Markdown files beside this one.

use muster_domain::agents::Role;
use muster_domain::chats::Platform;
use muster_domain::pipeline::fenced;
use muster_domain::tasks::Task;
use muster_domain::workspaces::Workspace;

use crate::halt::Halt;
use crate::site::Site;

const GUIDE_BYTES: usize = 40_000;

pub(crate) fn concierge(person: &str, platform: Platform) -> String {
    format!("{}\nYou are talking with {person}, by way of: {platform}.", of(Role::Concierge))
}

pub(crate) fn worker(role: Role, workspace: &Workspace, guide: Option<&str>) -> String {
    let method = match (&workspace.repo_url, role.writes()) {
        (None, _) => include_str!("without_repository.md"),
        (Some(_), true) => include_str!("changing.md"),
        (Some(_), false) => include_str!("answering.md"),
    };
    system(role, method, workspace, guide)
}

pub(crate) fn reviewer(workspace: &Workspace, guide: Option<&str>) -> String {
    system(Role::Reviewer, include_str!("reviewing.md"), workspace, guide)
}

/// The first prompt of a run that does the task.
pub(crate) fn brief(task: &Task) -> String {
    let earlier =
        if task.work_commit.is_some() { "\n\nYour checkout holds earlier work on this: see git_diff." } else { "" };
    format!("{}{earlier}", assignment(task))
}

pub(crate) fn assignment(task: &Task) -> String {
    let mut text = format!("## Task {}\n\n{}", task.label(), task.description).trim_end().to_owned();
    if !task.files.is_empty() {
        text += &format!("\n\nIt is meant to change only these paths: {}", task.files.join(", "));
    }
    text
}

/// The repository's own instructions. They are read from the target branch, which no task can have changed unreviewed.
pub(crate) async fn guide(site: &Site, base: &str) -> Result<Option<String>, Halt> {
    let base = base.parse()?;
    let read = |name| site.repository.read_file(&base, name, GUIDE_BYTES);
    let (agents, claude) = tokio::try_join!(read("AGENTS.md"), read("CLAUDE.md"))?;
    Ok(agents.or(claude))
}

fn system(role: Role, method: &str, workspace: &Workspace, guide: Option<&str>) -> String {
    let mut text = format!("{}\n{method}\n# The workspace: {}\n\n{}", of(role), workspace.name, workspace.description);
    if let Some(check) = workspace.check_command.as_ref().filter(|_| workspace.repo_url.is_some()) {
        text += &format!("\n\nIts check command:\n\n{}", fenced(check));
    }
    if let Some(guide) = guide {
        text += &format!("\n\n# The repository's instructions for agents\n\n{guide}");
    }
    text
}

fn of(role: Role) -> &'static str {
    match role {
        Role::Concierge => include_str!("concierge.md"),
        Role::Lead => include_str!("lead.md"),
        Role::Coder => include_str!("coder.md"),
        Role::Reviewer => include_str!("reviewer.md"),
        Role::Tester => include_str!("tester.md"),
        Role::Architect => include_str!("architect.md"),
        Role::Pm => include_str!("pm.md"),
        Role::Security => include_str!("security.md"),
        Role::Devops => include_str!("devops.md"),
    }
}
