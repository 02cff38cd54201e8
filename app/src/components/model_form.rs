//! Choosing and testing a model, in set-up and in the settings.

use cynic::{Enum, Id, InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{Button, Field, Fields, Form, Input, Notice, Problem, Tone};
use crate::api::{Mutation, schema};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "ModelSettings")]
pub(crate) struct Model {
    pub(crate) id: Id,
    provider: Provider,
    pub(crate) name: String,
    pub(crate) base_url: String,
    pub(crate) context_window: Option<i32>,
    has_key: bool,
    pub(crate) locked: bool,
    revision: String,
}

/// Where a form's model goes.
#[derive(Clone, Copy)]
pub(crate) enum Slot {
    Default,
    /// In place of the one that the form was filled from, or else beside the others.
    Own,
}

#[derive(Enum, Clone, Copy, PartialEq)]
enum Provider {
    Anthropic,
    Openai,
}

#[derive(QueryVariables)]
struct Setting {
    input: ModelInput,
}

#[derive(QueryVariables)]
struct Saving {
    id: Option<Id>,
    input: ModelInput,
}

#[derive(InputObject)]
struct ModelInput {
    provider: Provider,
    name: String,
    base_url: Option<String>,
    api_key: Option<String>,
    context_window: Option<i32>,
    revision: Option<String>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Setting")]
struct SetModel {
    #[arguments(input: $input)]
    #[cynic(rename = "setModel", alias)]
    _set: Model,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Saving")]
struct SaveModel {
    #[arguments(id: $id, input: $input)]
    #[cynic(rename = "saveModel", alias)]
    _saved: Model,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation")]
struct TestModel {
    test_model: Model,
}

impl Provider {
    fn choice(self) -> (&'static str, &'static str) {
        match self {
            Self::Anthropic => ("anthropic", "Anthropic"),
            Self::Openai => ("openai", "OpenAI, or a compatible server"),
        }
    }
}

/// For the default model. Its children stand beside its button.
#[component]
pub(crate) fn ModelForm(
    model: Signal<Option<Model>>,
    #[prop(into)] on_saved: Callback<()>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let beside = children.map(|children| children());
    match model.get().filter(|model| model.locked) {
        Some(model) => view! { <LockedModel model beside /> }.into_any(),
        None => view! { <ModelFields model place=Slot::Default on_saved beside /> }.into_any(),
    }
}

#[component]
pub(crate) fn ModelFields(
    model: Signal<Option<Model>>,
    place: Slot,
    #[prop(into)] on_saved: Callback<()>,
    beside: Option<AnyView>,
) -> impl IntoView {
    let fields = Fields::new("model");
    let providers = [Provider::Anthropic, Provider::Openai];
    let revision = model.get_untracked().map(|model| model.revision);
    let save = move || {
        let chosen = providers.into_iter().find(|provider| provider.choice().0 == fields.text("provider"));
        let input = ModelInput {
            provider: chosen.unwrap_or(Provider::Anthropic),
            name: fields.filled("name").unwrap_or_default(),
            base_url: fields.filled("baseUrl"),
            api_key: fields.filled("apiKey"),
            context_window: fields.number("contextWindow").map(|tokens| tokens as i32),
            revision: revision.clone(),
        };
        let (id, saved) = (model.get_untracked().map(|model| model.id), move || on_saved.run(()));
        match place {
            Slot::Default => fields.mutation.tell_then(Operation::<SetModel, _>::mutation(Setting { input }), saved),
            Slot::Own => fields.mutation.tell_then(Operation::<SaveModel, _>::mutation(Saving { id, input }), saved),
        }
    };
    // One provider's key must not go to the other's address just because the form still held it.
    let forget_address = move |_| {
        if model.get_untracked().is_some_and(|model| model.base_url == fields.text("baseUrl")) {
            fields.set("baseUrl", "");
        }
    };
    let key_hint = Signal::<String>::derive(move || match model.get() {
        Some(Model { has_key: true, .. }) => "Leave it empty to keep the stored key for this address.".into(),
        _ => "Stored encrypted, and never shown again. A local server may need none.".into(),
    });
    let (provider, name, base_url) =
        model.get().map(|model| (model.provider.choice().0, model.name, model.base_url)).unwrap_or_default();
    let window = model.get().and_then(|model| model.context_window).map(|tokens| tokens.to_string());
    view! {
        <Form fields on_submit=save>
            <Field
                fields
                name="provider"
                label="Provider"
                value=provider
                input=Input::choice(providers.map(Provider::choice))
                on:change=forget_address
            />
            <Field
                fields
                name="name"
                label="Model"
                input=Input::Code
                value=name
                required=true
                hint="The provider's id for it. It must be able to call tools."
            />
            <Field
                fields
                name="apiKey"
                label="API key"
                input=Input::Password
                autocomplete="new-password"
                hint=key_hint
            />
            <Field
                fields
                name="baseUrl"
                label="Base URL"
                input=Input::Code
                value=base_url
                hint="Leave it empty for the provider's own service. An OpenAI-compatible one ends in /v1."
            />
            <Field
                fields
                name="contextWindow"
                label="Context window"
                input=Input::Whole
                value=window.unwrap_or_default()
                placeholder="Optional"
                hint="In tokens. Without it, 200,000 is assumed until the server says that it is less."
            />
            <div class="actions">
                <Button class="primary" starts=fields.mutation>"Test and save"</Button>
                {beside}
            </div>
        </Form>
    }
}

#[component]
fn LockedModel(model: Model, beside: Option<AnyView>) -> impl IntoView {
    let testing = Mutation::new();
    let answered = RwSignal::new(None);
    let test = move || {
        answered.set(None);
        testing.send(Operation::mutation(()), move |tested: TestModel| answered.set(Some(tested.test_model.name)));
    };
    let notice =
        |name: String| view! { <Notice tone=Tone::Proven>{format!("{name} answered. Agents will use it.")}</Notice> };
    view! {
        <div class="form">
            <dl class="facts">
                <dt>"Provider"</dt>
                <dd>{model.provider.choice().1}</dd>
                <dt>"Model"</dt>
                <dd><code>{model.name}</code></dd>
                <dt>"Base URL"</dt>
                <dd><code>{model.base_url}</code></dd>
                <dt>"API key"</dt>
                <dd>{if model.has_key { "Set" } else { "None" }}</dd>
            </dl>
            <p class="muted">
                "Locked: " <code>"MUSTER_MODEL"</code> " sets this model. Change it where the server starts."
            </p>
            {move || answered.get().map(notice)}
            <Problem of=testing />
            <div class="actions">
                <Button starts=testing on_click=test>"Test model"</Button>
                {beside}
            </div>
        </div>
    }
}
