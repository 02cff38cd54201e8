use muster_testkit::{Api, Hold, Reply, Role, ScriptedModel};
use reqwest::RequestBuilder;
use serde_json::{Value, json};

use crate::http;

fn anthropic(model: &ScriptedModel, messages: Value) -> RequestBuilder {
    let body = json!({ "model": ScriptedModel::NAME, "max_tokens": 9, "stream": true, "messages": messages });
    http()
        .post(format!("{}/v1/messages", model.url(Api::Anthropic)))
        .header("x-api-key", ScriptedModel::KEY)
        .json(&body)
}

fn openai(model: &ScriptedModel, key: &str, tool: &str, messages: Value) -> RequestBuilder {
    let tools = json!([{ "type": "function", "function": { "name": tool, "parameters": { "type": "object" } } }]);
    let body = json!({ "model": ScriptedModel::NAME, "stream": true, "tools": tools, "messages": messages });
    http().post(format!("{}/chat/completions", model.url(Api::OpenAi))).bearer_auth(key).json(&body)
}

async fn text(request: RequestBuilder) -> String {
    request.send().await.expect("a response").text().await.expect("a body")
}

fn user(text: &str) -> Value {
    json!({ "role": "user", "content": text })
}

fn called() -> Value {
    let call = json!({ "id": "a", "type": "function", "function": { "name": "ls", "arguments": "{}" } });
    json!({ "role": "assistant", "tool_calls": [call] })
}

fn result() -> Value {
    json!({ "role": "tool", "tool_call_id": "a", "content": "ok" })
}

#[tokio::test]
async fn requests_that_a_real_service_refuses_are_refused() {
    let model = ScriptedModel::start().await;
    let chat = |messages| openai(&model, ScriptedModel::KEY, "ls", messages);
    let versioned = |messages| anthropic(&model, messages).header("anthropic-version", "2023-06-01");
    let used =
        json!({ "role": "assistant", "content": [{ "type": "tool_use", "id": "a", "name": "ls", "input": {} }] });

    for (request, reason) in [
        (openai(&model, "wrong", "ls", json!([user("Hi")])), "invalid API key"),
        (chat(json!([user("Hi"), called()])), "unpaired tool call"),
        (chat(json!([user("Hi"), called(), user("News"), result()])), "unpaired tool call"),
        (chat(json!([user("Hi"), result()])), "unpaired tool result"),
        (chat(json!([user("Hi"), { "role": "assistant", "content": "" }, user("So?")])), "non-empty"),
        (anthropic(&model, json!([user("Hi")])), "anthropic-version"),
        (versioned(json!([user(" ")])), "non-empty"),
        (versioned(json!([user("Hi"), used, user("So?")])), "unpaired tool call"),
        (versioned(json!([user("Hi"), { "role": "assistant", "content": "Well" }])), "end with a user message"),
    ] {
        let answer = text(request).await;
        assert!(answer.contains(reason), "{reason}: {answer}");
    }
    assert_eq!((model.refusals().len(), model.all_requests().len()), (9, 0));
}

#[tokio::test]
async fn a_sequence_takes_its_position_from_the_transcript() {
    let model = ScriptedModel::start().await;
    model.play(Role::Coder, [Reply::error(500, "first"), Reply::error(500, "second")]);

    for (messages, expected) in [
        (json!([user("Go"), called(), result()]), "second"),
        (json!([user("Go")]), "first"),
        (json!([user("Go"), called(), result(), called(), result()]), "second"),
        (json!([user("Go"), called(), result(), user("Again")]), "first"),
    ] {
        assert!(text(openai(&model, ScriptedModel::KEY, "write_file", messages)).await.contains(expected));
    }
    assert_eq!(model.await_request(Role::Coder, |request| request.prompt() == "Again").await.result(), Some("ok"));
}

#[tokio::test]
async fn a_reviewer_approves_unless_scripted() {
    let model = ScriptedModel::start().await;

    let answer = text(openai(&model, ScriptedModel::KEY, "respond_review", json!([user("Review")]))).await;

    assert!(answer.contains("respond_review") && answer.contains("approve"), "{answer}");
    assert_eq!(model.requests(Role::Reviewer).len(), 1);
}

#[tokio::test]
async fn a_held_reply_waits_for_its_release() {
    let (model, hold) = (ScriptedModel::start().await, Hold::new());
    model.play(Role::Concierge, [Reply::text("Hi").held(&hold)]);

    let answer = tokio::spawn(text(openai(&model, ScriptedModel::KEY, "task_create", json!([user("Hi")]))));
    hold.reached().await;
    assert_eq!(model.all_requests()[0].answered(), None);

    hold.release();
    assert!(answer.await.unwrap().ends_with("data: [DONE]\n\n"));
}
