//! What each role is told. The prompts are the Markdown files beside this one, and a user's file of the same name in
//! the data folder's `roles` takes the place of one. A role's own prompt, from the dashboard, goes before both.

mod guides;

use std::io::ErrorKind;
use std::path::PathBuf;

pub(crate) use guides::Guides;
use muster_domain::Db;
use muster_domain::agents::roles::{self, RoleDefinition};
use muster_domain::agents::{Agent, Role};
use muster_domain::chats::Conversation;
use muster_domain::pipeline::fenced;
use muster_domain::tasks::{Stage, Task};
use muster_domain::workspaces::Workspace;

use crate::halt::Halt;

macro_rules! prompts {
    ($($name:literal),*) => { [$(($name, include_str!(concat!($name, ".md")))),*] };
}

/// Each built-in prompt with its name: one for each role, and one for each way of working.
pub const PROMPTS: [(&str, &str); 17] = prompts!(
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
    "planning",
    "reviewing",
    "testing",
    "judging_plans",
    "messaging",
    "without_repository"
);

/// Empty for a name that [`PROMPTS`] lacks.
pub fn built_in_prompt(name: &str) -> &'static str {
    PROMPTS.iter().find(|(known, _)| *known == name).map_or("", |(_, text)| text)
}

/// An agent, and the role that it has in one run.
pub(crate) struct Part {
    pub(crate) agent: Agent,
    pub(crate) role: RoleDefinition,
}

impl Part {
    pub(crate) async fn own(db: &Db, agent: Agent) -> Result<Self, Halt> {
        let mut role = roles::named(db, &agent.role_name).await?;
        role.withheld_tools.0.extend(agent.withheld_tools.iter().cloned());
        Ok(Self { role, agent })
    }

    /// Whoever stands in for a stage's usual role gets that role's prompt and tools.
    pub(crate) async fn judging(db: &Db, agent: Agent, stage: Stage) -> Result<Self, Halt> {
        match stage.judges().first().filter(|&&usual| usual != agent.role) {
            Some(usual) => Ok(Self { role: roles::named(db, &usual.to_string()).await?, agent }),
            None => Self::own(db, agent).await,
        }
    }
}

pub(crate) struct Roles {
    folder: PathBuf,
}

impl Roles {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub(crate) async fn concierge(&self, part: &Part, person: &str, at: &Conversation) -> Result<String, Halt> {
        let group = at.group_id.map(|_| {
            " This is a group, where others read along. You see only the workspaces that an admin has linked to it \
             with \"/link WORKSPACE\"."
        });
        let (character, platform) = (self.character(part).await?, at.platform);
        Ok(format!("{character}\nYou are talking with {person}, by way of: {platform}.{}", group.unwrap_or_default()))
    }

    pub(crate) async fn worker(&self, part: &Part, workspace: &Workspace, guide: &str) -> Result<String, Halt> {
        let role = part.role.based_on;
        let method = match (&workspace.repo_url, role.writes()) {
            (None, _) => "without_repository",
            (Some(_), true) => "changing",
            (Some(_), false) if role.plans() => "planning",
            (Some(_), false) => "answering",
        };
        self.system(part, method, workspace, guide).await
    }

    pub(crate) async fn judge(
        &self,
        part: &Part,
        stage: Stage,
        workspace: &Workspace,
        guide: &str,
    ) -> Result<String, Halt> {
        let method = match stage {
            Stage::PlanApproval => "judging_plans",
            Stage::Test => "testing",
            _ => "reviewing",
        };
        self.system(part, method, workspace, guide).await
    }

    /// For an agent that answers messages.
    pub(crate) async fn correspondent(&self, part: &Part, workspace: &Workspace) -> Result<String, Halt> {
        self.system(part, "messaging", workspace, &format!("\n\nYour name is {}.", part.agent.name)).await
    }

    pub(crate) async fn of_role(&self, role: Role) -> Result<String, Halt> {
        self.prompt(&role.to_string()).await
    }

    /// Who the agent is.
    async fn character(&self, Part { agent, role }: &Part) -> Result<String, Halt> {
        let prompt = match &role.prompt {
            Some(own) => format!("{own}\n"),
            None => self.of_role(role.based_on).await?,
        };
        Ok(if agent.instructions.is_empty() { prompt } else { format!("{prompt}\n{}\n", agent.instructions) })
    }

    async fn system(&self, part: &Part, method: &str, workspace: &Workspace, guide: &str) -> Result<String, Halt> {
        let (role, method) = (self.character(part).await?, self.prompt(method).await?);
        let mut text = format!("{role}\n{method}\n# The workspace: {}\n\n{}", workspace.name, workspace.description);
        let setup =
            workspace.setup_command.clone().map(|command| ("Its set-up, which Muster runs for you".into(), command));
        let checks = workspace.pipeline.stages.iter().filter_map(|rule| {
            let scope = if rule.paths.is_empty() {
                String::new()
            } else {
                format!(", for changes to {}", rule.paths.join(", "))
            };
            Some((format!("Its check{scope}"), rule.gate(workspace)?.command))
        });
        for (what, command) in setup.into_iter().chain(checks).filter(|_| workspace.repo_url.is_some()) {
            text += &format!("\n\n{what}:\n\n{}", fenced(&command));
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
    let held = match (task.start_pull_request, &task.start_branch) {
        (Some(number), _) => format!("the change of pull request {number}"),
        (_, Some(branch)) => format!("the change of the branch {branch}"),
        (None, None) => "earlier work on this".into(),
    };
    let mut text = assignment(task);
    if task.work_commit.is_some() {
        text += &format!("\n\nYour checkout holds {held}: see git_diff.");
    }
    if task.stage == Stage::Plan {
        text += "\n\nThis workspace wants a plan first. Read what you need, and call submit_plan_approval with what you would change, in which files, and how you would test it. You can change nothing until it is accepted.";
    }
    text
}

pub(crate) fn assignment(task: &Task) -> String {
    let mut text = format!("## Task {}\n\n{}", task.label(), task.description).trim_end().to_owned();
    if let Some(plan) = &task.plan {
        let whose = if task.parent_id.is_some() {
            "The accepted plan that this task is one part of"
        } else {
            "Its accepted plan"
        };
        text += &format!("\n\n### {whose}\n\n{plan}");
    }
    if !task.instructions.is_empty() {
        text += &format!("\n\n### Added since, and overruling the above\n\n{}", task.instructions);
    }
    if !task.files.is_empty() {
        text +=
            &format!("\n\nIt holds these paths, which no other task may change meanwhile: {}", task.files.join(", "));
    }
    text
}
