use crate::render::capacity::units;
use crate::render::{RichText, Span, Style};

impl RichText {
    /// The text, and its styles as signal-cli's `textStyle` takes them.
    pub fn to_signal(&self) -> (String, Vec<String>) {
        let Self { text, spans } = self.spelled_out();
        let styles = spans.iter().map(|Span { bytes, style }| {
            let name = match style {
                Style::Bold => "BOLD",
                Style::Italic => "ITALIC",
                Style::Struck => "STRIKETHROUGH",
                _ => "MONOSPACE",
            };
            format!("{}:{}:{name}", units(&text[..bytes.start]), units(&text[bytes.clone()]))
        });
        let styles = styles.collect();
        (text, styles)
    }
}
