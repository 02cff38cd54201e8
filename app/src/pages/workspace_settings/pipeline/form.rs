//! Editing a pipeline. The server judges it, so that its rules are written once.

use cynic::{Id, InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{
    plan_judge,
    stages::{PipelineStageInput, Stages},
};
use crate::{
    api::{Stage, WorkspaceLink, schema},
    components::*,
};

const LOW_RISK_HINT: &str = "A change that keeps to these needs no approval. One that touches build, test or CI \
    configuration, or removes or skips tests, always needs a person.";

#[derive(QueryVariables)]
struct Setting {
    workspace: Id,
    pipeline: PipelineInput,
    revision: String,
}

#[derive(InputObject)]
struct PipelineInput {
    stages: Vec<PipelineStageInput>,
    low_risk_paths: Vec<String>,
    lead_accepts_plans: bool,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Setting")]
struct SetPipeline {
    #[arguments(workspaceId: $workspace, pipeline: $pipeline, revision: $revision)]
    #[cynic(rename = "setPipeline", alias)]
    _set: WorkspaceLink,
}

#[component]
pub(crate) fn PipelineForm(workspace: StoredValue<Id>, pipeline: Pipeline, editing: DialogState) -> impl IntoView {
    let fields = Fields::new("pipeline");
    let stages = Stages::new(fields);
    stages.replace(pipeline.stages);
    let save = move || {
        let pipeline = PipelineInput {
            stages: stages.read(),
            low_risk_paths: fields.lines("lowRiskPaths"),
            lead_accepts_plans: fields.text("leadAcceptsPlans") == plan_judge(true),
        };
        let setting = Setting { workspace: workspace.get_value(), pipeline, revision: editing.revision() };
        fields.mutation.tell_then(Operation::<SetPipeline, _>::mutation(setting), move || editing.finish());
    };
    let judges = Input::choice([false, true].map(|lead| (plan_judge(lead), plan_judge(lead))));
    let presets = with_presets(Box::new(move |presets| {
        presets.into_iter().map(|preset| preset_button(fields, stages, preset)).collect::<Vec<_>>().into_any()
    }));
    let additions = [Stage::Plan, Stage::Checks, Stage::Review, Stage::Test, Stage::Security];
    view! {
        <Form fields class="pipeline-form" on_submit=save>
            <div class="actions" role="group" aria-label="Presets">
                <span class="muted">"Start from"</span>
                {presets}
            </div>
            <ol class="rows" aria-label="Stages">{stages.view()}</ol>
            <div class="actions" role="group" aria-label="Add a stage">
                <span class="muted">"Add"</span>
                {Vec::from(additions.map(|stage| stages.add_button(stage)))}
            </div>
            <Field
                fields
                name="lowRiskPaths"
                label="Low-risk paths"
                input=Input::Script
                value=pipeline.low_risk_paths.join("\n")
                placeholder="One a line, such as docs or *.md"
                hint=LOW_RISK_HINT
            />
            <Field
                fields
                name="leadAcceptsPlans"
                label="Plans are accepted by"
                input=judges
                value=plan_judge(pipeline.lead_accepts_plans)
            />
            <div class="actions"><Button class="primary" starts=fields.mutation>"Save"</Button></div>
        </Form>
    }
}

fn preset_button(fields: Fields, stages: Stages, preset: PipelinePreset) -> AnyView {
    let PipelinePreset { name, description, pipeline, .. } = preset;
    let apply = move || {
        stages.replace(pipeline.stages.clone());
        fields.set("lowRiskPaths", &pipeline.low_risk_paths.join("\n"));
        fields.set("leadAcceptsPlans", plan_judge(pipeline.lead_accepts_plans));
    };
    view! { <Button on_click=apply attr:title=description>{name}</Button> }.into_any()
}
