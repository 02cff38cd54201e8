//! What each role is told. The prompts are the Markdown files beside this one, and a user's file of the same name in
//! the data folder's `roles` takes the place of one.

mod guides;

use std::io::ErrorKind;
use std::path::PathBuf;

pub(crate) use guides::Guides;
use muster_domain::agents::Role;
use muster_domain::chats::Platform;
use muster_domain::pipeline::fenced;
use muster_domain::tasks::Task;
use muster_domain::workspaces::Workspace;

use crate::halt::Halt;

macro_rules! prompts {
    ($($name:literal),*) => { [$(($name, include_str!(concat!($name, ".md")))),*] };
}

/// Each built-in prompt with its name: one for each role, and one for each way of working.
pub const PROMPTS: [(&str, &str); 13] = prompts!(
    "concierge",
    "lead",
    "coder",
    "reviewer",
    "tester",
    "architect",
    "pm",
    "security",
    "devops",
    "changing",
    "answering",
    "reviewing",
    "without_repository"
);

/// Empty for a name that [`PROMPTS`] lacks.
pub fn built_in_prompt(name: &str) -> &'static str {
    PROMPTS.iter().find(|(known, _)| *known == name).map_or("", |(_, text)| text)
}

pub(crate) struct Roles {
    folder: PathBuf,
}

impl Roles {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub(crate) async fn concierge(&self, person: &str, platform: Platform) -> Result<String, Halt> {
        Ok(format!("{}\nYou are talking with {person}, by way of: {platform}.", self.prompt("concierge").await?))
    }

    pub(crate) async fn worker(&self, role: Role, workspace: &Workspace, guide: &str) -> Result<String, Halt> {
        let method = match (&workspace.repo_url, role.writes()) {
            (None, _) => "without_repository",
            (Some(_), true) => "changing",
            (Some(_), false) => "answering",
        };
        self.system(role, method, workspace, guide).await
    }

    pub(crate) async fn reviewer(&self, workspace: &Workspace, guide: &str) -> Result<String, Halt> {
        self.system(Role::Reviewer, "reviewing", workspace, guide).await
    }

    async fn system(&self, role: Role, method: &str, workspace: &Workspace, guide: &str) -> Result<String, Halt> {
        let (role, method) = (self.prompt(&role.to_string()).await?, self.prompt(method).await?);
        let mut text = format!("{role}\n{method}\n# The workspace: {}\n\n{}", workspace.name, workspace.description);
        let commands = [
            ("Its set-up, which Muster runs for you", &workspace.setup_command),
            ("Its check", &workspace.check_command),
        ];
        for (what, command) in commands.into_iter().filter(|_| workspace.repo_url.is_some()) {
            text.extend(command.as_ref().map(|command| format!("\n\n{what}:\n\n{}", fenced(command))));
        }
        Ok(text + guide)
    }

    /// Read at the start of each run, so a change needs no restart.
    async fn prompt(&self, name: &str) -> Result<String, Halt> {
        let path = self.folder.join(name).with_extension("md");
        match tokio::fs::read_to_string(&path).await {
            Ok(text) => Ok(text),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(built_in_prompt(name).into()),
            Err(cause) => Err(Halt::Person(format!("The prompt {} cannot be read: {cause}.", path.display()))),
        }
    }
}

/// The first prompt of a run that does the task.
pub(crate) fn brief(task: &Task) -> String {
    let earlier =
        if task.work_commit.is_some() { "\n\nYour checkout holds earlier work on this: see git_diff." } else { "" };
    format!("{}{earlier}", assignment(task))
}

pub(crate) fn assignment(task: &Task) -> String {
    let mut text = format!("## Task {}\n\n{}", task.label(), task.description).trim_end().to_owned();
    if !task.instructions.is_empty() {
        text += &format!("\n\n### Added since, and overruling the above\n\n{}", task.instructions);
    }
    if !task.files.is_empty() {
        text += &format!("\n\nIt is meant to change only these paths: {}", task.files.join(", "));
    }
    text
}
