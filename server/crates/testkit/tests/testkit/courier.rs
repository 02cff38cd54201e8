use muster_testkit::Mode;

use crate::support::Hook;

#[tokio::test]
async fn a_burst_arrives_once_and_in_each_persons_order_despite_failures() {
    let slack = Mode::SlackEvents.start().await;
    let hook = Hook::on(&slack, &[500, 503, 500, 200]).await;

    for turn in 0..10 {
        (1..=100).for_each(|user| drop(slack.user(user).say(&turn.to_string())));
    }
    slack.await_acknowledged().await;

    let accepted = &hook.events()[3..];
    for user in 1..=100 {
        let own = accepted.iter().filter(|it| it["event"]["user"] == format!("U{user:08}"));
        assert_eq!(own.map(|it| it["event"]["text"].as_str().unwrap()).collect::<String>(), "0123456789");
    }
    assert_eq!(slack.acknowledgements().len(), 1003);
    assert_eq!(hook.posts().iter().filter(|post| post["headers"]["x-slack-retry-num"].is_string()).count(), 3);
}
