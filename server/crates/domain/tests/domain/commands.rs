use muster_domain::chats::Command;
use muster_domain::{ApprovalId, TaskId};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn commands_are_read_as_people_type_them() {
    let cases = [
        ("approve 12", Command::Approve(ApprovalId(12))),
        ("  APPROVE #12. ", Command::Approve(ApprovalId(12))),
        ("/approve@muster_bot 12", Command::Approve(ApprovalId(12))),
        ("Reject 3: too\nloud", Command::Reject(ApprovalId(3), Some("too\nloud".into()))),
        ("reject 3", Command::Reject(ApprovalId(3), None)),
        ("/retry 4 use tabs", Command::Retry(TaskId(4), Some("use tabs".into()))),
        ("/start ABC", Command::Pair("ABC".into())),
        ("pair 23456-abcde", Command::Pair("23456-abcde".into())),
        ("/start", Command::Help),
        ("/stop", Command::Misspelled("stop")),
        ("/approve 3 4", Command::Misspelled("approve")),
        ("/Task shop: add a cart", Command::Task("shop: add a cart".into())),
        ("/diff #4", Command::Diff(TaskId(4))),
        ("/resume 4", Command::Retry(TaskId(4), None)),
        ("/dance", Command::Unknown),
    ];
    for (text, command) in cases {
        assert_eq!(Command::parse(text), Some(command), "{text}");
    }
}

#[test]
fn ordinary_sentences_are_for_the_concierge() {
    for text in
        ["approve 3 of the designs", "approve it", "pair programming", "status", "stop 3", "/etc/hosts is wrong", "/"]
    {
        assert_eq!(Command::parse(text), None, "{text}");
    }
}

#[test]
fn what_follows_a_platforms_own_command_is_a_command_only_if_it_fits() {
    for (after, typed) in [
        ("", "/help"),
        ("Status", "/Status"),
        ("stop 4", "/stop 4"),
        ("stop", "/stop"),
        ("stop shouting in the greeting", "stop shouting in the greeting"),
        ("stop 9 of the cron jobs", "stop 9 of the cron jobs"),
        ("new ideas, please", "new ideas, please"),
        ("freeze the header row", "freeze the header row"),
    ] {
        assert_eq!(Command::typed(after), typed);
    }
}

#[test]
fn every_command_in_the_menu_works_as_the_menu_spells_it() {
    for (name, takes, _) in Command::MENU {
        let command =
            Command::parse(&format!("/{name} {}", takes.replacen('N', "4", usize::from(takes.starts_with('N')))));
        assert!(!matches!(command, None | Some(Command::Unknown | Command::Misspelled(_))), "{name}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn only_the_word_and_a_number_approve(words in prop::collection::vec("/?approve|not|#?[0-9]{1,3}|\\PC{0,4}", 0..4)) {
        let text = words.join(" ");
        if let Some(Command::Approve(number)) = Command::parse(&text) {
            let words: Vec<_> = text.split_whitespace().collect();
            prop_assert!(words.len() == 2 && words[0].ends_with("approve") && words[1].contains(&number.to_string()));
        }
    }
}
