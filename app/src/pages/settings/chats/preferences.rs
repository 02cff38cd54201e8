//! Where and when the reader wants news of work that they did not ask for in a chat.

use cynic::{InputObject, Operation, QueryFragment, QueryVariables};
use leptos::prelude::*;

use super::{Own, Viewer};
use crate::{api::schema, components::*};

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct ChatPreferences {
    chat: Option<String>,
    time_zone: Option<String>,
    quiet_from: Option<String>,
    quiet_until: Option<String>,
    digest_at: Option<String>,
}

#[derive(InputObject)]
struct ChatPreferencesInput {
    chat: String,
    time_zone: String,
    quiet_from: String,
    quiet_until: String,
    digest_at: String,
}

#[derive(QueryVariables)]
struct Setting {
    input: ChatPreferencesInput,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Setting")]
struct Set {
    #[arguments(input: $input)]
    #[cynic(rename = "setChatPreferences", alias)]
    _set: ChatPreferences,
}

const NEWEST: &str = "The chat that you began last";

pub(super) fn view(data: Memo<Own>) -> AnyView {
    let editing = DialogState::default();
    let summary = move || {
        let ChatPreferences { chat, time_zone, quiet_from, quiet_until, digest_at } =
            data.get().viewer.chat_preferences;
        let zone = time_zone.unwrap_or_else(|| "UTC".into());
        let quiet = quiet_from.zip(quiet_until).map(|(from, until)| format!("Quiet from {from} to {until}, {zone}"));
        let digest = digest_at.map(|time| format!("Digest at {time}, {zone}"));
        view! {
            <p class="title">{chat.unwrap_or_else(|| NEWEST.into())}</p>
            <p class="meta">
                <span>{quiet.unwrap_or_else(|| "No quiet hours".into())}</span>
                <span>{digest.unwrap_or_else(|| "No digest".into())}</span>
            </p>
        }
    };
    view! {
        <p class="muted">"What you ask for in a chat is answered there, at any hour. News of all other work goes here."</p>
        <div class="rows">
            <div class="row">
                <div class="grow">{summary}</div>
                <Button on_click=move || editing.show()>"Change"</Button>
                <Dialog title="Your news" state=editing>{form(data.get_untracked().viewer, editing)}</Dialog>
            </div>
        </div>
    }
    .into_any()
}

fn form(Viewer { chat_accounts, chat_preferences }: Viewer, dialog: DialogState) -> AnyView {
    let ChatPreferences { chat, time_zone, quiet_from, quiet_until, digest_at } = chat_preferences;
    let (fields, mut chats) = (Fields::new("news"), vec![(String::new(), NEWEST.to_owned())]);
    for name in chat_accounts.into_iter().map(|account| account.platform).chain(["Dashboard".into()]) {
        if chats.iter().all(|(listed, _)| *listed != name) {
            chats.push((name.clone(), name));
        }
    }
    let save = move || {
        let [chat, time_zone, quiet_from, quiet_until, digest_at] =
            ["chat", "timeZone", "quietFrom", "quietUntil", "digestAt"].map(|name| fields.text(name));
        let input = ChatPreferencesInput { chat, time_zone, quiet_from, quiet_until, digest_at };
        fields.mutation.tell_then(Operation::<Set, _>::mutation(Setting { input }), move || dialog.finish());
    };
    let text = move |name: &'static str, label: &'static str, value: Option<String>, hint: &'static str| {
        view! { <Field fields name label input=Input::Code value=value.unwrap_or_default() hint /> }.into_any()
    };
    view! {
        <Form fields on_submit=save>
            <Field fields name="chat" label="Send it to" input=Input::Choice(chats) value=chat.unwrap_or_default() />
            <div class="pair">
                {text("quietFrom", "Quiet from", quiet_from, "Such as 22:00. Blank for none.")}
                {text("quietUntil", "Quiet until", quiet_until, "Such as 07:00.")}
            </div>
            {text("digestAt", "Daily digest at", digest_at, "Results then come as one list. Approvals do not wait for it.")}
            {text("timeZone", "Time zone", time_zone, "Such as Europe/Berlin, or just Berlin. Blank for UTC.")}
            <div class="actions"><Button class="primary" starts=fields.mutation>"Save"</Button></div>
        </Form>
    }
    .into_any()
}
