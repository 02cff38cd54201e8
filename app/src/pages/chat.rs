//! `/chat`: the conversation with the concierge.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use icondata_lu::{LuArrowUp, LuMessageCircle};
use leptos::{ev::KeyboardEvent, html, prelude::*};

use crate::{
    api::{After, AfterFields, CheckCoverage, Mutation, PageInfo, Query, TaskLink, is_unchecked, schema},
    clock::Time,
    components::*,
    live::Change,
};

const WIDE_SCREEN_PX: f64 = 760.0;

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Query", variables = "After")]
struct Conversation {
    chat: Chat,
    installation: Installation,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct Installation {
    has_model: bool,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(variables = "After")]
struct Chat {
    #[arguments(after: $after)]
    messages: ChatMessageConnection,
    thinking: bool,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ChatMessageConnection {
    nodes: Vec<ChatMessage>,
    page_info: PageInfo,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ChatMessage {
    id: Id,
    mine: bool,
    text: String,
    html: String,
    approval: Option<Approval>,
    #[cynic(rename = "approval", alias)]
    subject: Option<Subject>,
    artifact_id: Option<Id>,
    buttons: Vec<ChatButton>,
    created_at: Time,
}

#[derive(QueryFragment, Clone, PartialEq)]
struct ChatButton {
    label: String,
    command: String,
}

#[derive(QueryFragment, Clone, PartialEq)]
#[cynic(graphql_type = "Approval")]
struct Subject {
    task: Option<TaskLink>,
    receipt: Option<CheckCoverage>,
}

#[derive(QueryVariables)]
struct Sending {
    text: String,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Sending")]
struct SendMessage {
    #[arguments(text: $text)]
    #[cynic(rename = "sendChatMessage", alias)]
    _sent: ChatMessage,
}

#[component]
pub(crate) fn ChatPage() -> impl IntoView {
    query(|| None).view(|data| {
        let scroller = NodeRef::<html::Div>::new();
        let show_end = move || _ = scroller.get_untracked().map(|scroller| scroller.set_scroll_top(0));
        let composer = move |rights: Memo<Rights>| {
            move || match rights.read().has(Right::Work) {
                true => view! { <Composer on_sent=show_end /> }.into_any(),
                false => view! { <p class="composer muted">"Viewers cannot write to the concierge."</p> }.into_any(),
            }
        };
        view! {
            <Page title="Chat" class="fill chat">
                <div class="follow-end" tabindex="0" node_ref=scroller>
                    <div class="messages" role="log" aria-label="Messages">
                        <Show when=move || data.read().chat.messages.nodes.is_empty()>
                            <Empty icon=LuMessageCircle title="Ask the concierge">
                                <p>
                                    "Say what should change and in which workspace, or ask how the work is going. "
                                    "Send " <code>"/help"</code> " for the commands."
                                </p>
                            </Empty>
                        </Show>
                        {messages(data)}
                        <Show when=move || data.read().chat.thinking>
                            <LiveLine activity="The concierge is thinking".into() since=None />
                        </Show>
                        <Show when=move || !data.read().installation.has_model>
                            <Notice tone=Tone::NeedsYou>
                                "Without a model, only commands work. "
                                <Allowed to=Right::Administer>
                                    <a href="/settings/models">"Connect a model"</a> "."
                                </Allowed>
                            </Notice>
                        </Show>
                    </div>
                </div>
                {with_rights(composer)}
            </Page>
        }
    })
}

fn query(after: impl Fn() -> Option<String> + Send + Sync + 'static) -> Query<Conversation> {
    Query::new(
        move || Operation::query(After { after: after() }),
        |change| change.concerns_approvals() || *change == Change::Chat,
    )
}

fn messages(data: Memo<Conversation>) -> AnyView {
    let after = Signal::derive(move || data.read().chat.messages.page_info.next());
    view! {
        <More after label="Show earlier" page=|after| query(move || Some(after.get())).view(messages) />
        {each(move || data.get().chat.messages.nodes.into_iter().rev(), |message| message.id.inner().into(), message)}
    }
    .into_any()
}

fn message(message: Memo<ChatMessage>) -> impl IntoView {
    let ChatMessage { id, mine, text, html, approval, subject, artifact_id, created_at, .. } = message.get();
    let file = artifact_id.map(|id| view! { <p><a href=format!("/artifacts/{}", id.inner())>"Open it"</a></p> });
    let body = match approval.filter(Approval::is_permit) {
        Some(approval) => view! { <Permit approval /> }.into_any(),
        None if mine => view! { <p class="verbatim">{text}</p> }.into_any(),
        None => view! { <Prose html /> }.into_any(),
    };
    let card = move |card| approval_card(card, subject.clone(), id.inner().into());
    view! {
        <article class="message" class:mine=mine>
            <p class="meta"><b>{if mine { "You" } else { "Concierge" }}</b> <Ago time=created_at /></p>
            <div class="bubble">
                {body}
                {file}
                {move || message.with(|message| message.approval.is_none().then(|| buttons(&message.buttons)))}
                {when(move || message.get().approval, card)}
            </div>
        </article>
    }
}

/// Each sends its command, as in any other chat.
fn buttons(buttons: &[ChatButton]) -> AnyView {
    let pressing = Mutation::new();
    let button = |ChatButton { label, command }| {
        let press = move || pressing.tell(Operation::<SendMessage, _>::mutation(Sending { text: command.clone() }));
        view! { <Button starts=pressing on_click=press>{label}</Button> }
    };
    let row = buttons.iter().cloned().map(button).collect_view();
    (!buttons.is_empty()).then(|| view! { <div class="actions">{row}</div> <Problem of=pressing /> }).into_any()
}

fn approval_card(card: Memo<Approval>, subject: Option<Subject>, place: String) -> impl IntoView {
    let (task, receipt) = subject.map(|subject| (subject.task, subject.receipt)).unwrap_or_default();
    let (approval, pending) = (card.get(), move || card.read().is_pending());
    let more = if approval.is_merge() { "See the diff and the evidence" } else { "See the task" };
    view! {
        <p class="meta asks">
            {(approval.is_merge() && is_unchecked(&receipt)).then(UncheckedBadge)}
            {task.map(|task| view! { <a href=format!("/tasks/{}", task.number)>{more}</a> })}
        </p>
        <Show when=pending fallback=move || view! { <Outcome approval=card.get() /> }>
            <Decision approval=approval.clone() place=place.clone() />
        </Show>
    }
}

#[component]
fn Composer(#[prop(into)] on_sent: Callback<()>) -> impl IntoView {
    let fields = Fields::new("chat");
    Effect::new(move || {
        // On a phone, focus would cover the conversation with a keyboard.
        if window().inner_width().ok().and_then(|width| width.as_f64()) >= Some(WIDE_SCREEN_PX) {
            fields.focus("text");
        }
    });
    // The palette hands its text over in the address.
    let address = Filters::new();
    Effect::new(move || {
        if let Some(text) = address.get("text") {
            fields.set("text", format!("{} {text}", fields.text("text")).trim_start());
            fields.focus("text");
            address.set("text", "");
        }
    });
    let send = move || {
        let Some(text) = fields.filled("text") else { return };
        let typed = fields.text("text");
        fields.mutation.send(Operation::mutation(Sending { text }), move |_: SendMessage| {
            fields.clear_sent("text", &typed);
            on_sent.run(());
        });
    };
    let send_on_enter = move |event: KeyboardEvent| {
        if event.key() == "Enter" && !event.shift_key() && !event.is_composing() {
            event.prevent_default();
            send();
        }
    };
    view! {
        <Form fields class="composer" on_submit=send>
            <Field
                fields
                name="text"
                label="Message"
                input=Input::Lines
                placeholder="Ask for a change, or how things stand"
                on:keydown=send_on_enter
            >
                <Button class="primary" starts=fields.mutation attr:aria-label="Send"><Icon icon=LuArrowUp /></Button>
            </Field>
        </Form>
    }
}
