//! An app made with Slack's own Bolt, Web API and Socket Mode clients, talking to the fake.

use muster_testkit::{Mode, Seal, Slack, within};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Child;

use super::command;

#[tokio::test]
#[ignore = "needs the npm packages of end2end"]
async fn bolt_takes_the_fakes_webhooks_and_no_forged_ones() {
    let (slack, _app) = converse(Mode::SlackEvents).await;
    let event = slack.user(7).draft("Hello");

    for (seal, status) in [(Seal::Right, 200), (Seal::Wrong, 401), (Seal::Stale, 401), (Seal::Missing, 401)] {
        assert_eq!(slack.post_sealed(&event, seal).await.unwrap().0, status, "{seal:?}");
    }
}

#[tokio::test]
#[ignore = "needs the npm packages of end2end"]
async fn bolt_works_over_the_fakes_socket_and_replaces_it_when_asked() {
    let (slack, _app) = converse(Mode::SlackSocket).await;

    slack.ask_for_refresh();
    slack.await_connected().await;

    assert_eq!(slack.user(7).ask("Again").await.text, "User 7 said Again");
}

async fn converse(mode: Mode) -> (Slack, Child) {
    let slack = Slack::start(mode).await;
    // The webhook's address is known only once the app has started.
    let mut app = command("node", "bolt.js").envs(slack.install("")).spawn().unwrap();
    let mut printed = BufReader::new(app.stdout.as_mut().unwrap()).lines();
    slack.install(&within("the app to start", printed.next_line()).await.unwrap().expect("the app's address"));
    let person = slack.user(7).in_group(-1).in_topic(100);

    let card = person.ask("Hello").await;
    assert_eq!(card.text, "User 7 said Hello");
    person.sees_typing().await;
    person.press_on(&card, "Approve");
    assert_eq!(person.hears("Pressed yes").await.id, card.id);

    let shared = slack.user(7).answer_to(|person| person.command("status")).await;
    assert_eq!((&*shared.files[0].name, &*shared.files[0].bytes), ("command.txt", &b"status"[..]));
    slack.await_acknowledged().await;
    assert_eq!(slack.refusals(), [""; 0]);
    (slack, app)
}
