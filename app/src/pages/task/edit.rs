//! Changing a task's title, description, owner, priority, labels, files, dependencies and target.

use cynic::{Id, InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::state::{State, Task};
use crate::{
    api::{PersonName, PersonNames, Priority, Query, TaskLink, TaskStatus, schema},
    components::{Button, DialogState, Field, Fields, Form, Input, TaskFields},
};

#[derive(QueryVariables)]
struct Updating {
    input: UpdateTaskInput,
}

#[derive(InputObject)]
struct UpdateTaskInput {
    id: Id,
    title: Option<String>,
    description: Option<String>,
    owner_id: Option<Id>,
    revision: Option<String>,
    priority: Option<Priority>,
    labels: Option<Vec<String>>,
    files: Option<Vec<String>>,
    depends_on: Option<Vec<Id>>,
    target_branch: Option<String>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Updating")]
struct Update {
    #[arguments(input: $input)]
    #[cynic(rename = "updateTask", alias)]
    _updated: TaskLink,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct Owners {
    #[arguments(first: 200)]
    people: PersonNames,
}

/// Sends only what was edited, since the task's agent may have claimed more files while the form was open.
#[component]
pub(super) fn EditTask(task: Memo<Task>, editing: DialogState) -> impl IntoView {
    let Task { state: State { id, description, owner_id, .. }, card, facts } = task.get();
    let fields = Fields::new("edit");
    let hint = if card.agent.is_some() && card.status != TaskStatus::Pending && !card.status.is_over() {
        "Its agent is told of a new title or description, and work that it has submitted goes back to it."
    } else {
        "Markdown works."
    };
    let (edited, pending) = (TaskFields(fields), card.status == TaskStatus::Pending);
    let needed: Vec<_> = facts.needed().iter().map(|task| format!("#{}", task.number)).collect();
    let needed = needed.join(", ");
    let target = facts.target_branch.clone().unwrap_or_default();
    let inputs = view! {
        <Field fields name="title" label="Title" value=card.title.clone() required=true />
        <Field fields name="description" label="Description" input=Input::Lines value=description.clone() hint />
        {owner_field(fields, PersonName { id: owner_id.clone(), name: facts.owner.clone() })}
        <div class="pair">{edited.priority_field(card.priority)} {edited.labels_field(&card.labels)}</div>
        {edited.files_field(facts.workspace.id, Some(id.clone()), facts.files.clone())}
        {pending.then(|| edited.depends_on_field(needed.clone()))}
        <Field fields name="targetBranch" label="Target branch" input=Input::Code value=target placeholder="The usual one" />
    };
    let save = move || {
        let input = UpdateTaskInput {
            id: id.clone(),
            title: fields.changed("title", &card.title),
            description: fields.changed("description", &description),
            owner_id: fields.filled("ownerId").map(Id::new).filter(|chosen| *chosen != owner_id),
            revision: Some(editing.revision()),
            priority: edited.priority().filter(|&priority| priority != card.priority),
            labels: (fields.text("labels") != card.labels.join(", ")).then(|| edited.labels()),
            files: Some(edited.files()).filter(|files| *files != facts.files),
            depends_on: (pending && fields.text("dependsOn") != needed).then(|| edited.depends_on()),
            target_branch: fields.filled("targetBranch"),
        };
        fields.mutation.tell_then(Operation::<Update, _>::mutation(Updating { input }), move || editing.finish());
    };
    view! {
        <Form fields on_submit=save>
            {inputs}
            <div class="actions"><Button class="primary" starts=fields.mutation>"Save"</Button></div>
        </Form>
    }
}

fn owner_field(fields: Fields, owner: PersonName) -> AnyView {
    Query::new(|| Operation::<Owners>::query(()), |_| false).view(move |data| {
        let mut people = data.get().people.nodes;
        if people.iter().all(|person| person.id != owner.id) {
            people.push(owner.clone());
        }
        let input = Input::Choice(people.into_iter().map(|person| (person.id.into_inner(), person.name)).collect());
        view! { <Field fields name="ownerId" label="Owner" input value=owner.id.inner() /> }
    })
}
