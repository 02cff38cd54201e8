//! The webhooks of Discord and WhatsApp, for which no example of a signature is published.

use muster_testkit::whatsapp::Closed;
use muster_testkit::{Discord, Mode, Seal, WhatsApp};
use serde_json::json;

use super::{do_everything, judge};
use crate::support::Hook;
use crate::whatsapp::{card, send};

#[tokio::test]
#[ignore = "needs Node"]
async fn node_accepts_the_right_signatures_and_no_others() {
    for (mode, key) in [(Mode::DiscordWebhook, Discord::public_key()), (Mode::WhatsApp, WhatsApp::APP_SECRET.into())] {
        let chat = mode.start().await;
        let hook = Hook::on(&chat, &[200]).await;
        for seal in [Seal::Right, Seal::Wrong, Seal::Blank] {
            chat.post_sealed(chat.user(7).draft("Grüße 🦀"), seal).await.unwrap();
        }

        let input = json!({ "platform": mode.platform(), "key": key, "posts": hook.posts() });

        assert_eq!(judge("node", "signatures.js", &input).await, json!([true, false, false]), "{mode:?}");
    }
}

#[tokio::test]
#[ignore = "needs a Python with pywa, named by PYWA_PYTHON"]
async fn pywa_reads_in_the_webhooks_what_was_done() {
    let whatsapp = WhatsApp::start().await;
    let (hook, person) = (Hook::on(&whatsapp, &[200]).await, whatsapp.user(7));
    person.say("Hello");
    whatsapp.await_acknowledged().await;
    send(&whatsapp, "interactive", card("Merge?", &["Approve"])).await;
    whatsapp.close_window(7, Closed::ByStatus);
    send(&whatsapp, "text", json!({ "body": "Too late" })).await;
    whatsapp.await_acknowledged().await;
    whatsapp.hide_number(7);
    do_everything(whatsapp.mode, &person, &person.card("Approve").await);
    whatsapp.await_acknowledged().await;

    let python = std::env::var("PYWA_PYTHON").expect("PYWA_PYTHON");
    let input = json!({ "secret": WhatsApp::APP_SECRET, "number": WhatsApp::PHONE_NUMBER_ID, "posts": hook.posts() });
    let read = judge(&python, "whatsapp.py", &input).await;

    let messages = [
        "15550000007 text Hello",
        "US text Grüße <&> 🦀",
        "US unsupported",
        "US text Hello",
        "US text reply Yes",
        "US text /status",
        "US pressed Approve",
        "US document notes.txt",
        "US image image/jpeg",
        "US audio audio/ogg; codecs=opus",
        "US sticker image/webp",
        "US document notes.txt A caption",
        "US reaction",
    ];
    let statuses = ["sent", "delivered", "read", "failed ReEngagementMessage", "played"];
    assert_eq!(read, json!({ "messages": messages, "statuses": statuses }));
}
