//! The groups that the bot is in, and which workspaces each may hear of.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::ForAdmins;
use crate::{
    api::{WorkspaceName, schema},
    components::*,
    pages::settings::reach,
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct ChatGroupConnection {
    nodes: Vec<ChatGroup>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ChatGroup {
    id: Id,
    platform: String,
    name: String,
    external_id: String,
    workspace_ids: Vec<Id>,
    revision: String,
}

#[derive(QueryVariables)]
struct Linking {
    id: Id,
    workspaces: Vec<Id>,
    revision: Option<String>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Linking")]
struct Link {
    #[arguments(id: $id, workspaceIds: $workspaces, revision: $revision)]
    #[cynic(rename = "linkChatGroup", alias)]
    _linked: ChatGroup,
}

pub(super) fn view(data: Memo<ForAdmins>) -> AnyView {
    view! {
        <div class="rows">
            {each(move || data.get().chat_groups.nodes, |group| group.id.inner().into(), move |group| row(group, data))}
            <p class="if-empty">"Mention the bot in a group or a channel, and that appears here."</p>
        </div>
    }
    .into_any()
}

fn row(group: Memo<ChatGroup>, data: Memo<ForAdmins>) -> AnyView {
    let editing = DialogState::default();
    let about = move || {
        let names: Vec<_> = linked(group, data).into_iter().map(|workspace| workspace.name).collect();
        let hears = if names.is_empty() { "no workspace".into() } else { names.join(", ") };
        let ChatGroup { platform, name, external_id, .. } = group.get();
        view! {
            <p class="title">{name}</p>
            <p class="meta"><span>{format!("{platform} group {external_id}")}</span> <span>{format!("Hears of {hears}")}</span></p>
        }
    };
    view! {
        <article class="row">
            <div class="grow">{about}</div>
            <Button on_click=move || editing.show()>"Link"</Button>
            <Dialog title="Link workspaces" state=editing revision=Signal::derive(move || group.get().revision)>
                {untrack(|| form(group.get(), data.get().workspaces.nodes, &linked(group, data), editing))}
            </Dialog>
        </article>
    }
    .into_any()
}

fn linked(group: Memo<ChatGroup>, data: Memo<ForAdmins>) -> Vec<WorkspaceName> {
    let mut workspaces = data.get().workspaces.nodes;
    workspaces.retain(|workspace| group.read().workspace_ids.contains(&workspace.id));
    workspaces
}

fn form(group: ChatGroup, all: Vec<WorkspaceName>, had: &[WorkspaceName], dialog: DialogState) -> AnyView {
    let fields = Fields::new(format!("group-{}", group.id.inner()));
    let hint = "Everyone in the group can read what the bot says there about these, whether they are paired or not.";
    let boxes = reach::workspace_boxes(fields, hint, all.clone(), had);
    let save = move || {
        let workspaces = reach::ticked(fields, all.clone());
        let linking = Linking { id: group.id.clone(), workspaces, revision: Some(dialog.revision()) };
        fields.mutation.tell_then(Operation::<Link, _>::mutation(linking), move || dialog.finish());
    };
    view! {
        <Form fields on_submit=save>
            {boxes}
            <div class="actions"><Button class="primary" starts=fields.mutation>"Save"</Button></div>
        </Form>
    }
    .into_any()
}
