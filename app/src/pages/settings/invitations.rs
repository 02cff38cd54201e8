//! Links by which people join.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{
    reach::{self, Standing},
    secret,
};
use crate::{
    api::{ById, ByIdFields, Mutation, WorkspaceName, schema},
    clock::Time,
    components::*,
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct Invitation {
    id: Id,
    note: String,
    standing: Standing,
    workspaces: Vec<WorkspaceName>,
    expires_at: Time,
}

#[derive(QueryVariables)]
struct Inviting {
    standing: Standing,
    workspaces: Option<Vec<Id>>,
    note: String,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Inviting")]
struct Create {
    #[arguments(input: { standing: $standing, workspaceIds: $workspaces, note: $note })]
    create_invitation: NewInvitation,
}

#[derive(QueryFragment)]
struct NewInvitation {
    path: String,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct Revoke {
    #[arguments(id: $id)]
    #[cynic(rename = "revokeInvitation", alias)]
    _revoked: Id,
}

pub(super) fn view(invitations: Signal<Vec<Invitation>>, workspaces: Signal<Vec<WorkspaceName>>) -> AnyView {
    let (inviting, link) = (DialogState::default(), RwSignal::new(None));
    let reveal =
        |link| secret("Send them this link now. It works once, within seven days, and will not be shown again.", link);
    view! {
        <div class="rows">
            {each(move || invitations.get(), |invitation| invitation.id.inner().into(), |invitation| row(invitation.get()))}
            <p class="if-empty">"Each person joins by a link of their own. Those that are not yet used appear here."</p>
        </div>
        {move || link.get().map(reveal)}
        <div class="actions"><Button class="primary" on_click=move || inviting.show()>"Invite someone"</Button></div>
        <Dialog title="Invite someone" state=inviting>{form(workspaces.get_untracked(), inviting, link)}</Dialog>
    }
    .into_any()
}

fn form(all: Vec<WorkspaceName>, dialog: DialogState, link: RwSignal<Option<String>>) -> AnyView {
    let fields = Fields::new("invitation");
    let obvious = if all.len() == 1 { &all[..] } else { &[] };
    let boxes = reach::workspace_boxes(
        fields,
        "They see nothing of the others, unless they are an admin.",
        all.clone(),
        obvious,
    );
    let create = move || {
        let standing = Standing::chosen(fields).unwrap_or(Standing::Viewer);
        let inviting =
            Inviting { standing, workspaces: Some(reach::ticked(fields, all.clone())), note: fields.text("note") };
        fields.mutation.send(Operation::mutation(inviting), move |new: Create| {
            link.set(Some(location().origin().unwrap_or_default() + &new.create_invitation.path));
            dialog.finish();
        });
    };
    view! {
        <Form fields on_submit=create>
            <Field fields name="note" label="For" hint="A name, to tell your invitations apart." />
            <Field fields name="standing" label="Standing" input=Input::Choice(Standing::Admin.choices()) value="Member" />
            {boxes}
            <div class="actions"><Button class="primary" starts=fields.mutation>"Create link"</Button></div>
        </Form>
    }
    .into_any()
}

fn row(Invitation { id, note, standing, workspaces, expires_at }: Invitation) -> AnyView {
    let revoking = Mutation::new();
    let revoke = move || revoking.tell(Operation::<Revoke, _>::mutation(ById { id: id.clone() }));
    view! {
        <div class="row">
            <div class="grow">
                <p class="title">{if note.is_empty() { "Someone".into() } else { note }}</p>
                <p class="meta"><span>{reach::in_words(standing, &workspaces)}</span> <span>"Expires " <Ago time=expires_at /></span></p>
                <Problem of=revoking />
            </div>
            <Button class="danger" starts=revoking on_click=revoke>"Revoke"</Button>
        </div>
    }
    .into_any()
}
