//! Text from people, models and repositories as HTML that can neither run nor load anything.

use std::sync::LazyLock;

use ammonia::{Builder, UrlRelative};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd, html};

/// Markup inside more than this many levels is dropped and its text kept, since the sanitiser slows down with depth.
const MAX_NESTING: usize = 32;
const MAX_CELLS: usize = 10_000;

/// A relative link would point into the dashboard, which is never what its author meant.
static SANITISER: LazyLock<Builder<'static>> = LazyLock::new(|| {
    let mut sanitiser = Builder::default();
    sanitiser
        .rm_tags(["img"])
        .url_schemes(["http", "https", "mailto"].into())
        .url_relative(UrlRelative::Deny)
        .link_rel(Some("noopener noreferrer nofollow"));
    sanitiser
});

/// HTML in the source is shown as text, an image becomes a link to it, and a single newline breaks the line.
pub fn to_html(markdown: &str) -> String {
    convert(markdown, Event::HardBreak)
}

/// [`to_html`], for a file, whose author has wrapped its lines.
pub fn document_to_html(markdown: &str) -> String {
    convert(markdown, Event::SoftBreak)
}

fn convert(markdown: &str, newline: Event<'static>) -> String {
    let mut depth = 0;
    let events = Parser::new_ext(markdown, options(markdown)).filter(|event| {
        let level = depth + usize::from(matches!(event, Event::Start(_)));
        depth = level - usize::from(matches!(event, Event::End(_)));
        level <= MAX_NESTING || !matches!(event, Event::Start(_) | Event::End(_))
    });
    SANITISER
        .clean(&render(events.map(|event| if event == Event::SoftBreak { newline.clone() } else { harmless(event) })))
        .to_string()
}

/// For text that is not Markdown: it is shown as it was typed.
pub fn plain_to_html(text: &str) -> String {
    let lines = text.lines().flat_map(|line| [Event::HardBreak, Event::Text(line.into())]).skip(1);
    format!("<p>{}</p>", render(lines))
}

/// Short rows are filled up, so a small text can stand for a vast table. That stays text.
fn options(markdown: &str) -> Options {
    let with_tables = Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TABLES;
    let cells = || Parser::new_ext(markdown, with_tables).filter(|event| *event == Event::Start(Tag::TableCell));
    if markdown.contains('|') && cells().nth(MAX_CELLS).is_none() { with_tables } else { Options::ENABLE_STRIKETHROUGH }
}

fn harmless(event: Event<'_>) -> Event<'_> {
    match event {
        Event::Html(source) | Event::InlineHtml(source) => Event::Text(source),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::CodeBlock),
        Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
            Event::Start(Tag::Link { link_type, dest_url, title, id })
        }
        Event::End(TagEnd::Image) => Event::End(TagEnd::Link),
        other => other,
    }
}

fn render<'a>(events: impl Iterator<Item = Event<'a>>) -> String {
    let mut rendered = String::new();
    html::push_html(&mut rendered, events);
    rendered
}
