//! Summing up samples, and showing the result.

#[derive(Clone, Copy)]
pub(crate) enum Unit {
    Seconds,
    Bytes,
    /// Times a second.
    Rate,
}

impl Unit {
    pub(crate) fn show(self, figure: f64) -> String {
        match self {
            Self::Seconds => format!("{:.2} ms", figure * 1e3),
            Self::Bytes => format!("{:.1} KB", figure / 1e3),
            Self::Rate => format!("{figure:.0}"),
        }
    }

    /// How many times better one figure is than another.
    pub(crate) fn lead(self, one: f64, other: f64) -> f64 {
        match self {
            Self::Seconds | Self::Bytes => other / one,
            Self::Rate => one / other,
        }
    }
}

/// Of an even number, the lower of the middle two.
pub(crate) fn median(mut samples: Vec<f64>) -> Option<f64> {
    samples.sort_unstable_by(f64::total_cmp);
    samples.get(samples.len().checked_sub(1)? / 2).copied()
}
