//! Every cap but those of single tasks.

use cynic::{Id, QueryFragment};
use leptos::prelude::*;

use crate::{
    api::{Mutation, schema},
    components::*,
};

/// What can be given a cap of its own.
#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
pub(super) struct Subjects {
    viewer: Viewer,
    agents: Vec<Agent>,
    #[arguments(first: 200)]
    workspaces: WorkspaceConnection,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Viewer {
    id: Id,
    username: String,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Agent {
    id: Id,
    name: String,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct WorkspaceConnection {
    nodes: Vec<Workspace>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Workspace {
    id: Id,
    name: String,
}

#[component]
pub(super) fn Caps(caps: Signal<Vec<Cap>>, subjects: Signal<Subjects>) -> impl IntoView {
    let (dialog, edited) = (DialogState::default(), RwSignal::new(None::<Cap>));
    let edit = move |cap| {
        edited.set(cap);
        dialog.show();
    };
    let row = move |cap: Memo<Cap>| {
        let removing = Mutation::new();
        view! {
            <div class="row cap">
                <div class="grow">
                    <p class="title">{cap.read().title()} <span class="muted">{move || cap.read().usage()}</span></p>
                    {move || cap.read().meter()}
                    <Problem of=removing />
                </div>
                <div class="actions">
                    <Button class="quiet" on_click=move || edit(Some(cap.get_untracked()))>"Edit"</Button>
                    <Button class="quiet" starts=removing on_click=move || cap.get_untracked().key().remove(removing)>
                        "Remove"
                    </Button>
                </div>
            </div>
        }
    };
    let form = move || match edited.get() {
        Some(cap) => view! {
            <p class="subject">{cap.title()}</p>
            <CapForm cap place="edit" label="Save" on_saved=move || dialog.finish() />
        }
        .into_any(),
        None => view! { <NewCap subjects=subjects.get_untracked() on_saved=move || dialog.finish() /> }.into_any(),
    };
    view! {
        <p class="muted">"Work stops at a cap until it is raised. A million tokens without a price count as $1."</p>
        <div class="rows">
            {each(move || caps.get(), Cap::identity, row)}
            <p class="if-empty">"There is no cap, so agents can spend without limit."</p>
        </div>
        <div class="actions"><Button on_click=move || edit(None)>"Add a cap"</Button></div>
        <Dialog title="Cap" state=dialog>{form}</Dialog>
    }
}

#[component]
fn NewCap(subjects: Subjects, #[prop(into)] on_saved: Callback<()>) -> impl IntoView {
    let (fields, subjects) = (Fields::new("cap-new"), subjects.choices());
    let options = subjects.iter().enumerate().map(|(index, (label, ..))| (index.to_string(), label.clone())).collect();
    let subjects = StoredValue::new(subjects);
    let chosen = move || subjects.read_value().get(fields.text("subjectId").parse::<usize>().ok()?).cloned();
    let for_life = RwSignal::new(false);
    let choose = move |_| for_life.set(matches!(chosen(), Some((_, CapScope::Task, _))));
    let save = move || {
        let Some((_, scope, subject_id)) = chosen() else { return };
        let period = match fields.text("period").as_str() {
            "day" => CapPeriod::Day,
            "month" => CapPeriod::Month,
            _ => CapPeriod::Total,
        };
        CapKey { scope, subject_id, period }.save(fields, on_saved);
    };
    let periods = move || match for_life.get() {
        true => Input::choice([("total", "Its whole life")]),
        false => Input::choice([("day", "A day"), ("month", "A month")]),
    };
    view! {
        <Form fields on_submit=save>
            <div class="pair">
                <Field fields name="subjectId" label="Applies to" input=Input::Choice(options) on:change=choose />
                {move || view! { <Field fields name="period" label="Period" input=periods() /> }}
            </div>
            <CapAmounts fields dollars=None tokens=None />
            <div class="actions"><Button class="primary" starts=fields.mutation>"Save"</Button></div>
        </Form>
    }
}

impl Subjects {
    fn choices(self) -> Vec<(String, CapScope, Option<Id>)> {
        let mut choices = vec![
            ("Everything together".into(), CapScope::Everything, None),
            ("Each task".into(), CapScope::Task, None),
            ("Each workspace".into(), CapScope::Workspace, None),
            ("Each agent".into(), CapScope::Agent, None),
            ("Each person".into(), CapScope::Person, None),
        ];
        for Workspace { id, name } in self.workspaces.nodes {
            choices.push((format!("Workspace: {name}"), CapScope::Workspace, Some(id)));
        }
        for Agent { id, name } in self.agents {
            choices.push((format!("Agent: {name}"), CapScope::Agent, Some(id)));
        }
        choices.push((format!("Person: {}", self.viewer.username), CapScope::Person, Some(self.viewer.id)));
        choices
    }
}
