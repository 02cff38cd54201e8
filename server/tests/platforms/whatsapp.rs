//! What only WhatsApp has: a window that closes, and people without a phone number.

use muster_testkit::whatsapp::Closed;
use muster_testkit::{WhatsApp, eventually};
use serde_json::json;

use crate::office::{Office, setup, texts};

#[tokio::test]
async fn outside_the_window_an_answer_is_held_and_a_template_says_so() {
    for (closed, template) in [(Closed::AtOnce, true), (Closed::ByStatus, true), (Closed::ByStatus, false)] {
        let whatsapp = WhatsApp::start().await;
        let setup = if template { setup().env("WHATSAPP_TEMPLATE", WhatsApp::TEMPLATE) } else { setup() };
        let office = Office::with(setup, &whatsapp).await;
        let (ana, stuck) = (&office.ana, || office.read("undeliveredMessages { nodes { held } }"));

        ana.say("slowly");
        whatsapp.close_window(ana.id, closed);
        office.slow.release();
        eventually("a held message", || async { stuck().await["nodes"] == json!([{ "held": true }]) }).await;
        if template {
            ana.hears(WhatsApp::TEMPLATE).await;
        }
        ana.say("Yes?");
        ana.hears("Re: Yes?").await;

        let expected =
            Vec::from_iter(template.then_some(WhatsApp::TEMPLATE).into_iter().chain(["Re: slowly", "Re: Yes?"]));
        assert_eq!(texts(&ana.inbox())[1..], expected, "{closed:?}");
        assert_eq!(stuck().await["nodes"], json!([]));
        office.close().await;
    }
}

#[tokio::test]
async fn someone_who_hides_their_number_stays_paired() {
    let whatsapp = WhatsApp::start().await;
    let office = Office::with(setup(), &whatsapp).await;

    whatsapp.hide_number(office.ana.id);

    assert_eq!(office.ana.ask("Still me").await.text, "Re: Still me");
    assert!(whatsapp.calls("messages").iter().any(|call| call["recipient"].is_string()));
    office.close().await;
}
