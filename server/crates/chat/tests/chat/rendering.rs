use muster_chat::render::RichText;

#[test]
fn what_looks_like_code_is_read_as_it_was_typed() {
    for typed in [
        "edited user_id.rs: a < b & 2*3",
        "Vec<String> and Box<dyn Error + Send> and <std::io::Error>",
        "2*3*4, a**2 + b**2, (a+b)*(c+d)*(e+f)",
        "__init__.py, __name__ == '__main__', self.__dict__, _private_.rs",
        "src/**/*.rs and lib/*.py",
        "**/target/** and *.rs,*.toml and *.*",
        "~/a and ~/b, about ~5~ minutes",
        "*args, **kwargs, char *a, *b",
        "handlers[name](event) and ![logo](logo.png)",
        "<b>bold</b> <script>alert(1)</script> <!-- note -->",
        "<div>\n<a href=\"https://example.com\">x</a>\n</div>",
        "[click](javascript:alert(1)) [me](tg://user?id=1) <ana@example.com>",
        "[error]: timeout\n[error]: refused",
        r"C:\Users\ana",
        "first line\nsecond line",
        "3. a task\n7. another",
        "#",
    ] {
        let read = RichText::from_markdown(typed);
        assert_eq!(read.text(), typed);
        assert!(!read.to_telegram_html().contains('<'), "{typed}");
    }
}

#[test]
fn markup_becomes_telegrams_tags() {
    for (markdown, expected) in [
        ("**a** *b* _c_ ~~d~~ `e<`", "<b>a</b> <i>b</i> <i>c</i> <s>d</s> <code>e&lt;</code>"),
        ("***both***, __two words__, **/help**.", "<i><b>both</b></i>, <b>two words</b>, <b>/help</b>."),
        ("这是**重点**内容", "这是<b>重点</b>内容"),
        ("# A **title**\ntext", "<b>A title</b>\n\ntext"),
        ("[`a`](https://example.com/?a=1&b=\"2\")", "<a href=\"https://example.com/?a=1&amp;b=%222%22\">a</a>"),
        ("![](https://example.com/a.png)", "<a href=\"https://example.com/a.png\">https://example.com/a.png</a>"),
        ("```c++\na\n\n  b\n```\nc", "<pre><code class=\"language-c++\">a\n\n  b</code></pre>\n\nc"),
        ("```\"><b>\nnever closed", "<pre>never closed</pre>"),
        ("> a\n> > b\n\nc", "<blockquote>a\n\nb</blockquote>\n\nc"),
        ("a\n\n---\nb", "a\n\n———\n\nb"),
    ] {
        assert_eq!(RichText::from_markdown(markdown).to_telegram_html(), expected);
    }
}

#[test]
fn lists_and_tables_stay_readable() {
    for (markdown, expected) in [
        (
            "Steps:\n1. one\n   * in\n   * deep\n2. two\n\nDone.",
            "Steps:\n\n1. one\n   • in\n   • deep\n2. two\n\nDone.",
        ),
        ("- [x] a\n\n- b\n\n  more", "- [x] a\n- b\n   more"),
        ("- run\n  ```\n  make\n  ```\n- look", "- run\nmake\n- look"),
        ("| a | b |\n|---|--:|\n| 1 | 2 |\n| 3 | 4 | 5 |\n\nc", "a | b\n1 | 2\n3 | 4 | 5\n\nc"),
    ] {
        assert_eq!(RichText::from_markdown(markdown).text(), expected);
    }
}

#[test]
fn plain_text_spells_out_links_and_quotations() {
    let read = RichText::from_markdown("**See** [this](https://example.com/a), <https://example.com>\n\n> one\n> two");
    assert_eq!(read.to_plain().text(), "See this (https://example.com/a), https://example.com\n\n> one\n> two");
}

#[test]
fn deep_nesting_overflows_no_stack_and_output_stays_in_proportion() {
    for opening in ["> ", "- ", "*a "] {
        let markdown = opening.repeat(20_000) + &"end* ".repeat(20_000);
        let html = RichText::from_markdown(&markdown).to_telegram_html();
        assert!(html.contains("end") && html.len() < 10 * markdown.len());
    }
}
