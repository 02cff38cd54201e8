//! The platforms to which Muster keeps a socket or a stream open.

use muster_testkit::{Discord, Mode, Slack, eventually};

use crate::in_modes;
use crate::office::{Office, setup, texts};

in_modes!(what_is_said_while_a_connection_is_down_is_answered_once: slack = SlackSocket, discord = DiscordGateway,
    signal = SignalOneAccount);

async fn what_is_said_while_a_connection_is_down_is_answered_once(mode: Mode) {
    let office = Office::open(mode).await;

    office.chat.drop_connection();
    office.ana.say_all(&["one", "two"]);
    office.ana.hears("Re: two").await;

    assert_eq!(texts(&office.ana.inbox())[1..], ["Re: one", "Re: two"]);
    office.close().await;
}

#[tokio::test]
async fn slacks_socket_is_replaced_when_slack_asks_and_the_eyes_go_with_the_answer() {
    let slack = Slack::start(Mode::SlackSocket).await;
    let office = Office::with(setup(), &slack).await;

    slack.ask_for_refresh();
    slack.await_connected().await;
    office.ana.say("slowly");
    office.ana.sees_typing().await;
    office.slow.release();

    office.ana.hears("Re: slowly").await;
    office.ana.sees_no_typing().await;
    office.close().await;
}

#[tokio::test]
async fn discords_session_is_resumed_for_as_long_as_discord_allows() {
    let discord = Discord::start(Mode::DiscordGateway).await;
    let mut office = Office::with(setup(), &discord).await;
    assert_eq!(discord.await_call("commands").await[0]["name"], "muster");

    discord.ask_for_heartbeat().await;
    discord.ask_to_reconnect();
    office.ana.ask("after a reconnect").await;
    discord.close_gateway(4000);
    office.ana.ask("after an error").await;
    assert!(office.world.stop().await.success());
    office.ana.say("during a restart");
    office.world.serve().await;
    office.ana.hears("Re: during a restart").await;
    assert_eq!(discord.identifies(), 1);

    discord.end_session();
    discord.await_connected().await;
    office.ana.ask("in a new session").await;
    assert_eq!((discord.identifies(), office.prompts().len()), (2, 4));

    discord.close_gateway(4014);
    let problem = || async { office.read("chatPlatforms { problem }").await.to_string().contains("code 4014") };
    eventually("the problem to show", problem).await;
    office.close().await;
}
