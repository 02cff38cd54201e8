use muster_testkit::{Mode, Telegram, Transcriber, World};
use serde_json::{Value, json};

use crate::MUSTER;

const SAVE: &str = "mutation($name: String!, $settings: [ChatSettingInput!]!) {
    saveChatPlatform(name: $name, settings: $settings) { configured botName settings { name isSet value } } }";

fn saving(name: &str, settings: &[(&str, impl AsRef<str>)]) -> Value {
    let settings: Vec<_> =
        settings.iter().map(|(name, value)| json!({ "name": name, "value": value.as_ref() })).collect();
    json!({ "name": name, "settings": settings })
}

#[tokio::test]
async fn each_platform_is_set_up_without_a_restart_and_stays_so_after_one() {
    for mode in [Mode::TelegramPolling, Mode::SlackSocket, Mode::WhatsApp, Mode::DiscordGateway, Mode::SignalOneAccount]
    {
        let (chat, mut world) = (mode.start().await, World::setup(MUSTER).without_telegram().start().await);
        let (addresses, settings): (Vec<_>, Vec<_>) =
            chat.install(world.url()).into_iter().partition(|(name, _)| name.ends_with("_API_URL"));
        addresses.iter().for_each(|(name, url)| world.set_env(name, url));
        world.restart().await;

        let saved = world.graphql(SAVE, saving(mode.platform(), &settings)).await;
        assert!(saved["configured"] == true && saved["botName"].is_string(), "{saved}");
        let secrets = || settings.iter().filter(|(name, _)| name.ends_with("TOKEN") || name.ends_with("SECRET"));
        assert!(secrets().all(|(_, secret)| !saved.to_string().contains(secret)), "{saved}");
        let person = chat.user(7);
        chat.await_connected().await;
        person.ask(&format!("pair {}", world.pairing_code().await)).await;

        world.stop().await;
        let stored = String::from_utf8_lossy(&std::fs::read(world.data().join("muster.db")).unwrap()).into_owned();
        assert!(secrets().all(|(_, secret)| !stored.contains(secret) && !world.log().contains(secret)));
        chat.await_disconnected().await;
        world.serve().await;
        chat.await_connected().await;
        person.command("tasks");
        person.hears("There are no tasks yet.").await;
    }
}

#[tokio::test]
async fn settings_that_the_platform_refuses_are_not_kept_and_a_variable_cannot_be_changed() {
    let mut world = World::setup(MUSTER).start().await;
    let save = async |world: &World, token: &str| {
        world.response(SAVE, saving("telegram", &[("TELEGRAM_BOT_TOKEN", token)])).await["errors"][0].clone()
    };
    assert!(save(&world, Telegram::TOKEN).await["message"].as_str().unwrap().contains("fixed by a variable"));

    world.unset_env("TELEGRAM_BOT_TOKEN");
    world.restart().await;
    assert_eq!(save(&world, "canary").await["extensions"]["field"], "TELEGRAM_BOT_TOKEN");
    assert!(save(&world, "123456:canary").await["message"].as_str().unwrap().contains("does not accept the bot token"));
    assert_eq!(world.graphql("{ chatPlatforms { configured } }", json!({})).await[0]["configured"], false);
}

#[tokio::test]
async fn a_key_does_not_follow_its_setting_to_another_server() {
    let (first, second) = (Transcriber::start().await, Transcriber::start().await);
    let mut world = World::setup(MUSTER).start().await;
    let all = [
        ("TRANSCRIPTION_BASE_URL", first.url()),
        ("TRANSCRIPTION_MODEL", Transcriber::MODEL.into()),
        ("TRANSCRIPTION_API_KEY", Transcriber::KEY.into()),
    ];
    assert_eq!(world.graphql(SAVE, saving("Transcription", &all)).await["botName"], Transcriber::MODEL);

    let moved = saving("Transcription", &[("TRANSCRIPTION_BASE_URL", second.url())]);
    let refusal = async |world: &World| world.response(SAVE, moved.clone()).await["errors"][0]["message"].to_string();
    assert!(refusal(&world).await.contains("does not accept TRANSCRIPTION_API_KEY"));
    world.set_env("TRANSCRIPTION_API_KEY", Transcriber::KEY);
    world.restart().await;
    assert!(refusal(&world).await.contains("fixed by a variable"));
    assert_eq!(second.heard(), [""; 0]);
}
