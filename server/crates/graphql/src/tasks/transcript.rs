use async_graphql::{Context, Enum, ID, Object, SimpleObject};
use chrono::{DateTime, Utc};
use muster_domain::runs::{self, StoredStep, Turn};
use muster_domain::{AgentId, Result};

use crate::agents::Agent;
use crate::batch::{Batched, Loader};
use crate::context::Call;
use crate::markdown;

pub(crate) struct Step(Batched<StoredStep, Loaders>);

#[derive(Default)]
struct Loaders {
    agent: Loader<AgentId, Agent>,
}

#[Object]
impl Step {
    async fn id(&self) -> ID {
        self.0.id.into()
    }

    async fn kind(&self) -> StepKind {
        match *self.0.step {
            runs::Step::Prompt(_) => StepKind::Prompt,
            runs::Step::Compaction(_) => StepKind::Compaction,
            runs::Step::Turn(_) => StepKind::Prose,
            runs::Step::Intent { .. } | runs::Step::Result(_) => StepKind::Tool,
        }
    }

    async fn agent(&self, ctx: &Context<'_>) -> Result<&Agent> {
        let load = || Agent::by_ids(ctx.db(), self.0.keys(|step| [step.agent_id]));
        self.0.loaders().agent.one(self.0.agent_id, load).await
    }

    /// For PROMPT and PROSE.
    async fn html(&self) -> Option<String> {
        match &*self.0.step {
            runs::Step::Prompt(runs::Prompt { text, .. }) | runs::Step::Turn(Turn { text, .. }) => {
                Some(markdown::to_html(text))
            }
            runs::Step::Intent { .. } | runs::Step::Result(_) | runs::Step::Compaction(_) => None,
        }
    }

    /// For TOOL.
    async fn tool(&self) -> Option<ToolUse<'_>> {
        let runs::Step::Result(result) = &*self.0.step else { return None };
        Some(ToolUse { label: &result.label, output: &result.output, failed: result.failed })
    }

    async fn created_at(&self) -> DateTime<Utc> {
        self.0.created_at
    }
}

impl Step {
    pub(super) fn all(records: Vec<StoredStep>) -> impl Iterator<Item = Self> {
        Batched::all(records).map(Self)
    }
}

/// PROMPT is what the agent was told, PROSE what it said, TOOL a call with its result.
#[derive(Clone, Copy, PartialEq, Eq, Enum)]
enum StepKind {
    Prompt,
    Prose,
    Tool,
    /// Earlier steps were shortened to fit the model's context. It has neither `html` nor `tool`.
    Compaction,
}

#[derive(SimpleObject)]
struct ToolUse<'a> {
    /// One line, such as `Edited src/cart.rs +12 −3`.
    label: &'a str,
    output: &'a str,
    failed: bool,
}
