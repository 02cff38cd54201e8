//! `/settings` and the tabs beneath it: the reader's own account and, for admins, the installation.

mod account;
mod audit;
mod chats;
mod fallbacks;
mod invitations;
mod models;
mod outside_agents;
mod people;
mod programs;
mod reach;
mod tokens;
mod tool_servers;

pub(crate) use account::AccountPage;
pub(crate) use audit::AuditPage;
pub(crate) use chats::ChatsPage;
use icondata_lu::LuLock;
use leptos::prelude::*;
pub(crate) use models::ModelsPage;
pub(crate) use people::PeoplePage;
pub(crate) use programs::{Program, ProgramsPage};
pub(crate) use tokens::TokensPage;
pub(crate) use tool_servers::ToolServersPage;

use crate::{components::*, http_status::set_status};

/// Each with its address, and whether it is for admins.
const TABS: [(&str, &str, bool); 9] = [
    ("Account", "/settings", false),
    ("Chats", "/settings/chats", false),
    ("Tokens", "/settings/tokens", false),
    ("People", "/settings/people", true),
    ("Models", "/settings/models", true),
    ("Programs", "/settings/programs", true),
    ("Tools", "/settings/tools", true),
    ("Budgets", "/spend#caps", true),
    ("Audit log", "/settings/audit", true),
];

/// `content` is told whether the reader is an admin.
fn tab(name: &'static str, content: impl FnOnce(bool) -> AnyView + Send + 'static) -> AnyView {
    frame(name, Box::new(content))
}

fn frame(name: &'static str, content: Box<dyn FnOnce(bool) -> AnyView + Send>) -> AnyView {
    with_rights(move |rights| {
        let admin = rights.get().has(Right::Administer);
        let open = || TABS.into_iter().filter(|&(_, _, for_admins)| admin || !for_admins);
        let link = |(label, href, _)| view! { <a class="button tab" href=href aria-current=(label == name).then_some("page")>{label}</a> };
        let (links, allowed) = (open().map(link).collect_view(), open().any(|(label, ..)| label == name));
        view! {
            <Page title="Settings" class="narrow settings">
                <div class="tabs" role="group" aria-label="Parts of the settings">{links}</div>
                {if allowed { content(admin) } else { for_admins() }}
            </Page>
        }
    })
}

fn for_admins() -> AnyView {
    set_status(403);
    view! { <Empty icon=LuLock title="This is for admins"><p>"Ask one of them to make the change."</p></Empty> }
        .into_any()
}

/// For what cannot be had again.
fn secret(advice: &'static str, secret: String) -> AnyView {
    view! { <Notice tone=Tone::Proven><p>{advice}</p> <code class="secret">{secret}</code></Notice> }.into_any()
}
