use std::time::{Duration, Instant};

use muster_domain::chats::Notice;
use muster_testkit::{SendFailure, Telegram, eventually};
use serde_json::json;

use crate::fixture::{DASHBOARD, Fixture, approval_buttons, read_by};
use crate::stand_in::{StandIn, failure, success};

const UNDELIVERABLE: &str = "SELECT text || ': ' || problem FROM chat_messages WHERE state = 'undeliverable'";

#[tokio::test]
async fn a_reply_is_read_as_it_was_written_and_has_no_preview() {
    let muster = Fixture::polling().await;
    muster.tell_ana("edited user_id.rs: a < b & 2*3").await;

    assert_eq!(muster.ana.hears("edited").await.text, "edited user_id.rs: a < b & 2*3");
    assert_eq!(muster.telegram.calls("sendMessage")[0]["link_preview_options"], json!({ "is_disabled": true }));
}

#[tokio::test]
async fn a_long_card_goes_in_well_formed_parts_with_its_buttons_on_the_last() {
    let muster = Fixture::polling().await;
    let (prose, code) = ("Wörds 😀 & more. ".repeat(250), "let less = a < b;\n".repeat(280));
    muster.notify_ana(card(&format!("{prose}\n\n```rust\n{code}```\n\nThe end."))).await;
    muster.settle().await;

    let parts = muster.ana.inbox();
    assert_eq!(parts.iter().map(|part| part.buttons.len()).collect::<Vec<_>>(), [0, 0, 2]);
    assert!(parts[1..].iter().all(|part| part.html.as_ref().unwrap().contains("<pre><code class=\"language-rust\">")));
    let (read, written) = (read_by(&muster.ana).join(" "), format!("{prose} {code} The end."));
    assert!(read.split_whitespace().eq(written.split_whitespace()));
    assert_eq!(muster.telegram.refusals(), [""; 0]);
}

#[tokio::test]
async fn refused_markup_goes_once_more_as_plain_text() {
    let muster = Fixture::polling().await;
    muster.telegram.fail_next_send(SendFailure::BadMarkup);
    muster.notify_ana(card("**a < b** in [the docs](https://example.com/)\n\n> Checks passed.")).await;

    let sent = muster.ana.card("Approve").await;
    assert_eq!((&*sent.text, sent.html), ("a < b in the docs (https://example.com/)\n\n> Checks passed.", None));
}

#[tokio::test]
async fn plain_text_that_outgrows_the_limit_is_split_again() {
    let muster = Fixture::polling().await;
    muster.telegram.fail_next_send(SendFailure::BadMarkup);
    muster.notify_ana(card(&"[see](https://example.com/a/rather/long/address) ".repeat(100))).await;
    muster.settle().await;

    assert_eq!(muster.ana.inbox().iter().map(|part| part.buttons.len()).collect::<Vec<_>>(), [0, 2]);
    assert_eq!(read_by(&muster.ana).concat().matches("/address)").count(), 100);
}

#[tokio::test]
async fn a_rate_limit_is_waited_out_in_order_while_others_are_answered() {
    let muster = Fixture::polling().await;
    muster.telegram.fail_next_send(SendFailure::TooManyRequests { retry_after: 2 });
    let began = Instant::now();
    muster.tell_ana("one").await;
    muster.tell_ana("two").await;
    muster.telegram.await_call("sendMessage").await;
    muster.telegram.user(999).ask("hello").await;
    muster.settle().await;

    assert_eq!(read_by(&muster.ana), ["one", "two"]);
    assert!(muster.ana.inbox()[0].arrived - began >= Duration::from_secs(2));
    assert_eq!(muster.health().problem, None);
}

#[tokio::test]
async fn after_a_failure_and_a_restart_no_part_is_sent_again() {
    let api =
        StandIn::start("sendMessage", |call| if call == 0 { success(json!({})) } else { failure(502, "Down") }).await;
    let muster = Fixture::stopped().await.with("TELEGRAM_API_URL", api.server.url()).started().await;
    let paragraphs = ["a", "b", "c"].map(|letter| letter.repeat(3000));
    muster.tell_ana(&paragraphs.join("\n\n")).await;
    assert_eq!(api.calls(2).await[0].1["text"], paragraphs[0]);

    let telegram = muster.telegram.url().to_owned();
    let muster = muster.with("TELEGRAM_API_URL", &telegram).started().await;
    muster.settle().await;
    assert_eq!(read_by(&muster.ana), paragraphs[1..]);
}

#[tokio::test]
async fn what_will_never_be_accepted_is_set_aside_and_the_rest_goes_on() {
    let muster = Fixture::polling().await;
    for failure in [SendFailure::Blocked, SendFailure::BadMarkup, SendFailure::BadMarkup] {
        muster.telegram.fail_next_send(failure);
    }
    for text in ["one", "two", "three"] {
        muster.tell_ana(text).await;
    }
    muster.settle().await;

    assert_eq!(read_by(&muster.ana), ["three"]);
    let set_aside = muster.texts(UNDELIVERABLE).await;
    assert_eq!(set_aside[0], "one: Telegram answered 403: Forbidden: bot was blocked by the user");
    assert!(set_aside[1].starts_with("two: Telegram answered 400"));
}

#[tokio::test]
async fn messages_wait_out_a_wrong_or_missing_token() {
    let mut muster = Fixture::stopped().await;
    for (token, text) in [("123456:wrong", "one"), ("", "two")] {
        muster = muster.with("TELEGRAM_BOT_TOKEN", token).started().await;
        muster.tell_ana(text).await;
        let parked = "SELECT kind FROM jobs WHERE due_at IS NULL AND failures = 0";
        eventually("the job to be parked", async || muster.texts(parked).await == ["deliver"]).await;
    }
    let muster = muster.with("TELEGRAM_BOT_TOKEN", Telegram::TOKEN).started().await;
    muster.settle().await;

    assert_eq!(read_by(&muster.ana), ["one", "two"]);
}

#[tokio::test]
async fn a_message_that_renders_to_nothing_holds_up_no_other() {
    let muster = Fixture::polling().await;
    for text in ["", " \n\t", "```\n```", "after"] {
        muster.tell_ana(text).await;
    }
    muster.settle().await;

    assert_eq!(read_by(&muster.ana), ["```\n```", "after"]);
    assert_eq!((muster.telegram.refusals().len(), muster.texts(UNDELIVERABLE).await.len()), (0, 0));
}

#[tokio::test]
async fn a_footer_ends_the_last_part_and_its_links_lead_into_the_dashboard() {
    let muster = Fixture::polling().await;
    let footer = "[See the task](/tasks/1)".into();
    muster.notify_ana(Notice { footer, .."[Not this](/tasks/2)".into() }).await;

    let html = muster.ana.hears("See the task").await.html.unwrap();
    assert_eq!(html, format!("[Not this](/tasks/2)\n\n<a href=\"{DASHBOARD}/tasks/1\">See the task</a>"));
}

fn card(markdown: &str) -> Notice {
    Notice { buttons: approval_buttons(42), ..markdown.into() }
}
