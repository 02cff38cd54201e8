//! What a platform has refused, and what is held until its reader writes. It shows only if there is any.

use cynic::{Id, Operation, QueryFragment};
use leptos::prelude::*;

use super::Own;
use crate::{
    api::{ById, ByIdFields, Mutation, PageInfo, schema},
    clock::Time,
    components::*,
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct UndeliveredMessageConnection {
    nodes: Vec<UndeliveredMessage>,
    page_info: PageInfo,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct UndeliveredMessage {
    id: Id,
    platform: String,
    to: String,
    html: Option<String>,
    held: bool,
    problem: String,
    created_at: Time,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct Retry {
    #[arguments(id: $id)]
    #[cynic(rename = "retryChatMessage", alias)]
    _retried: Id,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "ById")]
struct Dismiss {
    #[arguments(id: $id)]
    #[cynic(rename = "dismissChatMessage", alias)]
    _dismissed: Id,
}

pub(super) fn view(data: Memo<Own>) -> AnyView {
    let all = move || data.get().undelivered_messages;
    view! {
        <Show when=move || !all().nodes.is_empty()>
            <Section title="Not delivered">
                <div class="rows">{each(move || all().nodes, |message| format!("{}{}", message.id.inner(), message.held), row)}</div>
                {move || all().page_info.next().map(|_| view! { <p class="muted">"Older ones appear as you deal with these."</p> })}
            </Section>
        </Show>
    }
    .into_any()
}

fn row(message: Memo<UndeliveredMessage>) -> AnyView {
    let UndeliveredMessage { platform, to, html, held, problem, created_at, .. } = message.get_untracked();
    let (acting, by_id) = (Mutation::new(), move || ById { id: message.get_untracked().id });
    let retry = move || acting.tell(Operation::<Retry, _>::mutation(by_id()));
    let dismiss = move || acting.tell(Operation::<Dismiss, _>::mutation(by_id()));
    let (tone, text) = if held { (Tone::Waiting, "Held") } else { (Tone::Failed, "Refused") };
    view! {
        <article class="row platform">
            <div class="grow">
                <p class="title">{format!("To {to} on {platform}")} <Badge tone text /></p>
                <p class="meta"><Ago time=created_at /> <span>{problem}</span></p>
                {html.map(|html| view! { <div class="unsent"><Prose html /></div> })}
                <Problem of=acting />
            </div>
            <div class="actions">
                <Button class="quiet" starts=acting on_click=dismiss>"Dismiss"</Button>
                {(!held).then(|| view! { <Button starts=acting on_click=retry>"Retry"</Button> })}
            </div>
        </article>
    }
    .into_any()
}
