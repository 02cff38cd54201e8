use pulldown_cmark::{Event, Parser, Tag, TagEnd};

/// The text in which GitHub looks for mentions and closing keywords.
pub fn prose(markdown: &str) -> String {
    let (mut prose, mut is_code) = (String::new(), false);
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_code = true,
            Event::End(TagEnd::CodeBlock) => is_code = false,
            Event::Text(text) | Event::Html(text) if !is_code => prose.push_str(&text),
            _ => {}
        }
    }
    prose
}
