use muster_graphql::markdown::{plain_to_html, to_html};
use proptest::prelude::*;
use proptest::sample::select;

#[test]
fn markdown_becomes_markup() {
    assert_eq!(to_html("**a** ~~b~~ `<c>`"), "<p><strong>a</strong> <del>b</del> <code>&lt;c&gt;</code></p>\n");
    assert!(to_html("| a |\n|---|\n| b |").contains("<td>b</td>"));
}

#[test]
fn a_single_newline_breaks_the_line() {
    assert_eq!(to_html("one\ntwo"), "<p>one<br>\ntwo</p>\n");
}

#[test]
fn html_in_the_source_is_shown_as_text() {
    assert_eq!(to_html("a Vec<T> or <b>b</b>"), "<p>a Vec&lt;T&gt; or &lt;b&gt;b&lt;/b&gt;</p>\n");
    assert_eq!(to_html("<script>\ngo()\n</script>"), "<pre><code>&lt;script&gt;\ngo()\n&lt;/script&gt;</code></pre>\n");
}

#[test]
fn an_image_is_only_a_link() {
    let link = r#"<a href="https://example.com/a.png" rel="noopener noreferrer nofollow">chart</a>"#;
    assert_eq!(to_html("![chart](https://example.com/a.png)"), format!("<p>{link}</p>\n"));
}

#[test]
fn a_link_keeps_its_text_but_only_a_safe_target() {
    for target in
        ["javascript:go()", "JaVaScRiPt&#58;go()", "data:text/html,x", "file:///a", "/logout", "//example.com"]
    {
        let html = to_html(&format!("[text]({target})"));
        assert!(html.contains(">text<") && !html.contains("href"), "{html}");
    }
    assert!(to_html("<ada@example.com>").contains(r#"href="mailto:ada@example.com""#));
}

#[test]
fn endless_nesting_is_flattened_and_keeps_its_text() {
    let html = to_html(&format!("{} deep", ">".repeat(10_000)));
    assert!(html.contains("deep"));
    assert_eq!((html.matches("<blockquote>").count(), html.matches("</blockquote>").count()), (32, 32));
}

#[test]
fn plain_text_is_shown_as_it_was_typed() {
    assert_eq!(plain_to_html("# *a*\n<b> &amp;"), "<p># *a*<br />\n&lt;b&gt; &amp;amp;</p>");
}

const PIECES: &[&str] = &[
    "<script>",
    "</code>",
    "<img src=x onerror=go()>",
    "<iframe>",
    "<!--",
    "-->",
    "![",
    "[",
    "](",
    ")",
    "javascript:",
    "https://example.com",
    "\"",
    "`",
    "```",
    "*",
    "> ",
    "- ",
    "|",
    "\n",
    "\n\n",
    " ",
    "&lt;",
    "\\",
    "é",
];

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_source_makes_markup_that_runs_or_loads(pieces in prop::collection::vec(select(PIECES), 0..30)) {
        let html = to_html(&pieces.concat());
        for harmful in ["<script", "<img", "<iframe", "<!--", "href=\"javascript"] {
            prop_assert!(!html.contains(harmful), "{html}");
        }
    }
}

#[test]
fn the_wrapped_lines_of_a_file_run_on() {
    assert_eq!(muster_graphql::markdown::document_to_html("one\ntwo"), "<p>one\ntwo</p>\n");
}

#[test]
fn a_small_text_cannot_stand_for_a_vast_table() {
    let text = format!("{}|\n{}|\n{}", "|a".repeat(3000), "|-".repeat(3000), "|x\n".repeat(3000));
    assert!(muster_graphql::markdown::to_html(&text).len() < 2 * text.len());
}
