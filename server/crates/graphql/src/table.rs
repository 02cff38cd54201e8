//! Separated values as an HTML table, however a spreadsheet or a person has saved them.

use std::collections::BTreeMap;

use csv::{ReaderBuilder, StringRecord, Trim};
use html_escape::encode_text;

/// Of equals, the last wins. A bar or a comma is likelier to be part of the data, as in `1,5`.
const SEPARATORS: [u8; 4] = *b"|,;\t";
const MAX_ROWS: usize = 1000;
const MAX_COLUMNS: usize = 100;
const MAX_BYTES: usize = 1_000_000;
/// Enough rows to tell the separator by.
const SAMPLE: usize = 50;

#[derive(Debug, PartialEq, Eq)]
pub struct Table {
    pub html: String,
    /// There are more rows or columns than these.
    pub cut: bool,
}

/// Empty rows are left out, and lines above the header become the caption. `None` if there is no row at all.
pub fn to_html(text: &str) -> Option<Table> {
    let (named, text) = named_separator(text);
    let start = &text[..text.floor_char_boundary(MAX_BYTES)];
    let possible = SEPARATORS.into_iter().filter(|&separator| separator != b',' || !is_list_of_decimals(start));
    let separator = named.or_else(|| possible.max_by_key(|&separator| agreement(start, separator)))?;
    let mut rows: Vec<_> = rows(start, separator).take(SAMPLE + MAX_ROWS + 1).collect();
    if start.len() < text.len() && rows.len() > 1 {
        // It may have been cut in two.
        rows.pop();
    }
    // A table with an index has no name for its first column, and a title stands in just that one.
    let has_columns = |row: &StringRecord| row.iter().skip(1).any(|cell| !cell.is_empty());
    let titles =
        rows.iter().take(SAMPLE).position(has_columns).filter(|&first| is_header(&rows[first..])).unwrap_or_default();
    let (titles, [header, body @ ..]) = rows.split_at(titles) else { return None };
    let width = body.iter().take(MAX_ROWS).chain([header]).map(StringRecord::len).max()?;
    let line = |row: &StringRecord, tag: &str| {
        let cells = (0..width.min(MAX_COLUMNS))
            .map(|column| format!("<{tag}>{}</{tag}>", encode_text(row.get(column).unwrap_or_default())));
        format!("<tr>{}</tr>", cells.collect::<String>())
    };
    let caption: Vec<_> = titles.iter().flatten().filter(|cell| !cell.is_empty()).map(encode_text).collect();
    let caption =
        if caption.is_empty() { String::new() } else { format!("<caption>{}</caption>", caption.join("<br>")) };
    let lines: String = body.iter().take(MAX_ROWS).map(|row| line(row, "td")).collect();
    Some(Table {
        html: format!("<table>{caption}<thead>{}</thead><tbody>{lines}</tbody></table>", line(header, "th")),
        cut: start.len() < text.len() || body.len() > MAX_ROWS || width > MAX_COLUMNS,
    })
}

/// Excel reads a first line such as `sep=;`.
fn named_separator(text: &str) -> (Option<u8>, &str) {
    let named = text.split_once('\n').and_then(|(first, rest)| {
        match first.trim_end_matches('\r').strip_prefix("sep=")?.as_bytes() {
            &[separator] => Some((Some(separator), rest)),
            _ => None,
        }
    });
    named.unwrap_or((None, text))
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .delimiter(separator)
        .from_reader(text.as_bytes());
    reader.into_records().map_while(Result::ok).filter(|row| row.iter().any(|cell| !cell.is_empty()))
}

/// How many rows the separator splits alike.
fn agreement(text: &str, separator: u8) -> usize {
    let mut widths = BTreeMap::<usize, usize>::new();
    for row in rows(text, separator).take(SAMPLE).filter(|row| row.len() > 1) {
        *widths.entry(row.len()).or_default() += 1;
    }
    widths.into_values().max().unwrap_or_default()
}

/// In a list of one column, a row that happens to have a comma is no header.
fn is_header(rows: &[StringRecord]) -> bool {
    rows.len() > 1 && rows.iter().take(SAMPLE).filter(|row| row.len() > 1).count() * 2 > rows.len().min(SAMPLE)
}

/// One column with a name, of numbers such as `1,5`.
fn is_list_of_decimals(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty()).take(SAMPLE);
    lines.next().is_some_and(|name| !name.contains(','))
        && lines.all(|line| line.replacen(',', ".", 1).parse::<f64>().is_ok())
}
