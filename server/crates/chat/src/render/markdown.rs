//! Reads Markdown for a chat, where nothing that was written may vanish.

use std::mem::take;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use url::Url;

use super::draft::Draft;
use super::{RichText, Style, emphasis};

const MAX_LANGUAGE_BYTES: usize = 32;

impl RichText {
    /// Raw HTML, and links that are not to the web, are read as they were typed.
    pub fn from_markdown(source: &str) -> Self {
        let mut reader = Reader { source, ..Reader::default() };
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
        for (event, range) in Parser::new_ext(source, options).into_offset_iter() {
            reader.read(event, range);
        }
        reader.keep_definitions(source.len());
        let read = reader.draft.finish();
        // Such as a lone `#`.
        if read.text.trim().is_empty() { Self::unstyled(source.trim().into()) } else { read }
    }
}

#[derive(Default)]
struct Reader<'a> {
    source: &'a str,
    draft: Draft,
    /// One for each tag that is open.
    endings: Vec<Ending<'a>>,
    /// How much of the source is accounted for.
    read_to: usize,
    /// Set after a list item's marker, whose first paragraph goes on the same line.
    after_marker: bool,
    /// Where the last cell ended, once a table's row has had one.
    cell_end: Option<usize>,
}

/// What to do when a tag ends.
#[derive(Clone, Copy)]
enum Ending<'a> {
    Inline {
        styled: bool,
    },
    Block {
        styled: bool,
    },
    /// Emphasis that was not meant gets its mark back.
    Mark(&'a str),
    Item,
    Row {
        styled: bool,
    },
    Cell,
    /// The tag has been written as it was typed, so what is inside it is passed over.
    Typed,
}

impl<'a> Reader<'a> {
    fn read(&mut self, event: Event<'a>, range: Range<usize>) {
        self.keep_definitions(if matches!(event, Event::End(_)) { range.end } else { range.start });
        let holds_blocks = matches!(event, Event::Start(Tag::BlockQuote(_) | Tag::List(_) | Tag::Item));
        self.read_to = self.read_to.max(if holds_blocks { range.start } else { range.end });

        let (typed, after_marker) = (matches!(self.endings.last(), Some(Ending::Typed)), take(&mut self.after_marker));
        match event {
            Event::Start(tag) => {
                let ending = match tag {
                    _ if typed => Ending::Typed,
                    Tag::Paragraph if after_marker => Ending::Block { styled: false },
                    tag => self.start(tag, range),
                };
                self.endings.push(ending);
            }
            Event::End(_) => self.end(range),
            _ if typed => {}
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.draft.write_lines(&text),
            Event::Code(code) => {
                let styled = self.draft.open(Style::Code);
                self.draft.write(&code);
                self.close(styled);
            }
            Event::SoftBreak | Event::HardBreak => self.draft.end_line(),
            Event::Rule => {
                self.draft.end_block();
                self.draft.write("———");
                self.draft.end_block();
            }
            _ => self.draft.write(&self.source[range]),
        }
    }

    /// The parser takes a line such as `[error]: timeout` as the definition of a link, and gives no event for it.
    fn keep_definitions(&mut self, up_to: usize) {
        let passed_over = self.source.get(self.read_to..up_to).unwrap_or_default();
        if let Some(start) = passed_over.find('[') {
            self.draft.end_block();
            self.draft.write(passed_over[start..].trim_end());
            self.draft.end_line();
            self.read_to = up_to;
        }
    }

    fn start(&mut self, tag: Tag<'a>, range: Range<usize>) -> Ending<'a> {
        match tag {
            Tag::Heading { .. } => self.block(Some(Style::Bold)),
            Tag::BlockQuote(_) => self.block(Some(Style::Quote)),
            Tag::CodeBlock(kind) => self.block(Some(Style::CodeBlock { language: language(&kind) })),
            Tag::Item => self.item(range),
            Tag::TableHead => Ending::Row { styled: self.draft.open(Style::Bold) },
            Tag::TableRow => Ending::Row { styled: false },
            Tag::TableCell => {
                self.draft.write(if self.cell_end.is_some() { " | " } else { "" });
                Ending::Cell
            }
            Tag::Emphasis => self.emphasis(Style::Italic, 1, range),
            Tag::Strong => self.emphasis(Style::Bold, 2, range),
            Tag::Strikethrough => {
                let width = if self.source[range.clone()].starts_with("~~") { 2 } else { 1 };
                self.emphasis(Style::Struck, width, range)
            }
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => self.link(&dest_url, range),
            _ => self.block(None),
        }
    }

    fn block(&mut self, style: Option<Style>) -> Ending<'a> {
        self.draft.end_block();
        Ending::Block { styled: style.is_some_and(|style| self.draft.open(style)) }
    }

    /// Markers stay as they were typed, since a number may name a task, and `+` and `-` may be a diff.
    fn item(&mut self, range: Range<usize>) -> Ending<'a> {
        let mut words = self.source[range].split(|c: char| c.is_whitespace() || c == '>');
        let marker = words.find(|word| !word.is_empty()).filter(|&marker| marker != "*").unwrap_or("•");
        self.draft.end_line();
        self.draft.write(&format!("{marker} "));
        self.draft.indents += 1;
        self.after_marker = true;
        Ending::Item
    }

    fn emphasis(&mut self, style: Style, mark_width: usize, range: Range<usize>) -> Ending<'a> {
        let mark = &self.source[range.start..][..mark_width];
        if emphasis::is_meant(self.source, range, mark) {
            return Ending::Inline { styled: self.draft.open(style) };
        }
        self.draft.write(mark);
        Ending::Mark(mark)
    }

    /// What does not lead to the web is more often code, such as `handlers[name](event)` or `<std::io::Error>`.
    fn link(&mut self, target: &str, range: Range<usize>) -> Ending<'a> {
        if let Some(url) = Url::parse(target).ok().filter(|url| matches!(url.scheme(), "http" | "https")) {
            return Ending::Inline { styled: self.draft.open(Style::Link(url)) };
        }
        self.draft.write(&self.source[range]);
        Ending::Typed
    }

    fn end(&mut self, range: Range<usize>) {
        match self.endings.pop() {
            Some(Ending::Inline { styled }) => self.close(styled),
            Some(Ending::Block { styled }) => {
                self.close(styled);
                self.draft.end_block();
            }
            Some(Ending::Mark(mark)) => self.draft.write(mark),
            Some(Ending::Item) => self.draft.indents -= 1,
            Some(Ending::Row { styled }) => {
                self.keep_extra_cells(range.end);
                self.close(styled);
                self.draft.end_line();
            }
            Some(Ending::Cell) => self.cell_end = Some(range.end),
            Some(Ending::Typed) | None => {}
        }
    }

    /// The parser drops the cells that the table's head has no column for.
    fn keep_extra_cells(&mut self, row_end: usize) {
        let rest = self.cell_end.take().and_then(|cell_end| self.source.get(cell_end..row_end)).unwrap_or_default();
        let extra = rest.trim_matches(|c: char| c == '|' || c.is_whitespace());
        if !extra.is_empty() {
            self.draft.write(&format!(" | {extra}"));
        }
    }

    fn close(&mut self, styled: bool) {
        if styled {
            self.draft.close();
        }
    }
}

fn language(kind: &CodeBlockKind<'_>) -> Option<String> {
    let CodeBlockKind::Fenced(info) = kind else { return None };
    let name = info.split(|c: char| !c.is_ascii_alphanumeric() && !"+#-_".contains(c)).next()?;
    (1..=MAX_LANGUAGE_BYTES).contains(&name.len()).then(|| name.into())
}
