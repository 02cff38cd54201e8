use muster_testkit::whatsapp::Closed;
use muster_testkit::{File, WhatsApp};
use reqwest::RequestBuilder;
use reqwest::multipart::Form;
use serde_json::{Value, json};

use crate::support::{Hook, answer, bytes, http, part};

fn post(whatsapp: &WhatsApp, edge: &str) -> RequestBuilder {
    let url = format!("{}/v26.0/{}/{edge}", whatsapp.url(), WhatsApp::PHONE_NUMBER_ID);
    http().post(url).bearer_auth(WhatsApp::ACCESS_TOKEN)
}

pub(crate) async fn send(whatsapp: &WhatsApp, kind: &str, content: Value) -> Value {
    let message = json!({ "messaging_product": "whatsapp", "to": "+15550000007", "type": kind, kind: content });
    answer(post(whatsapp, "messages").json(&message)).await
}

pub(crate) fn card(text: &str, titles: &[&str]) -> Value {
    let buttons =
        Vec::from_iter(titles.iter().map(|title| json!({ "type": "reply", "reply": { "id": title, "title": title } })));
    json!({ "type": "button", "body": { "text": text }, "action": { "buttons": buttons } })
}

#[tokio::test]
async fn messages_that_whatsapp_refuses_are_refused() {
    let whatsapp = WhatsApp::start().await;
    whatsapp.user(7).say("Hello");
    let messages = [
        ("text", json!({ "body": "a".repeat(4097) }), 100),
        ("interactive", card(&"a".repeat(1025), &["Yes"]), 100),
        ("interactive", card("a", &["1", "2", "3", "4"]), 131_009),
        ("interactive", card("a", &["Yes", "Yes"]), 131_009),
        ("interactive", card("a", &["A label that is too long"]), 131_009),
        ("document", json!({ "id": "404" }), 100),
        ("template", json!({ "name": "unknown", "language": { "code": "en" } }), 132_001),
    ];

    for (kind, content, code) in messages {
        assert_eq!(send(&whatsapp, kind, content).await["error"]["code"], code);
    }
    assert_eq!(answer(http().get(format!("{}/v26.0/1", whatsapp.url()))).await["error"]["code"], 190);
    assert_eq!(whatsapp.sent(), []);
}

#[tokio::test]
async fn outside_the_window_only_a_template_goes_until_the_person_writes() {
    let whatsapp = WhatsApp::start().await;
    let (hook, person) = (Hook::on(&whatsapp, &[200]).await, whatsapp.user(7));
    let text = |text| send(&whatsapp, "text", json!({ "body": text }));
    person.say("Hello");

    whatsapp.close_window(7, Closed::AtOnce);
    assert_eq!(text("Refused").await["error"]["code"], 131_047);
    whatsapp.close_window(7, Closed::ByStatus);
    let id = text("Lost").await["messages"][0]["id"].take();
    send(&whatsapp, "template", json!({ "name": WhatsApp::TEMPLATE, "language": { "code": "en" } })).await;
    person.say("Yes?");
    text("Read").await;
    whatsapp.await_acknowledged().await;

    let statuses = hook.events().into_iter().map(|it| it["entry"][0]["changes"][0]["value"]["statuses"][0].clone());
    let failures = Vec::from_iter(statuses.filter(|it| it["id"] == id).map(|it| it["errors"][0]["code"].clone()));
    assert_eq!(failures, [131_047]);
    assert_eq!(Vec::from_iter(person.inbox().into_iter().map(|sent| sent.text)), [WhatsApp::TEMPLATE, "Read"]);
}

#[tokio::test]
async fn a_batch_comes_again_until_the_answer_is_exactly_200() {
    let whatsapp = WhatsApp::start().await;
    let hook = Hook::on(&whatsapp, &[204, 200]).await;

    whatsapp.user(7).say_all(&["one", "two", "three"]);
    whatsapp.await_acknowledged().await;

    let events = hook.events();
    assert_eq!((events.len(), &events[0]), (2, &events[1]));
    assert_eq!(events[0]["entry"][1]["changes"][0]["value"]["messages"][1]["text"]["body"], "three");
}

#[tokio::test]
async fn only_known_types_can_be_uploaded_and_a_download_needs_the_token() {
    let whatsapp = WhatsApp::start().await;
    let upload = |mime| {
        let form =
            Form::new().text("messaging_product", "whatsapp").part("file", part(&File::document("a", mime, "Content")));
        answer(post(&whatsapp, "media").multipart(form))
    };
    let get = |url: &str| http().get(url).bearer_auth(WhatsApp::ACCESS_TOKEN);

    assert_eq!(upload("text/markdown").await["error"]["code"], 100);
    let id = upload("text/plain").await["id"].take();
    let url = answer(get(&format!("{}/v26.0/{}", whatsapp.url(), id.as_str().unwrap()))).await["url"].take();

    assert_eq!(bytes(get(url.as_str().unwrap())).await, b"Content");
    assert_eq!(answer(http().get(url.as_str().unwrap())).await["error"]["code"], 190);
}
