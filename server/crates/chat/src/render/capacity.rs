//! How much one message may hold on each platform, and how a text is laid out in several.

use super::{RichText, Span};

/// With less room than this for text, it is a link's address that does not fit.
const LEAST_ROOM: usize = 16;

#[derive(Clone, Copy)]
pub struct Capacity {
    pub limit: usize,
    pub limit_with_buttons: usize,
    /// What the platform counts, which may be the markup too.
    pub measure: fn(&RichText) -> usize,
}

impl Capacity {
    pub const TELEGRAM: Self = Self::of(4096, |text| units(text.text()));
    /// The text goes twice, as a block and as the notification, and `chat.update` takes 4,000 bytes of the latter.
    pub const SLACK: Self = Self::of(3000, |text| text.to_slack_text().len());
    pub const WHATSAPP: Self = Self { limit_with_buttons: 1024, ..Self::of(4096, |text| units(&text.to_whatsapp())) };
    pub const DISCORD: Self = Self::of(2000, |text| units(&text.to_discord()));
    /// More would become an attachment, which cannot be edited.
    pub const SIGNAL: Self = Self::of(2000, |text| text.to_signal().0.len());

    /// The footer ends the last part, or has one of its own. That part leaves room for buttons.
    pub fn lay_out(&self, text: &RichText, footer: &RichText, has_buttons: bool) -> Vec<RichText> {
        let mut parts = self.fit(text, self.limit, self.limit);
        let limit = if has_buttons { self.limit_with_buttons } else { self.limit };
        let last = parts.pop().unwrap_or_default();
        let ending = last.followed_by(footer);
        if footer.text.is_empty() || (self.measure)(&ending) <= limit {
            parts.extend(self.fit(&ending, limit, limit));
        } else {
            parts.extend(Some(last).filter(|last| !last.text.is_empty()));
            parts.extend(self.fit(footer, limit, limit));
        }
        parts
    }

    const fn of(limit: usize, measure: fn(&RichText) -> usize) -> Self {
        Self { limit, limit_with_buttons: limit, measure }
    }

    /// Cuts at `room` units of text, and again where the markup takes a part over the limit.
    fn fit(&self, text: &RichText, limit: usize, room: usize) -> Vec<RichText> {
        let parts = text.split(room).into_iter().flat_map(|part| {
            let (size, length) = ((self.measure)(&part), units(part.text()));
            if size <= limit || length <= 2 && part.spans.is_empty() {
                vec![part]
            } else if length < LEAST_ROOM && !part.spans.is_empty() {
                self.fit(&part.to_plain(), limit, limit)
            } else {
                // Into even pieces, so that none is a stray word.
                self.fit(&part, limit, (length / size.div_ceil(limit) * 9 / 8).min(length - 1).max(1))
            }
        });
        parts.collect()
    }
}

impl RichText {
    /// With the other as its last paragraph.
    fn followed_by(&self, other: &Self) -> Self {
        let gap = if self.text.is_empty() || other.text.is_empty() { "" } else { "\n\n" };
        let shift = self.text.len() + gap.len();
        let moved = other
            .spans
            .iter()
            .map(|Span { bytes, style }| Span { bytes: bytes.start + shift..bytes.end + shift, style: style.clone() });
        Self {
            text: format!("{}{gap}{}", self.text, other.text),
            spans: self.spans.iter().cloned().chain(moved).collect(),
        }
    }
}

pub(super) fn units(text: &str) -> usize {
    text.encode_utf16().count()
}
