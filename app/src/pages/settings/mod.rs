//! `/settings`: models, chats, API tokens, and the reader's own choices.

mod chats;
mod fallbacks;
mod models;
mod tokens;

use cynic::{Operation, QueryFragment};
use leptos::prelude::*;

use self::{
    chats::{ChatAccount, ChatPlatform, PairedAccounts, Platforms, Strangers},
    fallbacks::Fallbacks,
    models::{ListedModel, Models},
    tokens::{ApiToken, Tokens},
};
use crate::{
    api::{Query, schema},
    components::{Button, Page, Section},
    live::Change,
    theme::Theme,
};

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct Personal {
    viewer: Viewer,
    installation: Installation,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Viewer {
    username: String,
    admin: bool,
    chat_accounts: Vec<ChatAccount>,
    api_tokens: Vec<ApiToken>,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Installation {
    version: String,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query")]
struct ForAdmins {
    models: Vec<ListedModel>,
    chat_platforms: Vec<ChatPlatform>,
}

#[component]
pub(crate) fn SettingsPage() -> impl IntoView {
    let personal = Query::new(|| Operation::<Personal>::query(()), Change::is_event);
    let for_admins = Query::new(|| Operation::<ForAdmins>::query(()), Change::is_event);
    let strangers = Strangers::new();
    personal.view(move |data| {
        let admin = data.read().viewer.admin;
        let installation = |data: Memo<ForAdmins>| {
            let models = Memo::new(move |_| data.get().models);
            view! {
                <Section title="Models" id="model"><Models models /></Section>
                <Show when=move || { models.read().len() > 1 }>
                    <Section title="Fallbacks"><Fallbacks models /></Section>
                </Show>
                <Section title="Chats" id="chats">
                    {move || view! { <Platforms platforms=data.get().chat_platforms /> }}
                </Section>
            }
        };
        view! {
            <Page title="Settings" class="narrow settings">
                {admin.then(|| for_admins.view(installation))}
                <Section title="Your chat accounts">
                    <PairedAccounts accounts=Signal::derive(move || data.get().viewer.chat_accounts) />
                </Section>
                {admin.then(|| view! { <Section title="Strangers" id="strangers">{strangers.view()}</Section> })}
                <Section title="API tokens">
                    <Tokens tokens=Signal::derive(move || data.get().viewer.api_tokens) />
                </Section>
                <Section title="Theme"><ThemeSwitch /></Section>
                <Section title="Account">
                    <form class="actions" method="post" action="/logout">
                        <p class="grow">"Signed in as " <b>{data.get().viewer.username}</b> "."</p>
                        <button class="button" type="submit">"Sign out"</button>
                    </form>
                    <p class="muted">{format!("Muster {}", data.read().installation.version)}</p>
                </Section>
            </Page>
        }
    })
}

#[component]
fn ThemeSwitch() -> impl IntoView {
    let Theme(theme) = expect_context();
    let choice = |(value, label): (&'static str, &'static str)| {
        let pressed = move || (*theme.read() == value).to_string();
        view! {
            <Button class="tab" attr:aria-pressed=pressed on_click=move || theme.set(value.into())>{label}</Button>
        }
    };
    let choices = [("system", "System"), ("light", "Light"), ("dark", "Dark")];
    view! { <div class="tabs">{choices.into_iter().map(choice).collect_view()}</div> }
}
