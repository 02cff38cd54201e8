use async_graphql::{Context, Enum, ID, InputObject, Object, SimpleObject};
use muster_domain::{Result, workspaces};

use super::Workspace;
use crate::context::{Call, known};
use crate::tasks::Stage;

#[derive(Default)]
pub(crate) struct PipelineQuery;

#[Object]
impl PipelineQuery {
    async fn pipeline_presets(&self, ctx: &Context<'_>) -> Result<Vec<PipelinePreset>> {
        ctx.actor()?;
        let described = |workspaces::Preset { id, name, description, pipeline }| PipelinePreset {
            id: id.into(),
            name,
            description,
            pipeline: pipeline.into(),
        };
        Ok(workspaces::presets().map(described).into())
    }
}

#[derive(Default)]
pub(crate) struct PipelineMutation;

#[Object]
impl PipelineMutation {
    /// Tasks under way follow it from their next stage on, and pass any that they lack before they merge.
    async fn set_pipeline(
        &self,
        ctx: &Context<'_>,
        workspace_id: ID,
        pipeline: Pipeline,
        revision: Option<String>,
    ) -> Result<Workspace> {
        let set = ctx.write(async move |tx, actor| {
            workspaces::set_pipeline(
                &tx,
                &actor,
                known(&workspace_id, "workspace")?,
                pipeline.into(),
                revision.as_deref(),
            )
            .await
        });
        set.await.map(Workspace::from)
    }

    async fn set_commit_style(
        &self,
        ctx: &Context<'_>,
        workspace_id: ID,
        style: CommitStyle,
        revision: Option<String>,
    ) -> Result<Workspace> {
        let style = workspaces::CommitStyle { author: style.author, message: style.message, merge: style.merge.into() };
        let set = ctx.write(async move |tx, actor| {
            workspaces::set_commit_style(&tx, &actor, known(&workspace_id, "workspace")?, style, revision.as_deref())
                .await
        });
        set.await.map(Workspace::from)
    }
}

#[derive(SimpleObject)]
struct PipelinePreset {
    id: ID,
    name: &'static str,
    description: &'static str,
    pipeline: Pipeline,
}

#[derive(SimpleObject, InputObject)]
#[graphql(input_name = "PipelineInput")]
pub(super) struct Pipeline {
    /// PLAN if wanted, CODE, then CHECKS, REVIEW, TEST and SECURITY in any order, APPROVAL, and MERGE or PULL_REQUEST.
    /// Exactly one check has no command.
    stages: Vec<PipelineStage>,
    /// A change that keeps to these paths or globs, and is not flagged, needs no person's approval.
    #[graphql(default)]
    low_risk_paths: Vec<String>,
    /// Lets the lead accept other agents' plans.
    #[graphql(default)]
    lead_accepts_plans: bool,
}

#[derive(SimpleObject, InputObject)]
#[graphql(input_name = "PipelineStageInput")]
struct PipelineStage {
    stage: Stage,
    /// It applies only to changes that touch one of these paths or globs. With none, to all.
    #[graphql(default)]
    paths: Vec<String>,
    /// For a check.
    name: Option<String>,
    /// For a check. Without one, it runs the workspace's check command.
    command: Option<String>,
    /// For a check. By default an hour.
    timeout_seconds: Option<u32>,
}

#[derive(SimpleObject, InputObject)]
#[graphql(input_name = "CommitStyleInput")]
pub(super) struct CommitStyle {
    /// As `Name <address>`. Without one, each agent is the author of its own work.
    author: Option<String>,
    /// A template, with `{title}`, `{summary}`, `{number}` and `{agent}`. Blank gives the usual one.
    #[graphql(default)]
    message: String,
    merge: MergeStyle,
}

#[derive(Clone, Copy, PartialEq, Eq, Enum)]
#[graphql(remote = "workspaces::MergeStyle")]
enum MergeStyle {
    /// One commit on top of the target.
    Squash,
    /// The approved commit itself, and a merge commit.
    MergeCommit,
}

impl From<workspaces::Pipeline> for Pipeline {
    fn from(workspaces::Pipeline { stages, low_risk_paths, lead_accepts_plans }: workspaces::Pipeline) -> Self {
        let shown = |workspaces::Rule { stage, paths, name, command, timeout_seconds }| PipelineStage {
            stage: stage.into(),
            paths,
            name,
            command,
            timeout_seconds,
        };
        Self { stages: stages.into_iter().map(shown).collect(), low_risk_paths, lead_accepts_plans }
    }
}

impl From<Pipeline> for workspaces::Pipeline {
    fn from(Pipeline { stages, low_risk_paths, lead_accepts_plans }: Pipeline) -> Self {
        let rule = |PipelineStage { stage, paths, name, command, timeout_seconds }| workspaces::Rule {
            stage: stage.into(),
            paths,
            name,
            command,
            timeout_seconds,
        };
        Self { stages: stages.into_iter().map(rule).collect(), low_risk_paths, lead_accepts_plans }
    }
}

impl From<workspaces::CommitStyle> for CommitStyle {
    fn from(workspaces::CommitStyle { author, message, merge }: workspaces::CommitStyle) -> Self {
        Self { author, message, merge: merge.into() }
    }
}
