use std::time::Duration;

/// Prints Markdown, a row as soon as it is measured.
pub(crate) struct Table(());

impl Table {
    pub(crate) fn begin() -> Self {
        println!("| {:<58} | {:>12} | {:>10} | {:>7} |", "Job", "Median", "95th pct.", "Samples");
        println!("|{:-<60}|{:->14}|{:->12}|{:->9}|", "", ":", ":", ":");
        Self(())
    }

    pub(crate) fn times(&self, job: &str, mut samples: Vec<Duration>) {
        samples.sort_unstable();
        let percentile = |share: usize| {
            let rank = (samples.len() * share).div_ceil(100);
            format!("{:.2} ms", samples[rank - 1].as_secs_f64() * 1000.0)
        };
        self.row(job, &percentile(50), &percentile(95), samples.len());
    }

    pub(crate) fn value(&self, job: &str, value: &str) {
        self.row(job, value, "", 1);
    }

    fn row(&self, job: &str, median: &str, high: &str, samples: usize) {
        println!("| {job:<58} | {median:>12} | {high:>10} | {samples:>7} |");
    }
}
