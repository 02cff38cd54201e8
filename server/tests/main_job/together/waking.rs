//! Messages to the agents that Muster runs.

use muster_testkit::{Hold, Reply, Repo, Role, eventually};
use serde_json::json;

use super::{Crew, hears, name};
use crate::{CHECK, FILES, Shop, read_greeting, reason, setup};

async fn await_rest(shop: &Shop) {
    let all_rest = || async {
        shop.read("agents { working }").await.as_array().unwrap().iter().all(|agent| agent["working"] == false)
    };
    eventually("every agent to rest", all_rest).await;
}

#[tokio::test]
async fn a_message_is_read_only_as_it_enters_the_transcript_and_is_answered_once_across_a_kill() {
    let Crew { mut shop, coder, .. } = Crew::join().await;
    shop.change("setFrozen(frozen: true) { __typename }").await;
    coder.call("send_message", json!({ "to": "@Lead", "type": "request", "content": "spec is ready" })).await;
    hears(&coder, "Lead cannot answer yet").await;
    let unread = async |shop: &Shop| {
        shop.messages("content deliveries { unread }").await.pop().unwrap()["deliveries"][0]["unread"] == true
    };
    assert!(unread(&shop).await);

    let hold = Hold::new();
    shop.world.model.play(Role::Correspondent, [Reply::text("Lost in the kill.").held(&hold)]);
    shop.change("setFrozen(frozen: false) { __typename }").await;
    shop.world.model.await_request(Role::Correspondent, |request| request.prompt().contains("> spec is ready")).await;
    assert!(!unread(&shop).await);
    shop.world.model.play(Role::Correspondent, [Reply::text("I will read it.")]);
    shop.world.restart().await;

    assert!(hears(&coder, "I will read it.").await.contains("from Lead to maker (response"));
    assert_eq!(shop.world.model.requests(Role::Correspondent).pop().unwrap().prompts().len(), 1);
    assert_eq!(shop.messages("sender").await.iter().filter(|message| message["sender"] == "Lead").count(), 1);
}

#[tokio::test]
async fn an_agent_at_work_reads_a_message_before_its_next_turn_and_starts_no_other_run() {
    let Crew { shop, lead, .. } = Crew::join().await;
    let hold = Hold::new();
    let first = read_greeting().held(&hold);
    shop.world.model.script(Role::Coder, move |request| match request.prompt().split_once("Message ") {
        None => first.clone(),
        Some((_, rest)) => {
            let reply = json!({ "reply_to": rest.split(' ').next(), "content": "Will do" });
            request.play([Reply::call("send_message", reply), Reply::text("Nothing to change.")])
        }
    });
    let task = shop.task().await;
    shop.world.model.await_request(Role::Coder, |_| true).await;
    lead.call("send_message", json!({ "to": task.id, "content": "Keep it short" })).await;
    hold.release();

    hears(&lead, "Will do").await;
    shop.world.await_status(&task, "COMPLETED").await;
    assert!(shop.world.model.requests(Role::Coder)[1].prompt().contains("> Keep it short"));
    assert_eq!(shop.read("inboxes { unread }").await, json!([{ "unread": 0 }, { "unread": 0 }]));
    assert!(shop.world.model.requests(Role::Correspondent).is_empty());
}

#[tokio::test]
async fn a_person_asks_an_agent_through_the_concierge_and_hears_the_answer_in_that_chat() {
    let shop = Shop::open().await;
    let ask = Reply::call("send_message", json!({ "to": "architect", "content": "Cents or floats?" }));
    shop.world.model.play(Role::Concierge, [ask, Reply::text("Asked.")]);
    shop.world.model.play(Role::Correspondent, [Reply::text("Cents, always.")]);
    let owner = shop.world.pair(7).await;
    owner.say("Ask the architect about money");
    assert!(owner.hears("Cents, always.").await.text.contains("Architect writes"));
}

#[tokio::test]
async fn agents_that_always_say_thanks_stop_at_the_hop_limit_and_a_person_is_told_once() {
    let rings: [&[&str]; 2] = [&["Architect", "PM"], &["Architect", "PM", "Security"]];
    for ring in rings {
        let shop = Shop::open().await;
        shop.world.model.script(Role::Correspondent, move |request| {
            let next = ring[(ring.iter().position(|one| *one == name(request)).unwrap() + 1) % ring.len()];
            request.play([Reply::call("send_message", json!({ "to": next, "content": "Thanks" })), Reply::text("")])
        });
        let owner = shop.world.pair(7).await;
        shop.write(r#"to: "architect""#, "Say thanks").await;
        owner.hears("kept answering each other").await;
        await_rest(&shop).await;

        let messages = shop.messages("hops stopped").await;
        assert_eq!((messages.len(), &messages[0]), (22, &json!({ "hops": 21, "stopped": true })));
        assert_eq!(shop.world.model.requests(Role::Correspondent).len(), 2 * 21);
        assert_eq!(owner.inbox().iter().filter(|sent| sent.text.contains("kept answering")).count(), 1);
    }
}

#[tokio::test]
async fn agents_that_all_ask_everyone_stop_long_before_the_hop_limit() {
    let shop = Shop::open().await;
    let ask_all = Reply::call("broadcast_message", json!({ "type": "request", "content": "Well?" }));
    shop.world.model.play(Role::Correspondent, [ask_all, Reply::text("")]);
    let owner = shop.world.pair(7).await;
    shop.write(r#"to: "architect""#, "Ask around").await;
    owner.hears("kept answering each other").await;
    let all_read =
        || async { shop.read("inboxes { unread }").await.as_array().unwrap().iter().all(|inbox| inbox["unread"] == 0) };
    eventually("every message to be read", all_read).await;
    await_rest(&shop).await;
    assert!(shop.world.model.requests(Role::Correspondent).len() <= 2 * 101);
}

#[tokio::test]
async fn a_workers_own_note_and_block_are_on_record_and_start_no_run() {
    let shop = Shop::open().await;
    let report = Reply::call("task_update", json!({ "note": "Tried the staging key", "blocked": "The key is wrong" }));
    shop.world.model.play(Role::Coder, [report, Reply::text("Never asked for.")]);
    let task = shop.task().await;
    assert_eq!(reason(&shop.world.await_status(&task, "BLOCKED").await), "Coder cannot go on: The key is wrong");
    await_rest(&shop).await;
    let notes = shop.fields(&task, "comments { nodes { author text } }").await;
    assert_eq!(notes["comments"]["nodes"], json!([{ "author": "Coder", "text": "Tried the staging key" }]));
    assert_eq!(shop.world.model.all_requests().len(), 1);

    shop.world.model.play(Role::Coder, crate::welcome());
    shop.retry(&task).await;
    shop.world.finish(&task).await;
}

#[tokio::test]
async fn a_handoff_keeps_the_files_and_an_escalation_reaches_a_person() {
    let shop = Shop::open().await;
    shop.world.model.script(Role::Coder, |request| match (crate::title(request), request.mentions("hands it on")) {
        ("Hopeless", _) => Reply::call("escalate", json!({ "reason": "No such service" })),
        (_, true) => Reply::text("Looks done."),
        _ => request
            .play([crate::welcome()[0].clone(), Reply::call("handoff", json!({ "to": "devops", "note": "Ship it" }))]),
    });
    let task = shop.task().await;
    shop.world.finish(&task).await;
    assert_eq!(shop.fields(&task, "agent { name }").await["agent"]["name"], "DevOps");
    assert_eq!(shop.repo.file(crate::GREETING).unwrap(), "Welcome!\n");

    let hopeless = shop.world.task(&shop.workspace, "Hopeless").await;
    assert!(reason(&shop.world.await_status(&hopeless, "BLOCKED").await).contains("Coder gave up: No such service"));
}

#[tokio::test]
async fn after_its_history_is_shortened_a_lead_still_knows_its_workers_and_open_tasks() {
    let shop = Shop::with(setup().env("MUSTER_MODEL_CONTEXT", "16000"), Repo::remote(FILES), Some(CHECK)).await;
    let Crew { shop, .. } = Crew::of(shop, "").await;
    let titles = ["Alpha", "Bravo", "Charlie", "Delta", "Echo"];
    for title in titles {
        shop.task_with(title, json!({ "role": "maker" })).await;
    }
    for _ in 0..8 {
        shop.write(r#"to: "@Lead""#, &"Idle talk. ".repeat(1000)).await;
    }
    let request =
        shop.world.model.await_request(Role::Correspondent, |request| request.mentions("was shortened")).await;
    for known in titles.into_iter().chain(["boss (lead", "maker (coder", "critic (reviewer"]) {
        assert!(request.prompts()[0].contains(known), "{known}");
    }
}

#[tokio::test]
async fn a_request_for_approval_takes_an_approver_and_the_agent_is_told_either_way() {
    let shop = Shop::open().await;
    let ask = |action| Reply::call("request_approval", json!({ "action": action }));
    shop.world
        .model
        .play(Role::Coder, [ask("Drop the old table"), ask("Rename it"), Reply::text("Nothing to change.")]);
    let (task, member) = (shop.task().await, shop.world.teammate("guest", "MEMBER", &[&shop.workspace]).await.client);
    let first = shop.world.await_approval(&task).await;
    assert!(first.summary.ends_with("Drop the old table"));
    let decide = format!("mutation {{ decideApproval(input: {{ id: {}, approve: true }}) {{ id }} }}", first.id);
    assert!(member.error(&decide, json!({})).await.contains("may not decide"));
    shop.world.reject(&first, "Keep it").await;
    shop.world.finish(&task).await;
    let last = shop.world.model.requests(Role::Coder).pop().unwrap();
    assert_eq!(last.results(), ["owner has rejected it, as #2. Keep it", "owner has approved it, as #3."]);
}
