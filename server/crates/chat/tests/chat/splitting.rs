use muster_chat::render::RichText;

#[test]
fn a_cut_falls_at_a_paragraph_then_a_line_then_a_word() {
    assert_eq!(parts("one two six\n\nab\ncd ef gh", 20), ["one two six", "ab\ncd ef gh"]);
    assert_eq!(parts("one two six\nab cd ef gh", 20), ["one two six", "ab cd ef gh"]);
    assert_eq!(parts("one two six ab cd efgh", 20), ["one two six ab cd", "efgh"]);
}

#[test]
fn an_early_paragraph_is_not_sent_by_itself() {
    assert_eq!(parts("Hi\n\none two six ten ab cd", 20), ["Hi\n\none two six ten", "ab cd"]);
}

#[test]
fn the_limit_counts_utf16_units_of_what_is_read() {
    assert_eq!(parts("**a&b** <c", 6), ["<b>a&amp;b</b> &lt;c"]);
    assert_eq!(parts("😀😀😀", 5), ["😀😀", "😀"]);
}

#[test]
fn a_grapheme_is_cut_only_if_it_cannot_fit() {
    assert_eq!(parts("ab👩‍💻🇸🇪🇫🇮", 6), ["ab", "👩‍💻", "🇸🇪", "🇫🇮"]);
    assert_eq!(parts("e\u{301}\u{301}\u{301}", 3), ["e\u{301}\u{301}", "\u{301}"]);
}

#[test]
fn styles_go_on_after_a_cut_and_code_keeps_its_indentation() {
    assert_eq!(parts("```\nif a:\n    b()\n```", 9), ["<pre>if a:</pre>", "<pre>    b()</pre>"]);
    assert_eq!(parts("> **one two**", 4), ["one", "two"].map(|word| format!("<blockquote><b>{word}</b></blockquote>")));
}

fn parts(markdown: &str, limit: usize) -> Vec<String> {
    RichText::from_markdown(markdown).split(limit).iter().map(RichText::to_telegram_html).collect()
}
