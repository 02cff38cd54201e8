use muster_github::description::{title, with_receipt};
use muster_testkit::github::prose;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const MAX_BODY_CHARS: usize = 65_536;

#[test]
fn a_title_reads_the_same_but_mentions_nobody_and_closes_nothing() {
    for (raw, shown) in [
        ("@all, ask _@acme/team_", "@|all, ask _@|acme/team_"),
        ("Fixes #1, closes acme/shop#2, resolves GH-3", "Fixes #|1, closes acme/shop#|2, resolves GH-|3"),
        ("Fix https://github.com/acme/shop/issues/4", "Fix https://github.com/acme/shop/issues/|4"),
        ("Mail shop@example.com about C# and react@19", "Mail shop@example.com about C# and react@19"),
        (" Two\r\nlines\0 ", "Two lines"),
    ] {
        assert_eq!(title(raw).replace('\u{200B}', "|"), shown);
    }
}

#[test]
fn a_receipt_that_quotes_the_marks_is_still_replaced_whole() {
    let marks = with_receipt("", "").unwrap();
    let first = with_receipt("Mine.", &format!("```\n{marks}\nFixes #1\n{marks}\n```")).unwrap();
    assert_eq!(with_receipt(&first, "Second."), with_receipt("Mine.", "Second."));
}

#[test]
fn nothing_that_people_wrote_is_lost_when_they_delete_a_mark() {
    for mark in ["<!-- muster:receipt -->", "<!-- /muster:receipt -->"] {
        let edited = with_receipt("", "First.").unwrap().replace(mark, "") + "\nMine.";
        let third = with_receipt(&with_receipt(&edited, "Second.").unwrap(), "Third.").unwrap();
        assert!(third.contains("Mine.") && third.contains("Third.") && !third.contains("Second."), "{third}");
    }
}

#[test]
fn a_description_that_fills_the_body_is_left_alone() {
    assert_eq!(with_receipt(&"x".repeat(MAX_BODY_CHARS), "All passed."), None);
}

/// Markdown with its mentions in code, as a receipt has them.
fn block() -> impl Strategy<Value = &'static str> {
    prop::sample::select(vec![
        "Plain wörds.",
        "Asked: `` @all ` @all ``",
        "A span `over @all\ntwo @all` lines",
        "````text\n@all\n```\n@all\n\n@all\n````",
        "~~~\n```\n@all\n~~~",
        "- Item\n\n  ```\n  @all\n  @all\n  ```",
        "> ```\n> @all\n> ```",
        "<details>\n\n```\n@all\n```\n\n</details>",
    ])
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn wherever_a_receipt_is_cut_it_fits_and_its_code_stays_code(
        blocks in prop::collection::vec(block(), 1..20),
        theirs in prop::sample::select(vec!["", "```\nleft open", "  ~~~~", "- ```\n  in a list", "`a tick"]),
        room in 170..500_usize,
    ) {
        let theirs = format!("{}\n\n{theirs}", "x".repeat(MAX_BODY_CHARS - room));
        let receipt = blocks.join("\n\n") + "\n\nThe end.";
        let body = with_receipt(&theirs, &receipt).unwrap();

        let (prose, tail) = (prose(&body), &body[MAX_BODY_CHARS - room..]);
        prop_assert!(body.chars().count() <= MAX_BODY_CHARS && body.starts_with(theirs.trim_end()));
        prop_assert!(!prose.contains('@'), "{tail}");
        prop_assert!(prose.contains("The end.") != prose.contains("does not fit"), "{tail}");
        prop_assert!(with_receipt(&body, &receipt).as_ref() == Some(&body), "{tail}");
    }
}
