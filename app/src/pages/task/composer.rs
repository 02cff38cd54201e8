//! The one box in which a person writes on a task: a comment for people, or a message for its agent.

use cynic::{Id, Operation, QueryFragment, QueryVariables};
use leptos::{ev::KeyboardEvent, prelude::*};

use crate::{
    api::{Agent, TaskLink, schema},
    components::{Button, Field, Fields, Form, Input, Notice, Tone, when},
};

#[derive(QueryFragment, Clone, PartialEq)]
pub(super) struct Steering {
    agent: Option<Agent>,
    effect: String,
}

#[derive(QueryVariables)]
struct Saying {
    id: Id,
    text: String,
    idempotency_key: Option<String>,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Saying")]
struct Post {
    #[arguments(id: $id, text: $text, idempotencyKey: $idempotency_key)]
    #[cynic(rename = "commentOnTask", alias)]
    _posted: super::comments::Comment,
}

#[derive(QueryFragment)]
#[cynic(graphql_type = "Mutation", variables = "Saying")]
struct SteerTask {
    #[arguments(id: $id, message: $text, idempotencyKey: $idempotency_key)]
    #[cynic(rename = "steerTask", alias)]
    _steered: TaskLink,
}

/// Each button stands beside whom it wakes.
#[component]
pub(super) fn Composer(task: StoredValue<Id>, steering: Memo<Option<Steering>>) -> impl IntoView {
    let (fields, sent) = (Fields::new("remark"), RwSignal::new(None));
    let saying = move || {
        sent.set(None);
        if fields.filled("text").is_none() {
            fields.refuse("text", "Write something first.");
            return None;
        }
        Some(Saying { id: task.get_value(), text: fields.text("text"), idempotency_key: None })
    };
    let post = move || {
        let Some(saying) = saying() else { return };
        let text = saying.text.clone();
        fields.mutation.tell_then(Operation::<Post, _>::mutation(saying), move || fields.clear_sent("text", &text));
    };
    let shortcut = move |event: KeyboardEvent| {
        if event.key() == "Enter" && (event.ctrl_key() || event.meta_key()) {
            post();
        }
    };
    let send = move |steering: Memo<Steering>| {
        let reader = move || steering.get().agent.map_or_else(|| "its agent".into(), |agent| agent.name);
        let steer = move || {
            let (Some(saying), reader) = (saying(), untrack(reader)) else { return };
            let text = saying.text.clone();
            fields.mutation.tell_then(Operation::<SteerTask, _>::mutation(saying), move || {
                fields.clear_sent("text", &text);
                sent.set(Some(format!("Sent to {reader}.")));
            });
        };
        view! {
            <Button starts=fields.mutation on_click=steer attr:aria-describedby="steering-effect">
                {move || format!("Send to {}", reader())}
            </Button>
            <p id="steering-effect">{move || steering.get().effect}</p>
        }
    };
    view! {
        <Form fields class="steer" on_submit=post>
            <Field
                fields
                name="text"
                label="Write on this task"
                input=Input::Lines
                placeholder="Write on this task"
                on:input=move |_| sent.set(None)
                on:keydown=shortcut
            />
            <div class="ways">
                <Button starts=fields.mutation attr:aria-describedby="comment-effect">"Comment"</Button>
                <p id="comment-effect">"For people and the record. Wakes nobody."</p>
                {when(move || steering.get(), send)}
            </div>
            {move || sent.get().map(|sent| view! { <Notice tone=Tone::Proven>{sent}</Notice> })}
        </Form>
    }
}
