use futures::future::join_all;
use muster_testkit::{Mode, Reply, Role};

use crate::office::{Office, setup};

const ALL: [Mode; 5] =
    [Mode::TelegramWebhook, Mode::SlackSocket, Mode::WhatsApp, Mode::DiscordGateway, Mode::SignalOneAccount];

#[tokio::test]
async fn a_platform_that_hangs_delays_no_other() {
    let chats = join_all(ALL.map(Mode::start)).await;
    let office = Office::with(chats[1..].iter().fold(setup(), |setup, chat| setup.chat(chat)), &chats[0]).await;
    let mut people = Vec::new();
    for chat in &chats {
        // More conversations than a platform has workers.
        for user in 11..=20 {
            people.push((chat.mode, office.world.owner().pair(chat, user).await));
        }
    }

    for (round, working) in [&chats[0], &chats[3]].into_iter().enumerate() {
        let (text, broken) =
            (format!("round {round}"), Vec::from_iter(chats.iter().filter(|chat| chat.mode != working.mode)));
        let waiting = Vec::from_iter(people.iter().filter(|(mode, _)| *mode != working.mode).map(|(_, person)| person));
        office.world.model.play(Role::Concierge, [Reply::text(&text)]);
        broken.iter().for_each(|chat| chat.stall());
        waiting.iter().for_each(|person| drop(person.say("Hello")));
        join_all(broken.iter().map(|chat| chat.await_stalled_call())).await;
        join_all(broken.iter().map(|chat| chat.await_acknowledged())).await;

        assert_eq!(working.user(11).ask("Hello").await.text, text);

        // Had that waited for the hanging calls to time out, Muster would have noted an error.
        let errors = office.read("chatPlatforms { lastError }").await;
        assert!(errors.as_array().unwrap().iter().all(|platform| platform["lastError"].is_null()), "{errors}");
        broken.iter().for_each(|chat| chat.recover());
        join_all(waiting.iter().map(|person| person.hears(&text))).await;
    }
    assert_eq!(Vec::from_iter(chats.iter().flat_map(|chat| chat.refusals())), [""; 0]);
}
