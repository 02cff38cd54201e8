//! Summing up samples, and showing the result.

use std::time::{Duration, Instant};

#[derive(Clone, Copy)]
pub(crate) enum Unit {
    Seconds,
    Bytes,
    /// Also a number of bytes, but shown in millions.
    Megabytes,
    /// Times a second.
    Rate,
}

impl Unit {
    pub(crate) fn show(self, figure: f64) -> String {
        match self {
            Self::Seconds => format!("{:.2} ms", figure * 1e3),
            Self::Bytes => format!("{:.1} KB", figure / 1e3),
            Self::Megabytes => format!("{:.1} MB", figure / 1e6),
            Self::Rate if figure < 20.0 => format!("{figure:.1}"),
            Self::Rate => format!("{figure:.0}"),
        }
    }

    /// How many times better one figure is than another.
    pub(crate) fn lead(self, one: f64, other: f64) -> f64 {
        match self {
            Self::Seconds | Self::Bytes | Self::Megabytes => other / one,
            Self::Rate => one / other,
        }
    }
}

/// How long a job takes.
pub(crate) async fn seconds(job: impl Future) -> f64 {
    let began = Instant::now();
    job.await;
    began.elapsed().as_secs_f64()
}

/// `100,000`.
pub(crate) fn grouped(number: usize) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// Shows the time that this share, in hundredths, of the sorted samples stay within.
pub(crate) fn percentile(sorted: &[Duration], share: usize) -> String {
    let rank = (sorted.len() * share).div_ceil(100);
    Unit::Seconds.show(sorted[rank - 1].as_secs_f64())
}

/// Of an even number, the lower of the middle two.
pub(crate) fn median(mut samples: Vec<f64>) -> Option<f64> {
    samples.sort_unstable_by(f64::total_cmp);
    samples.get(samples.len().checked_sub(1)? / 2).copied()
}
