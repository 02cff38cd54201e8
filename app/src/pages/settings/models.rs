//! `/settings/models`: the models that agents can think with.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{fallbacks::Fallbacks, tab};
use crate::{
    api::{ById, ByIdFields, Mutation, Query, schema},
    components::*,
    live::Change,
    words,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "ModelSettings")]
pub(super) struct ListedModel {
    has_price: bool,
    is_default: bool,
    pub(super) fallback_position: Option<i32>,
    #[cynic(spread)]
    pub(super) model: Model,
}

#[derive(QueryVariables)]
struct Testing {
    id: Option<Id>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Testing")]
struct Test {
    #[arguments(id: $id)]
    #[cynic(rename = "testModel", alias)]
    _tested: Model,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct MakeDefault {
    #[arguments(id: $id)]
    #[cynic(rename = "setDefaultModel", alias)]
    _models: Vec<Model>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct Remove {
    #[arguments(id: $id)]
    #[cynic(rename = "removeModel", alias)]
    _removed: Id,
}

impl ListedModel {
    pub(super) fn key(&self) -> String {
        self.model.id.inner().into()
    }

    /// Its value and label in a `select`, unless it cannot be chosen.
    pub(super) fn choice(&self) -> Option<(String, String)> {
        (!self.model.locked).then(|| (self.key(), self.model.name.clone()))
    }
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct Listed {
    models: Vec<ListedModel>,
}

#[component]
pub(crate) fn ModelsPage() -> impl IntoView {
    let listed = Query::new(|| Operation::<Listed>::query(()), Change::concerns_no_task);
    tab("Models", move |_| {
        listed.view(|data| {
            let models = Memo::new(move |_| data.get().models);
            view! {
                <Section title="Models">
                    <p class="muted">"An agent or a role can have its own, under " <a href="/agents">"Agents"</a> "."</p>
                    <Models models />
                </Section>
                <Show when=move || { models.read().len() > 1 }>
                    <Section title="Fallbacks"><Fallbacks models /></Section>
                </Show>
            }
        })
    })
}

#[component]
fn Models(models: Memo<Vec<ListedModel>>) -> impl IntoView {
    let (dialog, edited) = (DialogState::default(), RwSignal::new(None::<Model>));
    let edit = Callback::new(move |model| {
        edited.set(model);
        dialog.show();
    });
    let default_is_locked = Signal::derive(move || models.read().iter().any(|listed| listed.model.locked));
    let form = move || {
        let model = edited.get();
        let is_first = model.is_none() && !models.read_untracked().iter().any(|listed| listed.is_default);
        let place = if is_first { Slot::Default } else { Slot::Own };
        view! { <ModelFields model=Signal::stored(model) place on_saved=move || dialog.finish() beside=None /> }
    };
    view! {
        <div class="rows">
            {each(move || models.get(), ListedModel::key, move |listed| row(listed, default_is_locked, edit))}
            <p class="if-empty">"No model is connected. Only agents that run as programs work without one."</p>
        </div>
        <div class="actions"><Button on_click=move || edit.run(None)>"Add a model"</Button></div>
        <Dialog title="Model settings" state=dialog>{form}</Dialog>
    }
}

fn row(listed: Memo<ListedModel>, default_is_locked: Signal<bool>, edit: Callback<Option<Model>>) -> impl IntoView {
    let (acting, answered, locked) = (Mutation::new(), RwSignal::new(false), listed.read().model.locked);
    let id = move || listed.get_untracked().model.id;
    let test = move || {
        answered.set(false);
        let operation = Operation::<Test, _>::mutation(Testing { id: (!locked).then(id) });
        acting.tell_then(operation, move || answered.set(true));
    };
    let make_default = move || acting.tell(Operation::<MakeDefault, _>::mutation(ById { id: id() }));
    let remove = move || acting.tell(Operation::<Remove, _>::mutation(ById { id: id() }));
    view! {
        <article class="row model">
            <div class="grow">{move || about(listed.get(), answered.get())} <Problem of=acting /></div>
            <div class="actions">
                <Show when=move || !listed.read().is_default && !default_is_locked.get()>
                    <Button class="quiet" starts=acting on_click=make_default>"Make default"</Button>
                </Show>
                <Button class="quiet" starts=acting on_click=test>"Test"</Button>
                {(!locked).then(|| view! {
                    <Button class="quiet" on_click=move || edit.run(Some(listed.get_untracked().model))>"Edit"</Button>
                    <Button class="quiet" starts=acting on_click=remove>"Remove"</Button>
                })}
            </div>
        </article>
    }
}

fn about(ListedModel { has_price, is_default, model, .. }: ListedModel, answered: bool) -> impl IntoView {
    let window = model.context_window.map(|tokens| format!("Window of {}", words::tokens(tokens.into())));
    view! {
        <p class="title">
            {model.name}
            {is_default.then(|| view! { <span class="badge working plain">"Default"</span> })}
            {answered.then(|| view! { <Badge tone=Tone::Proven text="Answered" /> })}
        </p>
        <p class="meta"><span>{model.base_url}</span> {window.map(|window| view! { <span>{window}</span> })}</p>
        {model.locked.then(|| view! { <p class="aside">"Locked: " <code>"MUSTER_MODEL"</code> " sets it."</p> })}
        {(!has_price).then(|| view! {
            <p class="aside">"Capped by tokens until you " <a href="/spend#prices">"add its price"</a> "."</p>
        })}
    }
}
