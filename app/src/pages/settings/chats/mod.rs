//! `/settings/chats`: the reader's chat accounts and when they want news, and for admins the platforms and groups.

mod accounts;
mod groups;
mod platforms;
mod preferences;
mod undelivered;

use accounts::{ChatAccount, PairedAccounts, Strangers};
use cynic::{Operation, QueryFragment};
use leptos::prelude::*;

use super::tab;
use crate::{
    api::{Query, WorkspaceNames, schema},
    components::*,
    live::Change,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct Own {
    viewer: Viewer,
    #[arguments(first: 20)]
    undelivered_messages: undelivered::UndeliveredMessageConnection,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Viewer {
    chat_accounts: Vec<ChatAccount>,
    chat_preferences: preferences::ChatPreferences,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct ForAdmins {
    chat_platforms: Vec<platforms::ChatPlatform>,
    transcription: platforms::ChatPlatform,
    #[arguments(first: 200)]
    chat_groups: groups::ChatGroupConnection,
    #[arguments(first: 200)]
    workspaces: WorkspaceNames,
}

#[component]
pub(crate) fn ChatsPage() -> impl IntoView {
    let own = Query::new(|| Operation::<Own>::query(()), is_news);
    let (all, strangers) = (Query::new(|| Operation::<ForAdmins>::query(()), is_news), Strangers::new());
    tab("Chats", move |admin| {
        let personal = |data: Memo<Own>| {
            view! {
                {undelivered::view(data)}
                <Section title="Your chat accounts">
                    <PairedAccounts accounts=Signal::derive(move || data.get().viewer.chat_accounts) />
                </Section>
                <Section title="Your news">{preferences::view(data)}</Section>
            }
        };
        let shared = move || {
            view! {
                <Section title="Groups">{all.view(groups::view)}</Section>
                <Section title="Strangers" id="strangers">{strangers.view()}</Section>
            }
        };
        view! {
            {admin.then(|| view! { <Section title="Platforms">{all.view(platforms::view)}</Section> })}
            {own.view(personal)}
            {admin.then(shared)}
        }
        .into_any()
    })
}

fn is_news(change: &Change) -> bool {
    change.concerns_no_task() || *change == Change::Chat
}
