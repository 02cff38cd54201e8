//! Filling a board and loading it, perhaps beside Paperclip. docs/speed.md says where that is unfair, and to whom.

mod browser;
mod muster;
mod paperclip;

use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use futures::{StreamExt, stream};

use self::browser::{Sight, Visit};
pub(crate) use self::muster::BOARD;
use self::muster::Muster;
use self::paperclip::Paperclip;
use crate::comparison::{Comparison, Entrant, Kind};
use crate::figure::{Unit, grouped, median, seconds};
use crate::{Table, start};

const FEW: usize = 100;
const MANY: usize = 10_000;
const CONNECTIONS: usize = 16;
/// At once, and not timed. Sixteen use up Paperclip's database connections, and it hangs.
const CANCELLATIONS: usize = 2;
/// In one repeat.
const LOADS: usize = 5;
/// Paperclip answers from a cache for two seconds.
const CACHE_EXPIRY: Duration = Duration::from_millis(2100);
/// In every title.
const CARD_TEXT: &str = "in the cart";

/// A product with one board.
trait Product {
    /// Returns its id. No agent starts on it.
    async fn create(&self, title: String) -> String;

    async fn cancel(&self, id: String);

    /// Fetches the tasks that its board shows.
    async fn load(&self);

    fn visit(&self) -> Visit;
}

/// What one repeat measured of one product, in seconds but for the rate.
#[derive(Clone, Default)]
struct Trial {
    creation: f64,
    creations_a_second: f64,
    few: f64,
    many: f64,
    many_again: f64,
    sight: Option<Sight>,
}

#[derive(Clone, Copy)]
enum Step {
    LoadFew,
    Create,
    LoadMany,
    Look,
}

/// A product with what has been measured of it.
struct Contestant<P> {
    product: P,
    tasks: usize,
    trials: Vec<Trial>,
}

/// `peers` is the folder that they are installed in.
pub(crate) async fn measure(binary: &Path, peers: Option<&Path>, repeats: NonZeroUsize, tasks: usize, table: &Table) {
    let many = tasks.min(MANY);
    let mut ours = Contestant::new(Muster::start(binary).await, repeats);
    let mut theirs = match peers {
        Some(installed) => Some(Contestant::new(Paperclip::start(installed).await, repeats)),
        None => None,
    };
    let steps = [Step::LoadFew, Step::Create, Step::LoadMany].into_iter().chain(peers.map(|_| Step::Look));
    for step in steps {
        // The products take turns, so that a slow spell of the machine falls on both.
        for repeat in 0..repeats.get() {
            ours.take(step, repeat, many).await;
            if let Some(theirs) = &mut theirs {
                theirs.take(step, repeat, many).await;
            }
        }
    }

    let many = grouped(ours.tasks);
    let row =
        |job: &str, unit, figure: fn(&Trial) -> f64| table.median(job, unit, ours.trials.iter().map(figure).collect());
    row("Task creation, one at a time", Unit::Seconds, |it| it.creation);
    row("Task creations a second, 16 connections", Unit::Rate, |it| it.creations_a_second);
    row("Board by GraphQL, 100 tasks", Unit::Seconds, |it| it.few);
    row(&format!("Board by GraphQL, {many} tasks"), Unit::Seconds, |it| it.many);
    table.value("Memory after all that", &start::resident(&ours.product.world));
    if let Some(theirs) = theirs {
        table.append(compare(ours.trials, theirs.trials, &many));
    }
}

impl<P: Product> Contestant<P> {
    fn new(product: P, repeats: NonZeroUsize) -> Self {
        Self { product, tasks: 0, trials: vec![Trial::default(); repeats.get()] }
    }

    async fn take(&mut self, step: Step, repeat: usize, many: usize) {
        match step {
            Step::LoadFew => {
                self.fill(FEW).await;
                self.trials[repeat].few = self.loads().await.0;
            }
            Step::Create => {
                let mut samples = Vec::new();
                for n in self.next(FEW) {
                    samples.push(seconds(self.product.create(title(n))).await);
                }
                self.trials[repeat].creation = median(samples).expect("a sample");
                let crowd = self.next(many.div_ceil(10));
                self.trials[repeat].creations_a_second = crowd.len() as f64 / seconds(self.create(crowd)).await;
            }
            Step::LoadMany => {
                self.fill(many).await;
                (self.trials[repeat].many, self.trials[repeat].many_again) = self.loads().await;
            }
            Step::Look => self.trials[repeat].sight = Some(self.product.visit().look().await),
        }
    }

    /// One in four is cancelled, so that more than one column is full.
    async fn fill(&mut self, tasks: usize) {
        let missing = self.next(tasks.saturating_sub(self.tasks));
        let unwanted = self.create(missing).await.into_iter().step_by(4);
        stream::iter(unwanted).for_each_concurrent(CANCELLATIONS, |id| self.product.cancel(id)).await;
    }

    /// The median load after a pause, and that of a second load straight after it.
    async fn loads(&self) -> (f64, f64) {
        let (mut first, mut second) = (Vec::new(), Vec::new());
        for _ in 0..LOADS {
            tokio::time::sleep(CACHE_EXPIRY).await;
            first.push(seconds(self.product.load()).await);
            second.push(seconds(self.product.load()).await);
        }
        median(first).zip(median(second)).expect("samples")
    }

    async fn create(&self, numbers: Range<usize>) -> Vec<String> {
        stream::iter(numbers).map(|n| self.product.create(title(n))).buffer_unordered(CONNECTIONS).collect().await
    }

    /// The numbers for so many more tasks.
    fn next(&mut self, count: usize) -> Range<usize> {
        self.tasks += count;
        self.tasks - count..self.tasks
    }
}

fn title(n: usize) -> String {
    format!("Mend fault {n} {CARD_TEXT}")
}

fn compare(ours: Vec<Trial>, theirs: Vec<Trial>, many: &str) -> String {
    let entrants = vec![
        Entrant { name: "Muster", kind: Kind::Muster, repeats: ours },
        Entrant { name: "Paperclip", kind: Kind::Peer, repeats: theirs },
    ];
    Comparison::of("Boards", entrants)
        .column("Create a task", Unit::Seconds, |it| Some(it.creation))
        .column("A second, 16 at once", Unit::Rate, |it| Some(it.creations_a_second))
        .column("Load, 100 tasks", Unit::Seconds, |it| Some(it.few))
        .column(&format!("Load, {many}"), Unit::Seconds, |it| Some(it.many))
        .column("Again at once", Unit::Seconds, |it| Some(it.many_again))
        .column("Cards visible", Unit::Seconds, |it| Some(it.sight?.visible))
        .column("Cards usable", Unit::Seconds, |it| Some(it.sight?.usable))
        .markdown()
}
