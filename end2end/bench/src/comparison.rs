//! Muster beside its peers: a row for each product, a column for each figure, and Muster's lead in the last rows.

use crate::figure::{Unit, median};
use crate::table::markdown;

/// `T` is what one repeat measured of one product.
pub(crate) struct Comparison<T> {
    entrants: Vec<Entrant<T>>,
    /// The cells, from the heading down.
    columns: Vec<Vec<String>>,
}

pub(crate) struct Entrant<T> {
    pub(crate) name: &'static str,
    pub(crate) kind: Kind,
    pub(crate) repeats: Vec<T>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Muster,
    Peer,
    /// Does only part of the job, so it is shown but not ranked.
    Control,
}

impl<T> Comparison<T> {
    pub(crate) fn of(title: &str, entrants: Vec<Entrant<T>>) -> Self {
        let names = entrants.iter().map(|entrant| entrant.name);
        let leads = ["Muster's lead over the best peer", "That lead in its worst and best repeat"];
        let labels = [title].into_iter().chain(names).chain(leads).map(Into::into).collect();
        Self { entrants, columns: vec![labels] }
    }

    /// Shows each product's median over the repeats. Only a control may lack the figure.
    pub(crate) fn column(mut self, heading: &str, unit: Unit, figure: impl Fn(&T) -> Option<f64>) -> Self {
        let samples = |entrant: &Entrant<T>| entrant.repeats.iter().filter_map(&figure).collect::<Vec<_>>();
        let of_kind = |kind| self.entrants.iter().filter(move |entrant| entrant.kind == kind).map(samples);
        let lead = |ours: &[f64], theirs: &[f64]| {
            let [ours, theirs] = [ours, theirs].map(|samples| median(samples.into()).expect("a figure"));
            unit.lead(ours, theirs)
        };
        let ours = of_kind(Kind::Muster).next().expect("Muster among the entrants");
        let best = of_kind(Kind::Peer).min_by(|one, other| lead(&ours, one).total_cmp(&lead(&ours, other)));
        let best = best.expect("a peer among the entrants");
        let leads = || ours.iter().zip(&best).map(|(&ours, &theirs)| unit.lead(ours, theirs));
        let (lowest, highest) = (leads().fold(f64::INFINITY, f64::min), leads().fold(0.0, f64::max));

        let mut cells = vec![heading.to_owned()];
        let medians = self.entrants.iter().map(|entrant| median(samples(entrant)));
        cells.extend(medians.map(|median| median.map(|median| unit.show(median)).unwrap_or_default()));
        cells.extend([format!("{:.2}x", lead(&ours, &best)), format!("{lowest:.2}x to {highest:.2}x")]);
        self.columns.push(cells);
        self
    }

    pub(crate) fn markdown(self) -> String {
        let row = |index: usize| self.columns.iter().map(|cells| cells[index].clone()).collect();
        markdown(&(0..self.columns[0].len()).map(row).collect::<Vec<_>>())
    }
}
