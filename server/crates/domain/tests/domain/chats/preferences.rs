use chrono::{DateTime, NaiveTime, TimeDelta, Utc};
use muster_domain::chats::preferences::{self, Preferences, clock, time_of_day};
use muster_domain::chats::{Digest, Platform};
use muster_domain::jobs::Outcome;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::from;
use crate::fixture::{Fixture, for_coder};

impl Fixture {
    async fn digest(&self) -> Outcome {
        let job = Digest(self.owner.person());
        self.store.write(async move |tx| job.run(&tx).await).await.unwrap()
    }

    async fn finish_elsewhere(&self, title: &str) {
        self.conclude(self.create(for_coder(title)).await, "It is so.").await;
    }
}

/// A time of day that lies so many hours from now, in UTC.
fn in_hours(hours: i64) -> String {
    clock((Utc::now() + TimeDelta::hours(hours)).time())
}

#[tokio::test]
async fn news_of_work_started_elsewhere_goes_to_the_chosen_chat() {
    let fixture = Fixture::new().await;
    fixture.pair("7", &fixture.owner).await;
    fixture
        .receive(from(Platform::Signal, "s", &format!("/pair {}", fixture.pairing_code(&fixture.owner).await)))
        .await;
    fixture.finish_elsewhere("One").await;
    assert!(fixture.hear("7", "/here").await.contains("goes to Telegram"));
    fixture.finish_elsewhere("Two").await;

    assert!(fixture.read(2).await.pop().unwrap().starts_with("**#1 One** has an answer"));
    assert!(fixture.read(1).await.pop().unwrap().starts_with("**#2 Two** has an answer"));
}

#[tokio::test]
async fn quiet_hours_postpone_only_what_was_not_asked_for_in_a_chat() {
    let fixture = Fixture::new().await;
    let asked_here = fixture.task_from_chat().await;
    fixture.hear("7", &format!("/quiet {}-{}", in_hours(-1), in_hours(2))).await;
    fixture.deliver(1).await;
    let (first, second) = (fixture.approval().await, fixture.approval().await);
    let third = fixture.approval().await;
    for settled in [&first, &second] {
        fixture.decide(&fixture.owner, settled.id, true, "").await.unwrap();
    }
    let Outcome::Park(_, Some(wait)) = fixture.digest().await else { panic!() };
    assert!((110..=120).contains(&(wait.as_secs() / 60)));
    assert_eq!(fixture.read(1).await, [""; 0]);
    fixture.conclude(asked_here, "At once.").await;
    assert!(fixture.read(1).await.concat().contains("At once."));

    fixture.hear("7", "/quiet off").await;
    fixture.deliver(1).await;
    assert_eq!(fixture.digest().await, Outcome::Done);
    let [card, digest] = &fixture.deliver(1).await[..] else { panic!() };
    assert_eq!((card.approval_id, card.buttons.len()), (Some(third.id), 2));
    let lines = "- **Merge #2 Fix the cart?** **Approved by owner** (3, for #2).\n\
        - **Merge #4 Fix the cart?** **Approved by owner** (5, for #4).";
    assert_eq!(super::read(digest), format!("**While you were away**\n\n{lines}"));
}

#[tokio::test]
async fn a_digest_collects_results_but_keeps_no_card_waiting() {
    let fixture = Fixture::new().await;
    fixture.pair("7", &fixture.owner).await;
    fixture.hear("7", &format!("/digest {}", in_hours(3))).await;
    fixture.deliver(1).await;
    fixture.finish_elsewhere("One").await;
    let approval = fixture.approval().await;
    assert_eq!(fixture.deliver(1).await.iter().map(|sent| sent.approval_id).collect::<Vec<_>>(), [Some(approval.id)]);

    fixture.execute("UPDATE chat_messages SET created_at = '2020-01-01T00:00:00+00:00'").await;
    assert_eq!(fixture.digest().await, Outcome::Done);
    assert!(fixture.read(1).await[0].ends_with("It is so."), "an answer is sent whole");
}

#[tokio::test]
async fn hours_and_zones_are_read_as_people_write_them() {
    let fixture = Fixture::new().await;
    fixture.pair("7", &fixture.owner).await;
    for words in ["22:00-07:00 America/New_York", "22-7 new york", "10pm to 7 AM america/new_york", "22.00 – 7:00"] {
        assert!(
            fixture.hear("7", &format!("/quiet {words}")).await.contains("from 22:00 to 07:00, America/New_York time"),
            "{words}"
        );
    }
    for (words, refusal) in [
        ("22-7 Mars", "no such time zone"),
        ("22-7 GMT+2", "no such time zone"),
        ("25-7", "Write them as"),
        ("7-7", "another time"),
    ] {
        assert!(fixture.hear("7", &format!("/quiet {words}")).await.contains(refusal), "{words}");
    }
    let kept = preferences::own(fixture.db(), &fixture.owner).await.unwrap();
    assert_eq!(kept.quiet_hours, Some((time_of_day("", "22").unwrap(), time_of_day("", "7am").unwrap())));
    assert_eq!(
        ["12am", "12:30pm", "24:00"].map(|time| clock(time_of_day("", time).unwrap())),
        ["00:00", "12:30", "00:00"]
    );
}

#[test]
fn an_hour_that_summer_time_skips_comes_an_hour_later() {
    let time_zone = Some("Europe/Berlin".into());
    let wishes = Preferences { time_zone, digest_at: NaiveTime::from_hms_opt(2, 30, 0), ..Preferences::default() };
    let at = |text: &str| text.parse::<DateTime<Utc>>().unwrap();
    assert_eq!(wishes.due(at("2027-03-27T20:00:00Z"), false), at("2027-03-28T01:30:00Z"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn nothing_is_due_early_in_quiet_hours_or_days_late(
        minute in 0..600_000i64,
        (from, until, digest) in (0..24u32, 0..24u32, prop::option::of(0..24u32)),
        zone in prop::sample::select(&["UTC", "Europe/Berlin", "Australia/Lord_Howe", "America/Santiago"][..]),
    ) {
        prop_assume!(from.abs_diff(until) % 23 > 1);
        let hour = |hour| NaiveTime::from_hms_opt(hour, 0, 0).unwrap();
        let (quiet_hours, digest_at) = (Some((hour(from), hour(until))), digest.map(hour));
        let wishes = Preferences { chat: None, time_zone: Some(zone.into()), quiet_hours, digest_at };
        let came_up = "2027-01-01T00:00:00Z".parse::<DateTime<Utc>>().unwrap() + TimeDelta::minutes(minute);
        let due = wishes.due(came_up, false);
        prop_assert!((came_up..came_up + TimeDelta::hours(50)).contains(&due));
        prop_assert_eq!(wishes.due(due, true), due);
        prop_assert!(wishes.due(came_up, true) <= due);
    }
}
