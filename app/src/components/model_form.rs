//! Choosing and testing the model, in set-up and in the settings.

use cynic::{Enum, InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{Button, Field, Fields, Form, Input, Notice, Problem, Tone};
use crate::api::{Mutation, schema};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "ModelSettings")]
pub(crate) struct Model {
    provider: Provider,
    name: String,
    base_url: String,
    has_key: bool,
    locked: bool,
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

#[derive(InputObject)]
struct ModelInput {
    provider: Provider,
    name: String,
    base_url: Option<String>,
    api_key: Option<String>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Setting")]
struct SetModel {
    #[arguments(input: $input)]
    set_model: Model,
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

/// Its children stand beside its button.
#[component]
pub(crate) fn ModelForm(
    model: Signal<Option<Model>>,
    #[prop(optional, into)] on_saved: Option<Callback<()>>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let beside = children.map(|children| children());
    match model.get().filter(|model| model.locked) {
        Some(model) => view! { <LockedModel model beside /> }.into_any(),
        None => view! { <ModelFields model on_saved beside /> }.into_any(),
    }
}

#[component]
fn ModelFields(model: Signal<Option<Model>>, on_saved: Option<Callback<()>>, beside: Option<AnyView>) -> impl IntoView {
    let fields = Fields::new("model");
    let answered = RwSignal::new(None);
    let providers = [Provider::Anthropic, Provider::Openai];
    let save = move || {
        let chosen = providers.into_iter().find(|provider| provider.choice().0 == fields.text("provider"));
        let input = ModelInput {
            provider: chosen.unwrap_or(Provider::Anthropic),
            name: fields.filled("name").unwrap_or_default(),
            base_url: fields.filled("baseUrl"),
            api_key: fields.filled("apiKey"),
        };
        answered.set(None);
        fields.mutation.send(Operation::mutation(Setting { input }), move |saved: SetModel| {
            fields.set("apiKey", "");
            answered.set(Some(saved.set_model.name));
            on_saved.inspect(|saved| saved.run(()));
        });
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
            <Answered by=answered />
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
            <Answered by=answered />
            <Problem of=testing />
            <div class="actions">
                <Button starts=testing on_click=test>"Test model"</Button>
                {beside}
            </div>
        </div>
    }
}

#[component]
fn Answered(by: RwSignal<Option<String>>) -> impl IntoView {
    move || {
        by.get()
            .map(|name| view! { <Notice tone=Tone::Proven>{format!("{name} answered. Agents will use it.")}</Notice> })
    }
}
