//! A workspace's pipeline, and the presets for one.

use cynic::{Id, Operation, QueryFragment};
use leptos::prelude::*;

use super::{Field, Fields, Input};
use crate::api::{Query, Stage, schema};

const PULL_REQUEST_PRESET: &str = "pull-request";

#[derive(QueryFragment, Clone, PartialEq)]
pub(crate) struct Pipeline {
    pub(crate) stages: Vec<PipelineStage>,
    pub(crate) low_risk_paths: Vec<String>,
    pub(crate) lead_accepts_plans: bool,
}

#[derive(QueryFragment, Clone, PartialEq)]
pub(crate) struct PipelineStage {
    pub(crate) stage: Stage,
    pub(crate) paths: Vec<String>,
    pub(crate) name: Option<String>,
    pub(crate) command: Option<String>,
    pub(crate) timeout_seconds: Option<i32>,
}

#[derive(QueryFragment, Clone, PartialEq)]
pub(crate) struct PipelinePreset {
    id: Id,
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) pipeline: Pipeline,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct Presets {
    pipeline_presets: Vec<PipelinePreset>,
}

pub(crate) fn with_presets(render: Box<dyn Fn(Vec<PipelinePreset>) -> AnyView + Send + Sync>) -> AnyView {
    Query::new(|| Operation::<Presets>::query(()), |_| false).view(move |data| render(data.get().pipeline_presets))
}

/// Chooses pull requests once the repository's branch turns out to be `protected`.
pub(super) fn preset_field(fields: Fields, protected: RwSignal<bool>) -> AnyView {
    with_presets(Box::new(move |presets| {
        let input = Input::choice(presets.iter().map(|preset| (preset.id.inner(), preset.name.as_str())));
        let hint = RwSignal::new(presets.first().map(|first| first.description.clone()).unwrap_or_default());
        let describe = move || {
            let chosen = presets.iter().find(|preset| preset.id.inner() == fields.text("preset"));
            hint.set(chosen.map(|preset| preset.description.clone()).unwrap_or_default());
        };
        let describe = Callback::from(describe);
        Effect::new(move || {
            if protected.get() {
                fields.set("preset", PULL_REQUEST_PRESET);
                describe.run(());
            }
        });
        view! { <Field fields name="preset" label="Pipeline" input hint on:change=move |_| describe.run(()) /> }
            .into_any()
    }))
}
