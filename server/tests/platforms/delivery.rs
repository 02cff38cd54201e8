use std::time::{Duration, Instant};

use muster_testkit::{Mode, SendFailure, eventually};
use serde_json::json;

use crate::office::{Office, texts};
use crate::{in_each_mode, on_each_platform};

on_each_platform!(a_rate_limit_is_waited_out_in_order_and_a_refused_message_can_be_retried);
in_each_mode!(a_restart_in_the_middle_loses_and_repeats_nothing);

async fn a_rate_limit_is_waited_out_in_order_and_a_refused_message_can_be_retried(mode: Mode) {
    let office = Office::open(mode).await;
    let (ana, began) = (&office.ana, Instant::now());

    office.chat.fail_next_send(SendFailure::TooManyRequests { retry_after: 2 });
    office.chat.fail_next_send(SendFailure::ServerError);
    ana.say_all(&["one", "two", "three"]);
    ana.hears("Re: three").await;
    // WhatsApp names no wait.
    assert!(mode == Mode::WhatsApp || ana.hears("Re: one").await.arrived - began >= Duration::from_secs(2));

    office.chat.fail_next_send(SendFailure::Blocked);
    // Slack's refusal may only mean that the bot is not in that conversation, so it tries its own one.
    if mode.platform() == "slack" {
        office.chat.fail_next_send(SendFailure::Blocked);
    }
    ana.say_all(&["refused", "four"]);
    ana.hears("Re: four").await;
    let stuck = || async { office.read("undeliveredMessages { nodes { id } }").await["nodes"].get(0).cloned() };
    let stuck = eventually("an undelivered message", stuck).await;
    office.world.graphql("mutation($id: ID!) { retryChatMessage(id: $id) }", json!({ "id": stuck["id"] })).await;
    ana.hears("Re: refused").await;

    assert_eq!(texts(&ana.inbox())[1..], ["Re: one", "Re: two", "Re: three", "Re: four", "Re: refused"]);
    office.close().await;
}

async fn a_restart_in_the_middle_loses_and_repeats_nothing(mode: Mode) {
    let mut office = Office::open(mode).await;
    let (chat, ana) = (office.chat.clone(), office.ana.clone());
    chat.stall();

    // At the kill, one answer is on its way out and the next is being thought of.
    let asked = ana.say_all(&["sending", "slowly thinking"]);
    office.slow.reached().await;
    chat.await_stalled_call().await;
    office.world.kill();
    chat.await_disconnected().await;
    chat.await_no_stalled_call().await;
    chat.recover();
    office.slow.release();
    ana.say("meanwhile");
    office.world.serve().await;

    ana.hears("Re: meanwhile").await;
    asked.iter().for_each(|event| chat.offer_again(event));
    ana.say("afterwards");
    ana.hears("Re: afterwards").await;
    let mut inbox = ana.inbox();
    inbox.retain(|sent| !sent.text.starts_with("Paired"));
    assert_eq!(texts(&inbox), ["Re: sending", "Re: slowly thinking", "Re: meanwhile", "Re: afterwards"]);
    office.close().await;
}
