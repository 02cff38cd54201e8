//! The chat accounts that may or may not speak for the reader.

use cynic::{Id, Operation, QueryFragment};
use leptos::prelude::*;

use crate::{
    api::{After, AfterFields, ById, ByIdFields, Mutation, PageInfo, Query, schema},
    clock::{Clock, Time},
    components::*,
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct ChatAccount {
    id: Id,
    pub(super) platform: String,
    external_id: String,
    name: String,
    last_seen_at: Time,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "After")]
struct StrangersQuery {
    #[arguments(first: 10, after: $after)]
    strangers: ChatAccountConnection,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ChatAccountConnection {
    nodes: Vec<ChatAccount>,
    page_info: PageInfo,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation")]
struct CreateCode {
    create_pairing_code: PairingCode,
}

#[derive(QueryFragment, Clone)]
struct PairingCode {
    code: String,
    expires_at: Time,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct Pair {
    #[arguments(id: $id)]
    #[cynic(rename = "pairChatAccount", alias)]
    _paired: ChatAccount,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct Remove {
    #[arguments(id: $id)]
    #[cynic(rename = "removeChatAccount", alias)]
    _removed: Id,
}

#[component]
pub(super) fn PairedAccounts(accounts: Signal<Vec<ChatAccount>>) -> impl IntoView {
    let (creating, clock) = (Mutation::new(), expect_context::<Clock>());
    let code = RwSignal::new(None::<PairingCode>);
    let create =
        move || creating.send(Operation::mutation(()), move |new: CreateCode| code.set(Some(new.create_pairing_code)));
    // A code is spent once an account has been paired with it.
    let count = Memo::new(move |_| accounts.get().len());
    Effect::watch(move || count.get(), move |_, _, _| code.set(None), false);
    let valid = move || code.get().filter(|code| clock.seconds_since(code.expires_at) < 0);
    let instruction = move |code: PairingCode| {
        view! {
            <Notice tone=Tone::Working>
                <p>"Send this to the bot in a private chat. It works once, and expires " <Ago time=code.expires_at /> "."</p>
                <code class="secret">{format!("pair {}", code.code)}</code>
            </Notice>
        }
    };
    view! {
        <div class="rows">
            {account_rows(accounts, false)}
            <p class="if-empty">"Pair an account to ask for changes and decide approvals from a chat app."</p>
        </div>
        <Show when=move || valid().is_some()>{move || code.get().map(instruction)}</Show>
        <Problem of=creating />
        <div class="actions"><Button starts=creating on_click=create>"Get a pairing code"</Button></div>
    }
}

#[derive(Clone, Copy)]
pub(super) struct Strangers(Query<StrangersQuery>);

impl Strangers {
    pub(super) fn new() -> Self {
        Self::page(None)
    }

    pub(super) fn view(self) -> impl IntoView {
        view! {
            <p class="muted">
                "Accounts that wrote without being paired. One that you pair acts as you, and can approve merges."
            </p>
            <div class="rows">{self.rows()} <p class="if-empty">"No stranger has written."</p></div>
        }
    }

    fn page(after: Option<Memo<String>>) -> Self {
        Self(Query::new(move || Operation::query(After { after: after.map(|after| after.get()) }), super::is_news))
    }

    fn rows(self) -> AnyView {
        self.0.view(|data| {
            let after = Signal::derive(move || data.read().strangers.page_info.next());
            view! {
                {account_rows(Signal::derive(move || data.get().strangers.nodes), true)}
                <More after page=|after| Self::page(Some(after)).rows() />
            }
        })
    }
}

fn account_rows(accounts: Signal<Vec<ChatAccount>>, strangers: bool) -> AnyView {
    let row = move |account: Memo<ChatAccount>| {
        let acting = Mutation::new();
        let by_id = move || ById { id: account.get_untracked().id };
        let pair = move || acting.tell(Operation::<Pair, _>::mutation(by_id()));
        let remove = move || acting.tell(Operation::<Remove, _>::mutation(by_id()));
        let about = |ChatAccount { platform, external_id, name, last_seen_at, .. }| {
            view! {
                <p class="title">{name}</p>
                <p class="meta">
                    <span>{format!("{platform} account {external_id}")}</span>
                    <Ago time=last_seen_at />
                </p>
            }
        };
        view! {
            <div class="row">
                <div class="grow">{move || about(account.get())} <Problem of=acting /></div>
                {strangers.then(|| view! { <Button starts=acting on_click=pair>"Pair"</Button> })}
                <Button starts=acting on_click=remove>{if strangers { "Dismiss" } else { "Unpair" }}</Button>
            </div>
        }
    };
    each(move || accounts.get(), |account| account.id.inner().into(), row)
}
