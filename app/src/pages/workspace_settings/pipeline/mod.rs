//! What a change has to pass in a workspace.

mod form;
mod stages;

pub(super) use form::PipelineForm;
use leptos::prelude::*;

use crate::{api::Stage, components::*, words};

pub(super) fn summary(Pipeline { stages, low_risk_paths, lead_accepts_plans }: Pipeline) -> AnyView {
    let rows: Vec<_> = stages.into_iter().zip(1..).map(|(stage, place)| row(place, stage)).collect();
    let facts = Facts::default()
        .one("Low-risk paths", chips(low_risk_paths, "paths").or_else(|| Some("None".into_any())))
        .text("Plans accepted by", plan_judge(lead_accepts_plans));
    view! { <ol class="rows pipeline" aria-label="Stages">{rows}</ol> {facts.view()} }.into_any()
}

fn row(place: i32, PipelineStage { stage, paths, name, command, timeout_seconds }: PipelineStage) -> AnyView {
    let limit = timeout_seconds.map(|seconds| format!("up to {}", words::duration(seconds.into())));
    let what = command.map_or_else(|| view! { <span class="muted">{purpose(stage)}</span> }.into_any(), code);
    view! {
        <li class="row slim">
            <span class="muted">{place}</span>
            <b>{name.unwrap_or_else(|| stage.label().into())}</b>
            <div class="grow">{what} {chips(paths, "paths")}</div>
            <span class="muted">{limit}</span>
        </li>
    }
    .into_any()
}

fn purpose(stage: Stage) -> &'static str {
    match stage {
        Stage::Plan | Stage::PlanApproval => "A plan is accepted first",
        Stage::Code => "An agent makes the change",
        Stage::Checks => "The workspace's check command",
        Stage::Review => "Another agent reads it",
        Stage::Test => "The tester writes and runs tests",
        Stage::Security => "An agent looks for weaknesses",
        Stage::Approval => "A person decides",
        Stage::Merge => "Muster merges it",
        Stage::PullRequest => "It is merged on GitHub",
    }
}

fn plan_judge(lead_accepts_plans: bool) -> &'static str {
    if lead_accepts_plans { "The lead or a person" } else { "A person" }
}
