//! What can be said of a task both when it is created and later.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{Field, Fields, Input, Notice, Tone};
use crate::{
    api::{Priority, Query, schema},
    live::Change,
};

#[derive(QueryVariables)]
struct Wanting {
    workspace: Id,
    files: Vec<String>,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "Wanting")]
struct Conflicts {
    #[arguments(id: $workspace)]
    workspace: Option<Workspace>,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(variables = "Wanting")]
struct Workspace {
    #[arguments(files: $files)]
    file_conflicts: Vec<FileConflict>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct FileConflict {
    holder_id: Id,
    claimed: String,
}

/// The fields of a task, each with the way to read it.
#[derive(Clone, Copy)]
pub(crate) struct TaskFields(pub(crate) Fields);

impl TaskFields {
    pub(crate) fn priority_field(self, priority: Priority) -> AnyView {
        let input = Input::choice(Priority::ALL.map(|priority| (priority.label(), priority.label())));
        view! { <Field fields=self.0 name="priority" label="Priority" input value=priority.label() /> }.into_any()
    }

    pub(crate) fn priority(self) -> Option<Priority> {
        Priority::ALL.into_iter().find(|priority| priority.label() == self.0.text("priority"))
    }

    pub(crate) fn labels_field(self, labels: &[String]) -> AnyView {
        let value = labels.join(", ");
        view! { <Field fields=self.0 name="labels" label="Labels" value placeholder="Such as bug, till" /> }.into_any()
    }

    pub(crate) fn labels(self) -> Vec<String> {
        self.0.items("labels", &[','])
    }

    pub(crate) fn depends_on_field(self, value: String) -> AnyView {
        let placeholder = "Such as #12, #14";
        view! { <Field fields=self.0 name="dependsOn" label="Depends on" value placeholder /> }.into_any()
    }

    pub(crate) fn depends_on(self) -> Vec<Id> {
        self.tasks("dependsOn")
    }

    /// Those whose numbers a field holds.
    pub(super) fn tasks(self, name: &str) -> Vec<Id> {
        self.0.items(name, &[',', ' ', '#']).into_iter().map(Id::new).collect()
    }

    /// While they are typed, it warns of those that any task but `own` holds.
    pub(crate) fn files_field(self, workspace: Id, own: Option<Id>, files: Vec<String>) -> AnyView {
        let (value, wanted) = (files.join("\n"), RwSignal::new(files));
        let operation = move || Operation::query(Wanting { workspace: workspace.clone(), files: wanted.get() });
        let warning = Query::<Conflicts>::new(operation, Change::is_event).settled(move |data| {
            move || {
                let conflicts = data.get()?.workspace?.file_conflicts.into_iter();
                let others = conflicts.filter(|conflict| Some(&conflict.holder_id) != own.as_ref());
                let mut held: Vec<_> =
                    others.map(|held| format!("#{} holds {}.", held.holder_id.inner(), held.claimed)).collect();
                held.dedup();
                let text = held.join(" ") + " A task starts only once its files are free.";
                (!held.is_empty()).then(|| view! { <Notice tone=Tone::NeedsYou>{text}</Notice> }.into_any())
            }
        });
        view! {
            <Field
                fields=self.0
                name="files"
                label="Files"
                input=Input::Script
                value
                hint="Paths or globs, one a line. No other task can change them meanwhile."
                on:input=move |_| wanted.set(self.files())
            />
            {warning}
        }
        .into_any()
    }

    pub(crate) fn files(self) -> Vec<String> {
        self.0.lines("files")
    }
}
