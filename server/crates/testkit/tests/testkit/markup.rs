use muster_testkit::chat::Dialect;

#[test]
fn discord_takes_marks_even_inside_a_word_unless_they_are_escaped() {
    let cases = [
        ("2*3*4 and __init__.py", "234 and init.py"),
        (r"2\*3\*4 and \_\_init\_\_.py, a\b", r"2*3*4 and __init__.py, a\b"),
        ("user_id or item_id, 2 * 3 * 4", "user_id or item_id, 2 * 3 * 4"),
        ("# Title\n> **very _odd_** `a*b*`", "Title\nvery odd a*b*"),
        ("[the docs](<https://example.com/a_b_>) https://example.com/_a_", "the docs https://example.com/_a_"),
    ];
    for (source, read) in cases {
        assert_eq!(Dialect::Discord.read(source).text, read);
    }
}

#[test]
fn whatsapp_takes_marks_only_around_words_and_knows_no_escapes() {
    let cases = [
        ("*bold* _and_ ~gone~ `code`", "bold and gone code"),
        (r"2*3*4 \* [a](https://b)", r"2*3*4 \* [a](https://b)"),
    ];
    for (source, read) in cases {
        assert_eq!(Dialect::WhatsApp.read(source).text, read);
    }
}

#[test]
fn only_discord_takes_a_code_blocks_first_line_for_its_language() {
    let source = "See\n```rust\nlet *a* = 1;\n```";
    assert_eq!(Dialect::Discord.read(source).code, ["let *a* = 1;"]);
    assert_eq!(Dialect::WhatsApp.read(source).code, ["rust\nlet *a* = 1;"]);
}
