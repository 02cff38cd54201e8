//! `/settings/people`: who there is, what they may do, and where.

use cynic::{Id, InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{
    invitations::{self, Invitation},
    reach::{self, Standing},
    tab,
};
use crate::{
    api::{After, AfterFields, PageInfo, Query, WorkspaceName, WorkspaceNames, schema},
    components::*,
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "After")]
struct Team {
    #[arguments(first: 100, after: $after)]
    people: PersonConnection,
    #[arguments(first: 200)]
    workspaces: WorkspaceNames,
    invitations: Vec<Invitation>,
    viewer: Viewer,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Viewer {
    id: Id,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct PersonConnection {
    nodes: Vec<Person>,
    page_info: PageInfo,
}

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct Person {
    pub(super) id: Id,
    pub(super) username: String,
    pub(super) name: String,
    pub(super) email: Option<String>,
    pub(super) standing: Standing,
    pub(super) workspaces: Vec<WorkspaceName>,
    revision: String,
}

#[derive(InputObject)]
#[cynic(graphql_type = "UpdatePersonInput")]
pub(super) struct PersonChanges {
    id: Id,
    name: Option<String>,
    email: Option<String>,
    standing: Option<Standing>,
    workspace_ids: Option<Vec<Id>>,
    revision: Option<String>,
}

#[derive(QueryVariables)]
struct Updating {
    input: PersonChanges,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Updating")]
struct Update {
    #[arguments(input: $input)]
    #[cynic(rename = "updatePerson", alias)]
    _updated: Person,
}

#[derive(QueryVariables)]
struct Removing {
    id: Id,
    heir: Id,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Removing")]
struct Remove {
    #[arguments(id: $id, heirId: $heir)]
    #[cynic(rename = "removePerson", alias)]
    _removed: Id,
}

impl PersonChanges {
    /// From the fields `name` and `email`.
    pub(super) fn named(id: Id, fields: Fields) -> Self {
        let (name, email) = (Some(fields.text("name")), Some(fields.text("email")));
        Self { id, name, email, standing: None, workspace_ids: None, revision: None }
    }

    pub(super) fn send(self, fields: Fields, done: impl FnOnce() + 'static) {
        fields.mutation.tell_then(Operation::<Update, _>::mutation(Updating { input: self }), done);
    }
}

#[component]
pub(crate) fn PeoplePage() -> impl IntoView {
    let team = query(None);
    tab("People", move |_| {
        team.view(|data| {
            let workspaces = Signal::derive(move || data.get().workspaces.nodes);
            view! {
                <Section title="People"><div class="rows">{rows(data)}</div></Section>
                <Section title="Invitations">
                    {invitations::view(Signal::derive(move || data.get().invitations), workspaces)}
                </Section>
            }
        })
    })
}

fn query(after: Option<Memo<String>>) -> Query<Team> {
    Query::new(move || Operation::query(After { after: after.map(|after| after.get()) }), Change::concerns_no_task)
}

fn rows(data: Memo<Team>) -> AnyView {
    let after = Signal::derive(move || data.read().people.page_info.next());
    view! {
        {each(move || data.get().people.nodes, |person| person.id.inner().into(), move |person| row(person, data))}
        <More after page=|after| query(Some(after)).view(rows) />
    }
    .into_any()
}

fn row(person: Memo<Person>, team: Memo<Team>) -> AnyView {
    let (editing, removing) = (DialogState::default(), DialogState::default());
    let about = move || {
        let Person { username, name, standing, workspaces, .. } = person.get();
        let username = (username != name).then(|| view! { <span>{username}</span> });
        view! { <p class="title">{name}</p> <p class="meta">{username} <span>{reach::in_words(standing, &workspaces)}</span></p> }
    };
    let other = person.read().id != team.read().viewer.id;
    view! {
        <article class="row">
            <div class="grow">{about}</div>
            {other.then(|| view! { <Button class="quiet" on_click=move || removing.show()>"Remove"</Button> })}
            <Button on_click=move || editing.show()>"Edit"</Button>
            <Dialog title="Edit person" state=editing revision=Signal::derive(move || person.get().revision)>
                {edit(person.get_untracked(), team.get_untracked().workspaces.nodes, editing)}
            </Dialog>
            <Dialog title="Remove this person?" state=removing>
                {remove(person.get_untracked(), team.get_untracked(), removing)}
            </Dialog>
        </article>
    }
    .into_any()
}

fn edit(person: Person, all: Vec<WorkspaceName>, dialog: DialogState) -> AnyView {
    let Person { id, username, name, email, standing, workspaces, .. } = person;
    let fields = Fields::new(format!("person-{username}"));
    let hint = "An admin sees all of them. You take over the unfinished tasks that they can no longer work on.";
    let boxes = reach::workspace_boxes(fields, hint, all.clone(), &workspaces);
    let save = move || {
        // Those that are past the end of the list have no box, and stay.
        let unlisted = workspaces.iter().filter(|had| !all.contains(had)).map(|had| had.id.clone());
        let workspace_ids = Some(unlisted.chain(reach::ticked(fields, all.clone())).collect());
        let (standing, revision) = (Standing::chosen(fields), Some(dialog.revision()));
        PersonChanges { standing, workspace_ids, revision, ..PersonChanges::named(id.clone(), fields) }
            .send(fields, move || dialog.finish());
    };
    view! {
        <Form fields on_submit=save>
            <div class="pair">
                <Field fields name="name" label="Name" value=name />
                <Field fields name="email" label="Email address" input=Input::Code value=email.unwrap_or_default() />
            </div>
            <Field fields name="standing" label="Standing" input=Input::Choice(Standing::Admin.choices()) value=standing.name() />
            {boxes}
            <div class="actions"><Button class="primary" starts=fields.mutation>"Save"</Button></div>
        </Form>
    }
    .into_any()
}

fn remove(Person { id, username, name, .. }: Person, team: Team, dialog: DialogState) -> AnyView {
    let fields = Fields::new(format!("remove-{username}"));
    let others = team
        .people
        .nodes
        .into_iter()
        .filter(|heir| ![&id, &team.viewer.id].contains(&&heir.id) && heir.standing != Standing::Viewer);
    let heirs = [(team.viewer.id.inner().into(), "You".into())]
        .into_iter()
        .chain(others.map(|heir| (heir.id.into_inner(), heir.name)));
    let heirs = Input::Choice(heirs.collect());
    let confirm = move || {
        let removing = Removing { id: id.clone(), heir: Id::new(fields.text("heirId")) };
        fields.mutation.tell_then(Operation::<Remove, _>::mutation(removing), move || dialog.finish());
    };
    view! {
        <Form fields on_submit=confirm>
            <p><b>{name}</b> " is signed out everywhere, and their tokens and chat accounts stop working. This cannot be undone."</p>
            <Field fields name="heirId" label="Their unfinished tasks go to" input=heirs
                hint="In a workspace where that person cannot work, they go to you." />
            <div class="actions"><Button class="danger" starts=fields.mutation>"Yes, remove them"</Button></div>
        </Form>
    }
    .into_any()
}
