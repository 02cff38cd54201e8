use muster_testkit::{Chat, Mode, Seal, WhatsApp};
use reqwest::StatusCode;
use serde_json::{Value, json};

use crate::in_modes;
use crate::office::{Office, setup};

in_modes!(a_webhook_takes_only_what_the_platform_has_sealed: telegram = TelegramWebhook, slack = SlackEvents,
    whatsapp = WhatsApp, discord = DiscordWebhook);

async fn a_webhook_takes_only_what_the_platform_has_sealed(mode: Mode) {
    let mut office = Office::open(mode).await;
    let chat = office.chat.clone();
    let event = |text| event(&chat, text);
    let signs_the_time = matches!(mode, Mode::SlackEvents | Mode::DiscordWebhook);

    for seal in [Seal::Wrong, Seal::Blank, Seal::Missing].into_iter().chain(signs_the_time.then_some(Seal::Stale)) {
        assert_eq!(status(&chat, event("forged"), seal).await, 401, "{seal:?}");
    }
    assert_eq!(status(&chat, "{ not JSON", Seal::Right).await, 400);
    let mut oversized = event("oversized");
    oversized["padding"] = " ".repeat(5 << 20).into();
    // The server may hang up before the client has written all of it.
    let refusal = chat.post_sealed(oversized, Seal::Right).await;
    assert!(refusal.as_ref().ok().is_none_or(|(status, _)| *status == 413), "{refusal:?}");

    assert_eq!(status(&chat, event("genuine"), Seal::Right).await, 200);
    office.ana.hears("Re: genuine").await;
    assert_eq!(office.prompts(), ["genuine"]);

    for secret in ["SLACK_SIGNING_SECRET", "WHATSAPP_APP_SECRET", "DISCORD_PUBLIC_KEY", "TELEGRAM_WEBHOOK_SECRET"] {
        office.world.unset_env(secret);
    }
    office.world.restart().await;
    let door = format!("/webhooks/{}", mode.platform());
    let blank = office.world.post(&door).header("x-telegram-bot-api-secret-token", "").json(&event("unsealed"));
    assert_eq!(blank.send().await.unwrap().status(), 401);
    // Without a secret, Muster has had Telegram forget the webhook.
    for seal in [Seal::Right, Seal::Blank].into_iter().filter(|_| mode != Mode::TelegramWebhook) {
        assert_eq!(status(&chat, event("unsealed"), seal).await, 401, "{seal:?}");
    }
}

#[tokio::test]
async fn each_platforms_first_request_is_answered_as_it_demands() {
    let (slack, discord) = (Mode::SlackEvents.start().await, Mode::DiscordWebhook.start().await);
    let whatsapp = WhatsApp::start().await;
    let _world = setup().chat(&slack).chat(&discord).chat(&whatsapp).start().await;
    let answer = async |chat: &Chat, body: Value| chat.post_sealed(body, Seal::Right).await.unwrap().1;

    assert_eq!(
        answer(&slack, json!({ "type": "url_verification", "challenge": "abc" })).await,
        r#"{"challenge":"abc"}"#
    );
    assert_eq!(status(&slack, "ssl_check=1&token=made-up", Seal::Missing).await, 200);
    assert_eq!(answer(&discord, json!({ "type": 1, "id": "1" })).await, r#"{"type":1}"#);
    assert_eq!(whatsapp.handshake(WhatsApp::VERIFY_TOKEN, "1158201444").await, (StatusCode::OK, "1158201444".into()));
    for token in ["wrong", ""] {
        assert_eq!(whatsapp.handshake(token, "1158201444").await.0, 401);
    }
}

/// Ana's words, as the body of a webhook.
fn event(chat: &Chat, text: &str) -> Value {
    let mut event = chat.user(7).draft(text);
    match chat.mode {
        Mode::TelegramWebhook => event["update_id"] = event["message"]["message_id"].clone(),
        Mode::DiscordWebhook => event = chat.user(7).draft_command(text)["d"].take(),
        _ => {}
    }
    event
}

async fn status(chat: &Chat, body: impl ToString, seal: Seal) -> StatusCode {
    chat.post_sealed(body, seal).await.unwrap().0
}
