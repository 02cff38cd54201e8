//! How the clients of Discord, WhatsApp and Slack show text with marks in it.

use super::Sent;

const FENCE: &str = "```";
/// Bots put these between marks to defuse them.
const INVISIBLE: [char; 2] = ['\u{200b}', '\u{2060}'];

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// Has escapes, links with labels and headings. Most marks also work inside a word, and across lines.
    Discord,
    /// Also Slack's. Marks work only around whole words on one line, and nothing escapes them.
    WhatsApp,
}

impl Dialect {
    /// What a person reads.
    pub fn read(self, source: &str) -> Sent {
        let mut read = Sent::saying("");
        self.read_into(&mut read, source, true);
        read
    }

    fn read_into(self, read: &mut Sent, source: &str, whole: bool) {
        let (mut rest, mut before) = (source, if whole { '\n' } else { ' ' });
        while let Some(next) = rest.chars().next() {
            let after = (before == '\n').then(|| self.line_mark(read, rest)).flatten();
            let after = after.or_else(|| self.code(read, rest)).or_else(|| self.discords_own(read, rest));
            let after = after.or_else(|| address(read, rest));
            let after = after.or_else(|| self.emphasis(read, rest, before)).unwrap_or_else(|| {
                if !INVISIBLE.contains(&next) {
                    read.text.push(next);
                }
                &rest[next.len_utf8()..]
            });
            before = rest[..rest.len() - after.len()].chars().next_back().unwrap_or(next);
            rest = after;
        }
    }

    /// Each of these takes what it knows from the start of `rest`, and returns what is left.
    fn line_mark<'a>(self, read: &mut Sent, rest: &'a str) -> Option<&'a str> {
        // Discord takes a quotation's marks off before it reads what is inside.
        let quoted = Vec::from_iter(rest.split_inclusive('\n').map_while(|line| line.strip_prefix("> ")));
        if self == Self::Discord && !quoted.is_empty() {
            self.read_into(read, &quoted.concat(), true);
            return Some(&rest[quoted.iter().map(|line| line.len() + 2).sum()..]);
        }
        let marks: &[_] = if self == Self::Discord { &[">>> ", "### ", "## ", "# ", "-# "] } else { &["> "] };
        marks.iter().find_map(|mark| rest.strip_prefix(mark))
    }

    fn code<'a>(self, read: &mut Sent, rest: &'a str) -> Option<&'a str> {
        if let Some((mut block, after)) = rest.strip_prefix(FENCE).and_then(|rest| rest.split_once(FENCE)) {
            let names_language = |line: &str| line.chars().all(|c| c.is_ascii_alphanumeric() || "_+-.#".contains(c));
            if let Some((first, more)) = block.split_once('\n')
                && self == Self::Discord
                && names_language(first)
            {
                block = more;
            }
            let block = block.trim_matches('\n').replace(INVISIBLE, "");
            read.text.push_str(&block);
            read.code.push(block);
            return Some(after);
        }
        let mark = if self == Self::Discord && rest.starts_with("``") { "``" } else { "`" };
        let (span, after) = rest.strip_prefix(mark)?.split_once(mark)?;
        if span.is_empty() || (self == Self::WhatsApp && span.contains('\n')) {
            return None;
        }
        let padded = mark == "``" && (span.starts_with(" `") || span.ends_with("` "));
        read.text.push_str(&if padded { span.trim_matches(' ') } else { span }.replace(INVISIBLE, ""));
        Some(after)
    }

    /// Escapes and links.
    fn discords_own<'a>(self, read: &mut Sent, rest: &'a str) -> Option<&'a str> {
        let (shown, after) = match rest.split_at_checked(1).filter(|_| self == Self::Discord)? {
            ("\\", rest) => {
                let escaped = rest.chars().next().filter(|c| !c.is_ascii_alphanumeric() && !c.is_whitespace())?;
                rest.split_at(escaped.len_utf8())
            }
            ("<", rest) => rest.split_once('>').filter(|(url, _)| is_url(url) && !url.contains(' '))?,
            ("[", rest) => {
                let (label, rest) = rest.split_at(unescaped(rest, "]").next()?);
                let (url, after) = rest.strip_prefix("](")?.split_once(')')?;
                is_url(url.trim_start_matches('<')).then(|| self.read_into(read, label, false))?;
                return Some(after);
            }
            _ => return None,
        };
        read.text.push_str(shown);
        Some(after)
    }

    fn emphasis<'a>(self, read: &mut Sent, rest: &'a str, before: char) -> Option<&'a str> {
        let discord = self == Self::Discord;
        let marks: &[_] = if discord { &["***", "**", "__", "~~", "||", "*", "_"] } else { &["*", "_", "~"] };
        let (inside, after) = marks.iter().find_map(|&mark| {
            let rest = rest.strip_prefix(mark)?;
            let (whole_words, tight) = (!discord || mark == "_", !discord || mark == "*");
            let ends: Vec<_> = if discord {
                unescaped(rest, mark).collect()
            } else {
                rest.lines().next()?.match_indices(mark).map(|(end, _)| end).collect()
            };
            ends.into_iter().map(|end| (&rest[..end], &rest[end + mark.len()..])).find(|(inside, after)| {
                // Discord's parser is in JavaScript, whose words are of ASCII.
                let is_letter = |c: char| if discord { c.is_ascii_alphanumeric() } else { c.is_alphanumeric() };
                let in_a_word = is_letter(before) || after.starts_with(is_letter);
                !(inside.is_empty() || (whole_words && in_a_word) || (tight && inside.trim() != *inside))
            })
        })?;
        self.read_into(read, inside, false);
        Some(after)
    }
}

/// Nothing in a bare address is markup, not even a backslash.
fn address<'a>(read: &mut Sent, rest: &'a str) -> Option<&'a str> {
    let end = is_url(rest).then(|| rest.find(|c: char| c.is_whitespace() || "<`".contains(c)).unwrap_or(rest.len()))?;
    read.text.push_str(&rest[..end].replace(INVISIBLE, ""));
    Some(&rest[end..])
}

fn is_url(text: &str) -> bool {
    text.starts_with("http://") || text.starts_with("https://")
}

/// Where a mark stands that no backslash escapes.
fn unescaped(text: &str, mark: &str) -> impl Iterator<Item = usize> {
    let backslashes = |end: usize| text[..end].bytes().rev().take_while(|&byte| byte == b'\\').count();
    (0..text.len()).filter(move |&at| text.as_bytes()[at..].starts_with(mark.as_bytes()) && backslashes(at) % 2 == 0)
}
