//! Code as HTML, a line at a time. The only markup is `span`s with fixed classes, and `mark`s.

mod html;
mod tokens;
mod worker;

use std::ops::Range;
use std::rc::Rc;
use std::time::Instant;

use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{ParseState, ScopeStack, SyntaxSet};
use tokens::Token;
pub use worker::in_time;

/// A longer line is likely minified. It stays plain, since a grammar's time grows faster than the line.
pub const MAX_LINE_BYTES: usize = 1000;

/// Follows consecutive lines of one file. After its deadline, and in a language that it does not know, they stay plain.
/// Use it inside [`in_time`].
pub struct Highlighter {
    grammar: Option<(Rc<SyntaxSet>, ParseState, ScopeStack)>,
    deadline: Instant,
}

impl Highlighter {
    /// The language follows from the file's name or extension.
    pub fn new(path: &str, deadline: Instant) -> Self {
        if Instant::now() >= deadline {
            return Self::plain();
        }
        let (grammars, name) = (worker::grammars(), path.rsplit('/').next().unwrap_or(path));
        let mut endings = [name].into_iter().chain(name.rsplit('.').next());
        let parser = endings.find_map(|ending| grammars.find_syntax_by_extension(ending)).map(ParseState::new);
        Self { grammar: parser.map(|parser| (grammars, parser, ScopeStack::new())), deadline }
    }

    /// For text in no language.
    pub fn plain() -> Self {
        Self { grammar: None, deadline: Instant::now() }
    }

    /// Takes the next line, without its line break. `marked` holds ranges of its bytes, in order and apart.
    pub fn line(&mut self, text: &str, marked: &[Range<usize>]) -> String {
        let tokens = self.tokens(text).unwrap_or_else(|| vec![Token { end: text.len(), class: None }]);
        html::line(text, &tokens, marked)
    }

    fn tokens(&mut self, text: &str) -> Option<Vec<Token>> {
        if text.len() > MAX_LINE_BYTES || Instant::now() >= self.deadline {
            return None;
        }
        // Taken out, so that a grammar which fails is not asked again.
        let (grammars, mut parser, mut scopes) = self.grammar.take()?;
        let line = format!("{text}\n");
        let steps = parser.parse_line(&line, &grammars).ok()?;
        let mut tokens = Vec::new();
        for (range, step) in ScopeRangeIterator::new(&steps, &line) {
            scopes.apply(step).ok()?;
            if range.start < range.end.min(text.len()) {
                tokens::push(&mut tokens, range.end.min(text.len()), &scopes);
            }
        }
        self.grammar = Some((grammars, parser, scopes));
        Some(tokens)
    }
}
