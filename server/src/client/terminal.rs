//! Showing what others have written, so that it can neither steer the terminal nor pass for the command's own words.

use std::fmt::{self, Display, Write};

use serde::Deserialize;
use serde_json::Value;

/// Text from the server. It shows as one line, with any character that a terminal would obey spelled out.
#[derive(Deserialize)]
pub(super) struct Text(String);

/// The value of an enum, which shows as words: `IN_PROGRESS` as `in progress`.
#[derive(Deserialize)]
pub(super) struct Word(String);

impl Text {
    /// Keeps the line breaks, and indents each line.
    pub(super) fn block(&self) -> String {
        self.0.lines().fold(String::new(), |block, line| block + format!("    {}", Self::from(line)).trim_end() + "\n")
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '\n' | '\t' => formatter.write_char(' '),
            _ if is_obeyed(character) => character.escape_default().fmt(formatter),
            _ => formatter.write_char(character),
        })
    }
}

impl Display for Word {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Text(self.0.to_lowercase().replace('_', " ")).fmt(formatter)
    }
}

/// Aligns every column but the last, which may hold any text.
pub(super) fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = rows.into_iter().collect();
    let widest = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or_default();
    let widths: Vec<_> = (0..N - 1).map(widest).chain([0]).collect();
    rows.iter().fold(String::new(), |table, row| {
        let cells: Vec<_> = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        table + cells.join("  ").trim_end() + "\n"
    })
}

/// serde_json escapes only the control characters of ASCII. The others can occur only inside strings.
pub(super) fn json(value: &Value) -> String {
    let mut text = String::new();
    for character in format!("{value:#}").chars() {
        if character != '\n' && is_obeyed(character) {
            text += &format!("\\u{:04x}", u32::from(character));
        } else {
            text.push(character);
        }
    }
    text
}

/// Control characters, and those that break a line or turn its direction.
fn is_obeyed(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
