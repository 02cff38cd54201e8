use muster_chat::render::RichText;
use muster_domain::chats::literal;
use muster_domain::pipeline::fenced;
use muster_testkit::telegram::read_html;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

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
