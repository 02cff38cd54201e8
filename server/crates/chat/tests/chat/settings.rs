use muster_domain::chats::{Command, ServiceHealth};
use muster_testkit::{Telegram, eventually};
use tokio::net::TcpListener;

use crate::fixture::{Fixture, SECRET};
use crate::log;
use crate::stand_in::{StandIn, failure};

#[tokio::test]
async fn a_bad_variable_is_named_and_its_value_is_not() {
    let mut muster = Fixture::stopped().await;
    for (variable, value) in [
        ("TELEGRAM_BOT_TOKEN", "canary"),
        ("TELEGRAM_BOT_TOKEN", "bot1:canary"),
        ("TELEGRAM_BOT_TOKEN", "1:canary/../getMe"),
        ("TELEGRAM_WEBHOOK_SECRET", "canary with spaces"),
        ("TELEGRAM_WEBHOOK_SECRET", &"canary".repeat(43)),
        ("TELEGRAM_API_URL", "canary.example:8081"),
    ] {
        let good = muster.variables.clone();
        muster = muster.with(variable, value);
        let error = muster.chats(None).await.err().unwrap().to_string();
        assert!(error.starts_with(&format!("{variable} must be")) && !error.contains("canary"), "{error}");
        muster.variables = good;
    }
}

#[tokio::test]
async fn without_a_token_telegram_is_off() {
    let muster = Fixture::stopped().await.with("TELEGRAM_BOT_TOKEN", " ").with("TELEGRAM_WEBHOOK_SECRET", SECRET);
    assert_eq!(muster.started().await.health(), ServiceHealth::default());
}

#[tokio::test]
async fn connecting_names_the_bot_and_sets_its_menu() {
    let muster = Fixture::polling().await;
    let menu = muster.telegram.await_call("setMyCommands").await;

    assert_eq!(menu["commands"].as_array().unwrap().len(), Command::MENU.len());
    let bot_name = Some(Telegram::BOT_NAME.into());
    assert_eq!(muster.health(), ServiceHealth { configured: true, bot_name, ..ServiceHealth::default() });
    assert_eq!(muster.telegram.refusals(), [""; 0]);
}

#[tokio::test]
async fn a_wrong_token_shows_in_health_and_once_in_the_log() {
    let muster = Fixture::stopped().await.with("TELEGRAM_BOT_TOKEN", "123456:canary").started().await;
    let polls = || muster.telegram.refusals().iter().filter(|why| why.starts_with("getUpdates")).count();
    eventually("a third poll", async || polls() >= 3).await;

    assert!(muster.problem().await.contains("TELEGRAM_BOT_TOKEN"));
    assert_eq!((log::count("does not accept the bot token"), log::count("canary")), (1, 0));
}

#[tokio::test]
async fn no_failure_gives_the_token_away() {
    let echoing = StandIn::start("getUpdates", |_| failure(502, "No upstream for /bot1%3Acanary/getUpdates")).await;
    let garbled = StandIn::start("getUpdates", |_| "<h1>/bot1:canary/getUpdates</h1>".into()).await;
    let mut muster = Fixture::stopped().await.with("TELEGRAM_BOT_TOKEN", "1:canary");
    for (url, cause) in [
        (echoing.server.url(), "No upstream"),
        (garbled.server.url(), "not its API's"),
        (&hanging_up().await, "cannot be reached"),
    ] {
        muster = muster.with("TELEGRAM_API_URL", url).started().await;
        let problem = muster.problem().await;
        assert!(problem.contains(cause) && !problem.contains("canary"), "{problem}");
    }
    assert_eq!(log::count("canary"), 0);
}

/// The URL of a server that closes every connection.
async fn hanging_up() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async move { while listener.accept().await.is_ok() {} });
    url
}
