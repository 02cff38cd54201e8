//! A task at a glance.

use cynic::QueryFragment;
use leptos::prelude::*;

use super::{Spend, StageState, TaskStage, track::Track};
use crate::{
    api::{Agent, CheckCoverage, Priority, Stage, TaskStatus, is_unchecked, schema},
    clock::{Clock, Time},
    words,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Task")]
pub(crate) struct Card {
    pub(crate) number: i32,
    pub(crate) title: String,
    pub(crate) status: TaskStatus,
    pub(crate) status_reason: Option<String>,
    pub(crate) priority: Priority,
    pub(crate) agent: Option<Agent>,
    pub(crate) spend: Spend,
    pub(crate) labels: Vec<String>,
    pub(crate) moves: Vec<TaskStatus>,
    activity: Option<String>,
    activity_since: Option<Time>,
    pub(crate) stage: Stage,
    outline: Vec<Stage>,
    pending_approval: Option<Asked>,
    receipt: Option<CheckCoverage>,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Approval")]
struct Asked {
    why_not: Option<String>,
}

impl Card {
    pub(crate) fn needs_you(&self) -> bool {
        self.pending_approval.as_ref().is_some_and(|asked| asked.why_not.is_none())
    }

    pub(crate) fn awaits_decision(&self) -> bool {
        self.pending_approval.is_some()
    }

    pub(crate) fn track(&self, stages: Vec<TaskStage>) -> AnyView {
        let unchecked = is_unchecked(&self.receipt);
        view! { <Track stages status=self.status needs_you=self.needs_you() unchecked /> }.into_any()
    }

    /// Between two tools, a task that is in progress has no activity: its agent is waiting for the model.
    pub(crate) fn live_line(&self) -> Option<AnyView> {
        let activity = self.activity.clone().or((self.status == TaskStatus::InProgress).then(|| "Working".into()))?;
        Some(view! { <LiveLine activity since=self.activity_since /> }.into_any())
    }

    /// For where the task's own stages are too dear to ask for.
    pub(crate) fn outlined_track(&self) -> AnyView {
        self.track(self.outlined_stages())
    }

    fn outlined_stages(&self) -> Vec<TaskStage> {
        let stage = if self.stage == Stage::PlanApproval { Stage::Plan } else { self.stage };
        let reached = self.outline.iter().position(|&other| other == stage);
        let reached = reached.filter(|_| self.status != TaskStatus::Pending);
        let low_risk = self.receipt.as_ref().is_some_and(|receipt| receipt.low_risk);
        let state = |index, stage| match stage {
            _ if Some(index) > reached => StageState::Ahead,
            _ if Some(index) == reached && self.status != TaskStatus::Completed => StageState::Current,
            Stage::Checks if is_unchecked(&self.receipt) => StageState::Skipped,
            Stage::Approval if low_risk => StageState::Skipped,
            _ => StageState::Done,
        };
        let stages = self.outline.iter().enumerate();
        stages.map(|(index, &stage)| TaskStage { stage, name: None, state: state(index, stage) }).collect()
    }
}

/// What is happening right now, and for how long it has been.
#[component]
pub(crate) fn LiveLine(activity: String, since: Option<Time>) -> impl IntoView {
    let clock = expect_context::<Clock>();
    let elapsed = move || since.map(|since| clock.seconds_since(since)).filter(|&seconds| seconds > 0);
    view! {
        <p class="live-line working">
            <i class="pulse"></i>
            <span class="doing" title=activity.clone()>{activity.clone()}</span>
            <span class="elapsed">{move || elapsed().map(words::duration)}</span>
        </p>
    }
}

pub(crate) fn task_link(number: i32, title: &str) -> AnyView {
    let title = format!(" {title}");
    view! { <a href=format!("/tasks/{number}")><span class="muted">{format!("#{number}")}</span> {title}</a> }
        .into_any()
}
