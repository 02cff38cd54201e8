use muster_chat::render::{Capacity, RichText};
use muster_domain::chats::literal;
use muster_domain::pipeline::fenced;
use muster_testkit::telegram::read_html;
use muster_testkit::{Sent, discord, signal, slack, whatsapp};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestCaseResult};
use serde_json::json;

/// Pieces of Markdown, between commas. `ж` stands for what must not be lost.
const PIECES: [&str; 4] = [
    "ж,ж,ж ,a,1, ,    ,\t,\n,\n,\n\n,\r\n,\\,.,/,😀,👩‍💻,e\u{301},\u{a0}",
    "*,**,_,__,~,~~,`,\n```\n,\n```rust\n,# ,> ,\n> ,- ,\n- ,\n+ ,\n1. ,\n---\n,|,\n|a|b|\n|-|-|\n",
    "[,],![,]: ,[a]: ж,](x),](https://example.com/?a&b),<https://example.com>",
    "<,>,<b>,</b>,<div>,&,&lt;,\"",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_part_fits_is_well_formed_and_together_they_are_the_whole(markdown in markdown(), limit in 2..60usize) {
        let whole = RichText::from_markdown(&markdown);
        for whole in [whole.to_plain(), whole] {
            let parts = whole.split(limit);
            for part in &parts {
                prop_assert!(!part.text().trim().is_empty() && part.text().encode_utf16().count() <= limit);
                prop_assert_eq!(read_html(&part.to_telegram_html()), Ok(part.text().to_owned()));
            }
            prop_assert_eq!(ink(&parts.iter().map(RichText::text).collect::<String>()), ink(whole.text()));
        }
    }

    #[test]
    fn slack_reads_each_part_as_its_text(markdown in markdown(), limit in 40..200usize) {
        check(Capacity::SLACK, &markdown, limit, |part| {
            slack::read(&json!({ "text": part.to_slack_text(), "blocks": [part.to_slack_block()] }))
        })?;
    }

    #[test]
    fn whatsapp_reads_each_part_as_its_text(markdown in markdown(), limit in 40..200usize) {
        check(Capacity::WHATSAPP, &markdown, limit, |part| whatsapp::read(&json!({ "text": { "body": part.to_whatsapp() } })))?;
    }

    #[test]
    fn discord_reads_each_part_as_its_text(markdown in markdown(), limit in 40..200usize) {
        check(Capacity::DISCORD, &markdown, limit, |part| discord::read(&json!({ "content": part.to_discord() })))?;
    }

    #[test]
    fn signal_reads_each_part_as_its_text(markdown in markdown(), limit in 40..200usize) {
        check(Capacity::SIGNAL, &markdown, limit, |part| {
            let (message, styles) = part.to_signal();
            signal::read(&json!({ "message": message, "textStyle": styles }))
        })?;
    }

    #[test]
    fn rendering_loses_no_word(markdown in markdown()) {
        // What follows a code fence on its line names a language.
        prop_assume!(!markdown.lines().any(|line| line.contains("~~~") || line.contains("```") && line.contains('ж')));
        prop_assert!(RichText::from_markdown(&markdown).text().matches('ж').count() >= markdown.matches('ж').count());
    }

    #[test]
    fn a_literal_reads_as_its_text_wherever_it_is_put(text in prop_oneof![markdown(), "\\PC{0,30}", "[ -~]{0,30}"]) {
        let expected = text.split_whitespace().collect::<Vec<_>>().join(" ");
        prop_assume!(!expected.is_empty());
        for (before, after, read_before, read_after) in [
            ("", "", "", ""),
            ("- ", "\n", "- ", ""),
            ("> ", "", "", ""),
            ("Cancelled **\\#1 ", "**.", "Cancelled #1 ", "."),
        ] {
            let read = RichText::from_markdown(&format!("{before}{}{after}", literal(&text)));
            prop_assert_eq!(read.text(), format!("{read_before}{expected}{read_after}"));
            prop_assert!(!read.to_telegram_html().contains("<a "));
        }
    }

    #[test]
    fn fenced_text_reads_as_itself(text in markdown()) {
        let text = format!("${}", text.replace('\r', ""));
        let read = RichText::from_markdown(&fenced(&text));
        prop_assert_eq!(read.text(), text.trim_end());
    }
}

/// At a small limit, so that the text is cut, and many times over at the real one, which the platform judges.
fn check(real: Capacity, markdown: &str, limit: usize, read: fn(&RichText) -> Result<Sent, String>) -> TestCaseResult {
    let small = Capacity { limit, limit_with_buttons: limit, ..real };
    let times = if limit.is_multiple_of(20) { 100 } else { 1 };
    for (capacity, markdown) in [(small, markdown.into()), (real, format!("{markdown}\n\n").repeat(times))] {
        let whole = RichText::from_markdown(&markdown);
        let parts = capacity.lay_out(&whole, &RichText::default(), false);
        for part in &parts {
            prop_assert!((capacity.measure)(part) <= capacity.limit);
            let read = ink(&read(part).map_err(TestCaseError::fail)?.text);
            // A platform may have no links or no quotations, which are then spelled out.
            let (least, most) = (ink(part.text()), ink(part.to_plain().text()));
            prop_assert!(is_within(&least, &read) && is_within(&read, &most), "{part:?} reads as {read:?}");
        }
        prop_assert!(is_within(&ink(whole.text()), &parts.iter().map(RichText::text).collect::<String>()));
    }
    Ok(())
}

/// Whether leaving out some characters of the other gives this text.
fn is_within(text: &str, other: &str) -> bool {
    let mut others = other.chars();
    text.chars().all(|c| others.any(|other| other == c))
}

fn seeded() -> ProptestConfig {
    ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn markdown() -> impl Strategy<Value = String> {
    let pieces: Vec<_> = PIECES.iter().flat_map(|pieces| pieces.split(',')).collect();
    prop::collection::vec(select(pieces), 0..40).prop_map(|pieces| pieces.concat())
}

fn ink(text: &str) -> String {
    text.split_whitespace().collect()
}
