use std::sync::mpsc;
use std::time::{Duration, Instant};

use muster_graphql::highlight::{Highlighter, MAX_LINE_BYTES, in_time};
use proptest::prelude::*;
use regex::Regex;

pub(crate) fn unhurried() -> Instant {
    Instant::now() + Duration::from_secs(3600)
}

#[test]
fn the_language_follows_from_the_name_or_the_extension() {
    for (path, line, token) in [
        ("src/cart.rs", "let a = 1;", r#"<span class="hl-keyword">let</span>"#),
        ("a.b/café au lait.PY", "a = 'b'", r#"<span class="hl-string">'b'</span>"#),
        ("web/cart.test.ts", "// why", r#"<span class="hl-comment">// why</span>"#),
        ("deploy/Dockerfile", "FROM debian", r#"<span class="hl-keyword">FROM</span>"#),
    ] {
        let html = Highlighter::new(path, unhurried()).line(line, &[]);
        assert!(html.contains(token), "{path}: {html}");
    }
    assert_eq!(Highlighter::new("a.rs/notes", unhurried()).line("let a", &[]), "let a");
}

#[test]
fn a_comment_goes_on_in_the_next_line() {
    let mut highlighter = Highlighter::new("a.rs", unhurried());
    highlighter.line("/* first", &[]);
    assert_eq!(highlighter.line("let a", &[]), r#"<span class="hl-comment">let a</span>"#);
}

#[test]
fn characters_that_cannot_be_seen_are_spelled_out() {
    for unseen in ['\u{202E}', '\u{2066}', '\u{200B}', '\u{1B}', '\0', '\r', '\u{2028}', '\u{3164}', '\u{E0041}'] {
        let expected = format!(r#"a<span class="hl-unseen">U+{:04X}</span>b"#, u32::from(unseen));
        assert_eq!(Highlighter::plain().line(&format!("a{unseen}b"), &[]), expected);
    }
    let seen = "\tשלום नमस्ते ⚠️";
    assert_eq!(Highlighter::plain().line(seen, &[]), seen);
}

#[test]
fn a_minified_line_and_a_late_one_are_only_escaped() {
    let mut highlighter = Highlighter::new("a.rs", unhurried());
    assert_eq!(highlighter.line(&"1<2;".repeat(MAX_LINE_BYTES), &[]), "1&lt;2;".repeat(MAX_LINE_BYTES));
    assert!(highlighter.line("let a;", &[]).contains("hl-keyword"));
    assert_eq!(Highlighter::new("a.rs", Instant::now()).line("1<2", &[]), "1&lt;2");
}

#[tokio::test]
async fn work_that_overruns_or_panics_is_given_up_and_later_work_is_done() {
    let (release, released) = mpsc::channel::<()>();
    assert_eq!(in_time(Instant::now(), move || released.recv()).await, None);
    drop(release);
    assert_eq!(in_time(unhurried(), || panic!("a faulty grammar")).await, None::<()>);
    assert_eq!(in_time(unhurried(), || 7).await, Some(7));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn without_its_own_tags_the_html_is_the_escaped_text(
        path in "a\\.(rs|html|md|txt)",
        parts in prop::array::uniform3("(<script>|</span>|&amp;|/\\*|fn |[\"'`<>& aé語1#\\\\]){0,6}"),
    ) {
        let (text, marked) = (parts.concat(), parts[0].len()..parts[0].len() + parts[1].len());
        let html = Highlighter::new(&path, unhurried()).line(&text, &[marked]);

        let spans = Regex::new(r#"<span class="hl-[a-z]+">|</span>"#).unwrap();
        let [before, marked, after] =
            parts.map(|part| part.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"));
        prop_assert_eq!(spans.replace_all(&html, ""), format!("{before}<mark>{marked}</mark>{after}"));
    }
}
