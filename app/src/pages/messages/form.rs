//! Writing a message or a reply.

use cynic::{Enum, Id, InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::list::{List, MessageList};
use crate::{
    api::{ById, ByIdFields, Priority, Query, WorkspaceNames, schema},
    components::*,
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "ById")]
struct Addresses {
    #[arguments(workspaceId: $id)]
    message_addresses: Vec<String>,
}

#[derive(QueryVariables)]
struct Sending {
    input: SendMessageInput,
    idempotency_key: Option<String>,
}

#[derive(InputObject)]
struct SendMessageInput {
    workspace_id: Id,
    to: Option<String>,
    role: Option<String>,
    channel: Option<String>,
    everyone: Option<bool>,
    content: String,
    subject: Option<String>,
    kind: Option<MessageKind>,
    priority: Option<Priority>,
    reply_to_id: Option<Id>,
}

#[derive(Enum, Clone, Copy)]
enum MessageKind {
    Direct,
    Request,
    Response,
    Notification,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Sending")]
struct SendMessage {
    #[arguments(input: $input, idempotencyKey: $idempotency_key)]
    #[cynic(rename = "sendMessage", alias)]
    _sent: Message,
}

#[derive(QueryFragment)]
struct Message {
    #[cynic(rename = "id", alias)]
    _id: Id,
}

/// It starts with the workspace, channel or inbox that the page shows.
pub(super) fn new_message(filters: Filters, all: &WorkspaceNames, list: Memo<List>, dialog: DialogState) -> AnyView {
    let (fields, shown, choices) = (Fields::new("message"), list.get_untracked().message_list, all.choices());
    let first = shown.workspace_id.map(Id::into_inner).or_else(|| untrack(|| filters.get("workspace")));
    let workspace = RwSignal::new(first.or_else(|| Some(choices.first()?.0.clone())).unwrap_or_default());
    let addresses = move || Operation::<Addresses, _>::query(ById { id: Id::new(workspace.get()) });
    let suggestions = Query::new(addresses, Change::concerns_no_task).settled(|data| {
        let option = |address| view! { <option value=address></option> }.into_any();
        move || data.get().map(|data| data.message_addresses.into_iter().map(option).collect::<Vec<_>>())
    });
    let send = move || {
        let operation = sending(fields, Id::new(workspace.get_untracked()), fields.filled("to"), None);
        fields.mutation.tell_then(operation, move || dialog.finish());
    };
    let kinds = Input::choice([("", "Not needed"), ("request", "Asked for")]);
    view! {
        <Form fields on_submit=send>
            <Field
                fields
                name="workspaceId"
                label="Workspace"
                input=Input::Choice(choices)
                value=workspace.get_untracked()
                on:input=move |_| workspace.set(fields.text("workspaceId"))
            />
            <Field
                fields
                name="to"
                label="To"
                input=Input::Code
                value=shown.address.unwrap_or_default()
                list="addresses"
                hint="An @agent, a #channel, a group such as “every coder”, or “everyone”."
                required=true
            />
            <datalist id="addresses">{suggestions}</datalist>
            <Field fields name="subject" label="Subject" />
            <Field fields name="content" label="Message" input=Input::Lines required=true />
            <div class="pair">
                <Field fields name="kind" label="An answer is" input=kinds />
                {TaskFields(fields).priority_field(Priority::Medium)}
            </div>
            <div class="actions"><Button class="primary" starts=fields.mutation>"Send"</Button></div>
        </Form>
    }
    .into_any()
}

pub(super) fn reply(to: Id, MessageList { workspace_id, reply_reader, address, .. }: MessageList) -> AnyView {
    let Some((workspace, reader)) = workspace_id.zip(reply_reader) else { return ().into_any() };
    let fields = Fields::new("reply");
    let send = move || {
        let (operation, typed) =
            (sending(fields, workspace.clone(), address.clone(), Some(to.clone())), fields.text("content"));
        fields.mutation.tell_then(operation, move || fields.clear_sent("content", &typed));
    };
    view! {
        <Form fields on_submit=send>
            <Field fields name="content" label=format!("Reply to {reader}") input=Input::Lines required=true>
                <Button class="primary" starts=fields.mutation>"Send"</Button>
            </Field>
        </Form>
    }
    .into_any()
}

/// A field that the form lacks is read as empty.
fn sending(
    fields: Fields,
    workspace_id: Id,
    address: Option<String>,
    reply_to_id: Option<Id>,
) -> Operation<SendMessage, Sending> {
    let after = |prefix: &str| address.as_ref()?.strip_prefix(prefix).map(String::from);
    let (role, channel, everyone) = (after("every "), after("#"), address.as_deref() == Some("everyone"));
    let input = SendMessageInput {
        workspace_id,
        to: address.filter(|_| role.is_none() && channel.is_none() && !everyone),
        role,
        channel,
        everyone: Some(everyone),
        content: fields.text("content"),
        subject: fields.filled("subject"),
        kind: fields.filled("kind").map(|_| MessageKind::Request),
        priority: TaskFields(fields).priority(),
        reply_to_id,
    };
    Operation::mutation(Sending { input, idempotency_key: None })
}
