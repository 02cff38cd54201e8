//! Who belongs to a workspace, and whether they may approve their own tasks.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use icondata_lu::LuUserRound;
use leptos::prelude::*;

use crate::{
    api::{Mutation, PersonName, WorkspaceLink, schema},
    components::*,
};

#[derive(QueryVariables)]
struct Setting {
    workspace: Id,
    person: Id,
    member: bool,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Setting")]
struct SetMember {
    #[arguments(workspaceId: $workspace, personId: $person, member: $member)]
    #[cynic(rename = "setMember", alias)]
    _set: WorkspaceLink,
}

#[component]
pub(super) fn Members(
    workspace: StoredValue<Id>,
    members: Signal<Vec<PersonName>>,
    people: Signal<Vec<PersonName>>,
) -> impl IntoView {
    let fields = Fields::new("member");
    let set = move |mutation: Mutation, person, member| {
        mutation.tell(Operation::<SetMember, _>::mutation(Setting {
            workspace: workspace.get_value(),
            person,
            member,
        }));
    };
    let row = move |person: Memo<PersonName>| {
        let removing = Mutation::new();
        let remove = move || set(removing, person.get_untracked().id, false);
        view! {
            <div class="row slim">
                <Icon icon=LuUserRound class="muted" />
                <div class="grow">{move || person.get().name} <Problem of=removing /></div>
                <Allowed to=Right::Administer>
                    <Button class="quiet" starts=removing on_click=remove>"Remove"</Button>
                </Allowed>
            </div>
        }
    };
    let others = Memo::new(move |_| {
        let others = people.get().into_iter().filter(|person| !members.read().contains(person));
        others.map(|person| (person.id.into_inner(), person.name)).collect::<Vec<_>>()
    });
    let form = move |others: Memo<Vec<(String, String)>>| {
        view! {
            <Form fields on_submit=move || set(fields.mutation, Id::new(fields.text("personId")), true)>
                <Field fields name="personId" label="Person" input=Input::Choice(others.get())>
                    <Button starts=fields.mutation>"Add member"</Button>
                </Field>
            </Form>
        }
    };
    // A choice is built once, so other options make another form.
    let key = |others: &Vec<(String, String)>| others.iter().map(|(id, name)| format!("{id} {name} ")).collect();
    view! {
        <div class="rows">
            {each(move || members.get(), |person| person.id.inner().into(), row)}
            <p class="if-empty">"Nobody has been added yet."</p>
        </div>
        <p class="muted">"Only members and admins see this workspace."</p>
        <Allowed to=Right::Administer>
            {each(move || Some(others.get()).filter(|others| !others.is_empty()), key, form)}
            <p><a href="/settings/people">"Invite someone new"</a></p>
        </Allowed>
    }
}

#[component]
pub(super) fn SecondPerson(workspace: StoredValue<Id>, required: Signal<bool>) -> impl IntoView {
    let setting = Mutation::new();
    let rule = move || match required.get() {
        true => "Required. Whoever created or owns a task may not approve it.",
        false => "Not required. An approver may approve their own task.",
    };
    view! {
        <p>{rule}</p>
        <Problem of=setting />
        <Allowed to=Right::Administer>
            <div class="actions"><SecondPersonSwitch workspace required setting /></div>
        </Allowed>
    }
}
