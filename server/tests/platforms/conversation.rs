use muster_testkit::{Mode, Ping, Reply, Role, SendFailure};
use serde_json::json;

use crate::office::{Office, assert_hold_the_long_text, long_text, round_trip, since, texts};
use crate::{in_each_mode, on_each_platform};

in_each_mode!(each_message_of_a_paired_person_is_answered_once_and_nothing_else_is);
on_each_platform!(an_answer_reads_as_it_was_written_and_calls_on_no_crowd);
on_each_platform!(an_answer_goes_only_to_the_person_who_asked);

async fn each_message_of_a_paired_person_is_answered_once_and_nothing_else_is(mode: Mode) {
    let office = Office::open(mode).await;
    let (ana, stranger) = (&office.ana, office.chat.user(99));

    stranger.say_all(&["list my files", "approve 1"]);
    stranger.hears("does not know you").await;
    ana.command("help");
    let help = ana.hears("List these commands").await;
    assert!(office.world.model.all_requests().is_empty());

    // All of this is acknowledged while the model is still thinking.
    let asked = ana.say("slowly: is a < b & c?");
    office.slow.reached().await;
    office.chat.offer_again(&asked);
    office.chat.offer(asked.clone());
    ana.edit(&asked, "edited");
    ana.make_noise();
    ana.say_all(&["one", "two", "three"]);
    office.chat.await_acknowledged().await;
    ana.sees_typing().await;
    office.slow.release();

    ana.hears("Re: three").await;
    let asked = ["slowly: is a < b & c?", "one", "two", "three"];
    let answers = Vec::from_iter(since(ana, &help).into_iter().filter(|sent| sent.only_for.is_none()));
    assert_eq!(texts(&answers), asked.map(|text| format!("Re: {text}")));
    assert_eq!(office.prompts(), asked);
    assert_eq!(office.chat.sent().len(), ana.inbox().len() + 1, "the stranger is told once");
    office.close().await;
}

async fn an_answer_reads_as_it_was_written_and_calls_on_no_crowd(mode: Mode) {
    let office = Office::open(mode).await;
    let (ana, exact) = (&office.ana, "edited user_id.rs: a < b & 2*3");
    let shout = "@everyone @here @channel <!channel> <!here> <!subteam^S1> <@&123> `@everyone` [all](<!everyone>)";

    for text in [exact, "2*3*4 in __init__.py, ~/a~b, C:\\temp and https://example.com/a_b_?c=1&d"] {
        office.concierge_says(text);
        assert_eq!(ana.ask("Well?").await.text, text);
    }
    for text in [exact, shout] {
        office.concierge_says(text);
        ana.ask("With markup").await;
        // WhatsApp takes any marks.
        if mode != Mode::WhatsApp {
            office.chat.fail_next_send(SendFailure::BadMarkup);
        }
        assert!(ana.ask("Without").await.text.starts_with(&text[..exact.len()]));
    }
    let pings = Vec::from_iter(ana.inbox().into_iter().flat_map(|sent| sent.pings));
    assert!(!pings.iter().any(|ping| matches!(ping, Ping::Crowd(_))), "{pings:?}");

    let before = round_trip(ana).await;
    office.concierge_says(&long_text());
    ana.say("At length?");
    ana.hears("The end.").await;
    assert_hold_the_long_text(&since(ana, &before));
    office.close().await;
}

async fn an_answer_goes_only_to_the_person_who_asked(mode: Mode) {
    let office = Office::open(mode).await;
    let (ana, ben) = (&office.ana, office.ben(&[]).await);

    ana.say("slowly sum up the payroll");
    office.slow.reached().await;
    ben.ask("hi").await;
    office.slow.release();
    ana.hears("Re: slowly sum up the payroll").await;
    ben.ask("hi again").await;
    assert!(!office.world.model.requests(Role::Concierge).pop().unwrap().mentions("payroll"));

    let tell = Reply::call("send_message", json!({ "to": "ben", "content": "The build is green." }));
    office.world.model.play(Role::Concierge, [tell, Reply::text("I told him.")]);
    assert_eq!(ana.ask("Tell Ben that the build is green").await.text, "I told him.");
    office.concierge_says("You are welcome.");
    assert_eq!(ana.ask("Thanks").await.text, "You are welcome.");

    round_trip(&ben).await;
    let inbox = ben.inbox();
    let [_paired, "Re: hi", "Re: hi again", told, _refusal] = texts(&inbox)[..] else { panic!("{inbox:#?}") };
    assert!(told.contains("The build is green."), "{told}");
    office.close().await;
}
