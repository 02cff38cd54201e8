//! `/settings/programs`: the coding programs that agents can run as.

mod form;

use cynic::{Id, Operation, QueryFragment};
use form::program_form;
use leptos::prelude::*;

use super::tab;
use crate::{
    api::{ById, ByIdFields, Mutation, Query, schema},
    components::*,
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(crate) struct Program {
    pub(crate) id: Id,
    pub(crate) name: String,
    preset: Option<String>,
    command: String,
    hosts: Vec<String>,
    folders: Vec<String>,
    time_limit_seconds: i32,
    login: Vec<String>,
    used_by: Vec<String>,
    revision: String,
}

#[derive(QueryFragment, Clone, Default, PartialEq)]
struct ProgramPreset {
    name: String,
    command: String,
    hosts: Vec<String>,
    login: String,
    guide_html: String,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct Listed {
    programs: Vec<Program>,
    program_presets: Vec<ProgramPreset>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct Test {
    #[arguments(id: $id)]
    #[cynic(rename = "testProgram", alias)]
    _tested: Program,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct UseForAll {
    #[arguments(id: $id)]
    #[cynic(rename = "useProgramForAll", alias)]
    _used: Id,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct Remove {
    #[arguments(id: $id)]
    #[cynic(rename = "removeProgram", alias)]
    _removed: Id,
}

#[component]
pub(crate) fn ProgramsPage() -> impl IntoView {
    let listed = Query::new(|| Operation::<Listed>::query(()), Change::concerns_no_task);
    tab("Programs", move |_| listed.view(page))
}

fn page(data: Memo<Listed>) -> AnyView {
    // The program's id, or else the name of the preset that a new one starts from.
    let (dialog, edited) = (DialogState::default(), RwSignal::new(String::new()));
    let edit = Callback::new(move |key| {
        edited.set(key);
        dialog.show_afresh();
    });
    let form = move || {
        let (Listed { programs, program_presets }, key) = (data.get_untracked(), edited.get_untracked());
        let old = programs.into_iter().find(|program| program.id.inner() == key);
        let name = old.as_ref().map_or(Some(key), |old| old.preset.clone());
        let preset = program_presets.into_iter().find(|preset| Some(&preset.name) == name.as_ref());
        program_form(old, preset.unwrap_or_default(), dialog)
    };
    let add = move |name: String| {
        let label = if name.is_empty() { "Another".into() } else { name.clone() };
        view! { <Button on_click=move || edit.run(name.clone())>{label}</Button> }.into_any()
    };
    let presets = data.get_untracked().program_presets.into_iter().map(|preset| preset.name).chain([String::new()]);
    let presets: Vec<_> = presets.map(add).collect();
    view! {
        <Section title="Programs">
            <p class="muted">
                "A coding program that you already use can do an agent's work, in the sandbox and with no model set. "
                "Choose who runs on which under " <a href="/agents">"Agents"</a> "."
            </p>
            <div class="rows">
                {each(move || data.get().programs, |program| program.id.inner().into(), move |it| row(it, edit))}
                <p class="if-empty">"No program has been added."</p>
            </div>
        </Section>
        <Section title="Add a program"><div class="actions">{presets}</div></Section>
        <Dialog title="Program settings" state=dialog>{form()}</Dialog>
    }
    .into_any()
}

fn row(program: Memo<Program>, edit: Callback<String>) -> AnyView {
    let (acting, answered) = (Mutation::new(), RwSignal::new(false));
    let it = move || ById { id: program.get_untracked().id };
    let test = move || {
        answered.set(false);
        acting.tell_then(Operation::<Test, _>::mutation(it()), move || answered.set(true));
    };
    let use_for_all = move || acting.tell(Operation::<UseForAll, _>::mutation(it()));
    let remove = move || acting.tell(Operation::<Remove, _>::mutation(it()));
    view! {
        <article class="row model">
            <div class="grow">{move || about(program.get(), answered.get())} <Problem of=acting /></div>
            <div class="actions">
                <Button class="quiet" starts=acting on_click=use_for_all>"Use for all agents"</Button>
                <Button class="quiet" starts=acting on_click=test>"Test"</Button>
                <Button class="quiet" on_click=move || edit.run(it().id.into_inner())>"Edit"</Button>
                <Button class="quiet" starts=acting on_click=remove>"Remove"</Button>
            </div>
        </article>
    }
    .into_any()
}

fn about(program: Program, answered: bool) -> AnyView {
    let line = |lead: &str, items: Vec<String>, none: &str| {
        let text = if items.is_empty() { none.into() } else { format!("{lead} {}.", items.join(", ")) };
        view! { <p class="aside">{text}</p> }.into_any()
    };
    let lines = vec![
        line("Runs", program.used_by, "No agent runs on it yet."),
        line("Signs in with", program.login, "It has no login."),
        line("Reaches", program.hosts, "It reaches no host."),
    ];
    view! {
        <p class="title">{program.name} {answered.then(|| view! { <Badge tone=Tone::Proven text="Answered" /> })}</p>
        {lines}
    }
    .into_any()
}
