use std::cell::RefCell;
use std::time::Duration;

use crate::figure::{Unit, median, percentile};

/// Prints Markdown, a row as soon as it is measured.
pub(crate) struct Table {
    appendices: RefCell<Vec<String>>,
}

impl Table {
    pub(crate) fn begin() -> Self {
        println!("| {:<58} | {:>12} | {:>10} | {:>7} |", "Job", "Median", "95th pct.", "Samples");
        println!("|{:-<60}|{:->14}|{:->12}|{:->9}|", "", ":", ":", ":");
        Self { appendices: RefCell::default() }
    }

    pub(crate) fn times(&self, job: &str, mut samples: Vec<Duration>) {
        samples.sort_unstable();
        self.row(job, &percentile(&samples, 50), &percentile(&samples, 95), samples.len());
    }

    pub(crate) fn value(&self, job: &str, value: &str) {
        self.row(job, value, "", 1);
    }

    pub(crate) fn median(&self, job: &str, unit: Unit, samples: Vec<f64>) {
        let count = samples.len();
        self.row(job, &unit.show(median(samples).expect("a sample")), "", count);
    }

    /// Keeps another table until this one ends.
    pub(crate) fn append(&self, markdown: String) {
        self.appendices.borrow_mut().push(markdown);
    }

    pub(crate) fn end(self) {
        for appendix in self.appendices.into_inner() {
            print!("\n{appendix}");
        }
    }

    fn row(&self, job: &str, median: &str, high: &str, samples: usize) {
        println!("| {job:<58} | {median:>12} | {high:>10} | {samples:>7} |");
    }
}

/// A whole table at once. The first row is the heading, and all columns but the first are figures.
pub(crate) fn markdown(rows: &[Vec<String>]) -> String {
    let mut lines = vec![String::from("|"); rows.len() + 1];
    for index in 0..rows[0].len() {
        let mut cells: Vec<_> = rows.iter().map(|row| row[index].clone()).collect();
        let width = cells.iter().map(String::len).max().unwrap_or_default();
        cells.insert(1, format!("{:->width$}", if index == 0 { "" } else { ":" }));
        for (line, cell) in lines.iter_mut().zip(cells) {
            *line += &if index == 0 { format!(" {cell:<width$} |") } else { format!(" {cell:>width$} |") };
        }
    }
    lines.join("\n") + "\n"
}
