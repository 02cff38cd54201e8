//! A workspace's stages: what a change has to pass, in which order, and what needs no person.

use std::time::Duration;

use sea_orm::ActiveValue::Set;
use serde::{Deserialize, Serialize};

use super::record::ActiveModel;
use super::{CHECK_COMMAND, Workspace, change, get};
use crate::input::{Field, within_limit};
use crate::paths::{self, Pattern};
use crate::receipts::ChangedFile;
use crate::tasks::Stage;
use crate::{Actor, Error, Json, Result, Right, Tx, WorkspaceId};

const FIELD: &str = "stages";
const NAME: Field = Field { name: FIELD, label: "check's name", max_chars: 60 };
const EVERYTHING: &str = "**";
const MAX_STAGES: usize = 30;
/// Long enough for a cold build of a large project. A check that hangs holds its task this long.
pub const USUAL_DEADLINE: Duration = Duration::from_secs(60 * 60);
const MAX_DEADLINE_SECONDS: u32 = 6 * 60 * 60;
/// The name of the check that runs the workspace's own command.
const MAIN_CHECK: &str = "Check";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pipeline {
    pub stages: Vec<Rule>,
    /// A change that keeps to these, and is not flagged, needs no person's approval.
    pub low_risk_paths: Vec<String>,
    pub lead_accepts_plans: bool,
}

/// One stage of a pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    pub stage: Stage,
    /// It applies only to changes that touch one of these. With none, to all.
    pub paths: Vec<String>,
    /// This and the rest are for a check.
    pub name: Option<String>,
    /// Without one, it runs the workspace's check command.
    pub command: Option<String>,
    pub timeout_seconds: Option<u32>,
}

/// A command that the server runs on a commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gate {
    pub name: String,
    pub command: String,
    pub deadline: Duration,
}

#[derive(Clone, Debug)]
pub struct Preset {
    pub id: &'static str,
    pub name: &'static str,
    pub description: &'static str,
    pub pipeline: Pipeline,
}

pub fn presets() -> [Preset; 4] {
    use Stage::{Approval, Checks, Code, Merge, Plan, PullRequest, Review, Security, Test};
    let preset = |id, name, description, pipeline| Preset { id, name, description, pipeline };
    let on_github = Pipeline {
        low_risk_paths: vec![EVERYTHING.into()],
        ..Pipeline::of(&[Code, Checks, Review, Approval, PullRequest])
    };
    [
        preset("standard", "Standard", "An agent reviews each change, and you approve the merge.", Pipeline::default()),
        preset("quick", "Quick", "You are the only reviewer.", Pipeline::of(&[Code, Checks, Approval, Merge])),
        preset(
            "thorough",
            "Thorough",
            "You approve a plan first, and a tester and a security reviewer join in.",
            Pipeline::of(&[Plan, Code, Checks, Review, Test, Security, Approval, Merge]),
        ),
        preset(
            "pull-request",
            "Pull request",
            "You review and merge on GitHub. Only flagged changes ask you here first.",
            on_github,
        ),
    ]
}

/// Tasks under way follow it from their next stage on, and pass any that they lack before they merge.
pub async fn set_pipeline(
    tx: &Tx,
    actor: &Actor,
    id: WorkspaceId,
    pipeline: Pipeline,
    revision: Option<&str>,
) -> Result<Workspace> {
    actor.require(Right::Administer)?;
    let old = get(tx, id).await?;
    old.pipeline_revision().admit(revision, "this pipeline")?;
    let pipeline = pipeline.checked(old.github_repo.as_deref())?;
    let waives_all = |pipeline: &Pipeline| pipeline.low_risk_paths.iter().any(|path| path == EVERYTHING);
    let stops_asking_github = (old.pipeline.delivery(), pipeline.delivery()) == (Stage::PullRequest, Stage::Merge);
    if stops_asking_github && waives_all(&old.pipeline) && waives_all(&pipeline) {
        let fault =
            "All paths are low-risk, so without pull requests changes would merge with no person at all. Take ** out.";
        return Err(Error::invalid("lowRiskPaths", fault));
    }
    change(
        tx,
        actor,
        ActiveModel { id: Set(id), pipeline: Set(Json(pipeline)), ..Default::default() },
        "the pipeline of",
    )
    .await
}

impl Default for Pipeline {
    fn default() -> Self {
        Self::of(&[Stage::Code, Stage::Checks, Stage::Review, Stage::Approval, Stage::Merge])
    }
}

impl Pipeline {
    /// Merge or pull request.
    pub fn delivery(&self) -> Stage {
        self.stages.last().map_or(Stage::Merge, |rule| rule.stage)
    }

    /// Both sides of a rename count.
    pub(crate) fn is_low_risk(&self, files: &[ChangedFile]) -> bool {
        let low_risk = Pattern::all(&self.low_risk_paths);
        files.iter().flat_map(ChangedFile::paths).all(|path| low_risk.covers_plainly(path))
    }

    /// A task that declares no files may touch any.
    pub(crate) fn wants_plan_for(&self, declared: &[String]) -> bool {
        let applies = |paths: &[String]| {
            paths.is_empty() || declared.is_empty() || Pattern::all(paths).overlaps(&Pattern::all(declared))
        };
        self.stages.iter().any(|rule| rule.stage == Stage::Plan && applies(&rule.paths))
    }

    pub(super) fn preset(id: Option<&str>) -> Result<Self> {
        let Some(id) = id else { return Ok(Self::default()) };
        let found = presets().into_iter().find(|preset| preset.id.eq_ignore_ascii_case(id.trim()));
        let ids = presets().map(|preset| preset.id).join(", ");
        Ok(found
            .ok_or_else(|| Error::invalid("preset", format!("There is no such preset. Choose from {ids}.")))?
            .pipeline)
    }

    pub(super) fn checked(self, github_repo: Option<&str>) -> Result<Self> {
        within_limit(FIELD, self.stages.len(), MAX_STAGES)?;
        let stages: Vec<_> = self.stages.into_iter().map(Rule::checked).collect::<Result<_>>()?;
        let pipeline = Self { stages, low_risk_paths: paths::cleaned("lowRiskPaths", &self.low_risk_paths)?, ..self };
        match pipeline.fault(github_repo) {
            Some(fault) => Err(Error::invalid(FIELD, fault)),
            None => Ok(pipeline),
        }
    }

    fn fault(&self, github_repo: Option<&str>) -> Option<&'static str> {
        use Stage::{Approval, Checks, Code, Merge, Plan, PullRequest, Review, Security, Test};
        let kinds: Vec<_> = self.stages.iter().map(|rule| rule.stage).collect();
        let [Code, between @ .., Approval, Merge | PullRequest] = kinds.strip_prefix(&[Plan]).unwrap_or(&kinds) else {
            return Some(
                "A pipeline starts with the coder, perhaps after a plan, and ends with the approval and then a merge or a pull request.",
            );
        };
        let names: Vec<_> =
            self.stages.iter().map(|rule| (rule.stage, rule.name.as_deref().map(str::to_lowercase))).collect();
        if !between.iter().all(|stage| matches!(stage, Checks | Review | Test | Security)) {
            Some("Only checks, the reviewer, the tester and security can stand between the coder and the approval.")
        } else if self.stages.iter().filter(|rule| rule.stage == Checks && rule.command.is_none()).count() != 1 {
            Some("Exactly one check has no command of its own. It runs the workspace's check command, if there is one.")
        } else if (1..names.len()).any(|index| names[..index].contains(&names[index])) {
            Some("A stage is listed twice, or two checks have the same name.")
        } else {
            (self.delivery() == PullRequest && github_repo.is_none())
                .then_some("Pull requests need the workspace's GitHub repository, as owner/name.")
        }
    }

    fn of(stages: &[Stage]) -> Self {
        Self {
            stages: stages.iter().copied().map(Rule::new).collect(),
            low_risk_paths: Vec::new(),
            lead_accepts_plans: false,
        }
    }
}

impl Rule {
    pub fn new(stage: Stage) -> Self {
        Self {
            stage,
            paths: Vec::new(),
            name: (stage == Stage::Checks).then(|| MAIN_CHECK.into()),
            command: None,
            timeout_seconds: None,
        }
    }

    /// Either side of a rename counts.
    pub fn applies_to(&self, files: &[ChangedFile]) -> bool {
        let watched = Pattern::all(&self.paths);
        self.paths.is_empty() || files.iter().flat_map(ChangedFile::paths).any(|path| watched.covers(path))
    }

    /// `None` unless it is a check that has something to run.
    pub fn gate(&self, workspace: &Workspace) -> Option<Gate> {
        let command = self.command.clone().or_else(|| workspace.check_command.clone())?;
        let deadline = self.timeout_seconds.map_or(USUAL_DEADLINE, |seconds| Duration::from_secs(seconds.into()));
        Some(Gate { name: self.name.clone()?, command, deadline })
    }

    fn checked(self) -> Result<Self> {
        let (stage, paths) = (self.stage, paths::cleaned(FIELD, &self.paths)?);
        let (name, command) = (
            NAME.optional(self.name.as_deref())?,
            Field { name: FIELD, ..CHECK_COMMAND }.optional(self.command.as_deref())?,
        );
        let refused = |fault: String| Err(Error::invalid(FIELD, fault));
        if !paths.is_empty() && matches!(stage, Stage::Code | Stage::Approval | Stage::Merge | Stage::PullRequest) {
            return refused(format!(
                "The {stage} stage holds for all paths. Low-risk paths are how changes go without approval."
            ));
        }
        if stage != Stage::Checks {
            let bare = name.is_none() && command.is_none() && self.timeout_seconds.is_none();
            return if bare {
                Ok(Self { paths, ..Self::new(stage) })
            } else {
                refused("Only a check has a name, a command or a time limit.".into())
            };
        }
        if self.timeout_seconds.is_some_and(|seconds| !(1..=MAX_DEADLINE_SECONDS).contains(&seconds)) {
            return refused(format!("A check's time limit is from 1 to {MAX_DEADLINE_SECONDS} seconds."));
        }
        let name = NAME.line(name.as_deref().unwrap_or(if command.is_none() { MAIN_CHECK } else { "" }))?;
        Ok(Self { paths, name: Some(name), command, ..self })
    }
}

impl Workspace {
    /// The checks for a change to these files, in order.
    pub fn gates_for(&self, files: &[ChangedFile]) -> Vec<Gate> {
        self.pipeline.stages.iter().filter(|rule| rule.applies_to(files)).filter_map(|rule| rule.gate(self)).collect()
    }

    /// All of its checks, whatever paths they are for.
    pub fn gates(&self) -> Vec<Gate> {
        self.pipeline.stages.iter().filter_map(|rule| rule.gate(self)).collect()
    }
}
