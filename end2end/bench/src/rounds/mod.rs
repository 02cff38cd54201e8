//! What a durable tool round costs: from one answer of the model to the next request, as the model sees it.
//!
//! Every product reads the same files for the same model, and has each round synced to SQLite, on the same
//! disk, before it asks the model again.
//!
//! Unfair to the peers:
//! - They store the model's answer and the tool's result apart. Muster knows that a read is harmless and stores both in
//!   one commit, so a crash during the read costs it a model call that they would not repeat.
//! - They are general libraries, in Python. Their runs are threads that share one interpreter lock, while Muster uses
//!   every core. Their asynchronous APIs, several processes and PostgreSQL are not tried.
//! - Part of their time is OpenAI's client, which another client could cut. The control shows how much.
//! - LangGraph's checkpoints also let a run be forked from any step, which Muster does not offer.
//!
//! Unfair to Muster:
//! - In each round it also reserves and settles the cost, checks its lease, confines the path and looks for circles.
//! - It sends its real prompt and tools and reads a stream. The peers send one tool and read one JSON object.
//! - Each of its runs is a task, whose checkout is laid out while the clock runs and whose records count as stored.
//!
//! A disk that is slow to sync favours whoever syncs least often. Recovery is not measured.

mod batch;
mod model;
mod muster;
mod peers;

use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use sqlx::ConnectOptions;
use sqlx::sqlite::SqliteConnectOptions;

use self::batch::Timings;
use self::model::Model;
use self::muster::Muster;
use self::peers::{PEERS, Running};
use crate::Table;
use crate::comparison::{Comparison, Entrant, Kind};
use crate::figure::{Unit, median};

const FILES: usize = 100;

const WARM_UP: Job = Job { batches: 1, at_once: 2, rounds: 20 };
const SHORT: Job = Job { batches: 5, at_once: 1, rounds: 20 };
const LONG: Job = Job { batches: 1, at_once: 1, rounds: 200 };
const CROWD: Job = Job { batches: 1, at_once: 32, rounds: 20 };

/// `peers` is the folder that they are installed in.
pub(crate) async fn measure(binary: &Path, peers: Option<&Path>, repeats: NonZeroUsize, table: &Table) {
    let model = Model::start();
    let mut ours = Vec::new();
    let mut theirs = PEERS.map(|_| Vec::new());
    // The products take turns, so that a slow spell of the machine falls on all of them.
    for _ in 0..repeats.get() {
        ours.push(Trial::of(Muster::start(binary, &model).await, &model).await);
        let Some(installed) = peers else { continue };
        for (peer, trials) in PEERS.iter().zip(&mut theirs) {
            trials.push(Trial::of(Running::start(peer, installed, &model), &model).await);
        }
    }

    report(&ours, table);
    if peers.is_some() {
        let mut entrants = vec![Entrant { name: "Muster", kind: Kind::Muster, repeats: ours }];
        entrants.extend(PEERS.iter().zip(theirs).map(|(peer, repeats)| Entrant {
            name: peer.name,
            kind: peer.kind,
            repeats,
        }));
        table.append(compare(entrants));
    }
}

/// Something that runs agents, in a fresh process.
trait Product {
    /// Starts this many runs, and waits until all have ended.
    async fn run(&mut self, at_once: usize);

    /// Its SQLite file, unless it stores nothing.
    fn database(&self) -> Option<&Path>;
}

#[derive(Clone, Copy)]
struct Job {
    /// One after another.
    batches: usize,
    at_once: usize,
    rounds: usize,
}

/// One product's turn at every job.
struct Trial {
    short: Measured,
    long: Measured,
    crowd: Measured,
}

struct Measured {
    gaps: Vec<Duration>,
    rounds_a_second: f64,
    bytes_a_round: Option<f64>,
}

impl Trial {
    async fn of(mut product: impl Product, model: &Model) -> Self {
        WARM_UP.run(&mut product, model).await;
        let mut measure = async |job: Job| job.measure(&mut product, model).await;
        Self { short: measure(SHORT).await, long: measure(LONG).await, crowd: measure(CROWD).await }
    }
}

impl Job {
    async fn measure(self, product: &mut impl Product, model: &Model) -> Measured {
        let before = stored_bytes(product).await;
        let Timings { gaps, span } = self.run(product, model).await;
        let growth = stored_bytes(product).await.zip(before).map(|(after, before)| after - before);
        let rounds = gaps.len() as f64;
        Measured {
            gaps,
            rounds_a_second: rounds / span.as_secs_f64(),
            bytes_a_round: growth.map(|bytes| bytes as f64 / rounds),
        }
    }

    async fn run(self, product: &mut impl Product, model: &Model) -> Timings {
        let mut total = Timings::default();
        for _ in 0..self.batches {
            let batch = model.expect(self.at_once, self.rounds);
            product.run(self.at_once).await;
            let Timings { gaps, span } = batch.timings();
            total.gaps.extend(gaps);
            total.span += span;
        }
        total
    }
}

/// The size that the database will have once its log is folded into it.
async fn stored_bytes(product: &impl Product) -> Option<i64> {
    let options = SqliteConnectOptions::new().filename(product.database()?).read_only(true);
    let mut database = options.connect().await.expect("the product's database");
    let size = sqlx::query_scalar("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size");
    Some(size.fetch_one(&mut database).await.expect("its size"))
}

fn report(trials: &[Trial], table: &Table) {
    let repeats = |job: fn(&Trial) -> &Measured| trials.iter().map(job).collect::<Vec<_>>();
    let (short, long, crowd) = (repeats(|it| &it.short), repeats(|it| &it.long), repeats(|it| &it.crowd));
    let gaps = |repeats: &[&Measured]| repeats.iter().flat_map(|it| it.gaps.iter().copied()).collect();
    for (Job { rounds, .. }, repeats) in [(SHORT, short), (LONG, long)] {
        table.times(&format!("Tool round that reads 2 KB, in a run of {rounds}"), gaps(&repeats));
        let stored = repeats.iter().filter_map(|it| it.bytes_a_round);
        table.median(&format!("Stored for each round of that run of {rounds}"), Unit::Bytes, stored.collect());
    }
    let Job { at_once, rounds, .. } = CROWD;
    let rates = crowd.iter().map(|it| it.rounds_a_second);
    table.median(&format!("Tool rounds a second, {at_once} runs of {rounds}"), Unit::Rate, rates.collect());
    table.times(&format!("Tool round, with {at_once} runs at once"), gaps(&crowd));
}

fn compare(entrants: Vec<Entrant<Trial>>) -> String {
    let gap = |measured: &Measured| median(measured.gaps.iter().map(Duration::as_secs_f64).collect());
    Comparison::of("Durable tool rounds", entrants)
        .column("Round, run of 20", Unit::Seconds, |it| gap(&it.short))
        .column("Round, run of 200", Unit::Seconds, |it| gap(&it.long))
        .column("Round, 32 at once", Unit::Seconds, |it| gap(&it.crowd))
        .column("A second, 32 at once", Unit::Rate, |it| Some(it.crowd.rounds_a_second))
        .column("Stored a round, of 20", Unit::Bytes, |it| it.short.bytes_a_round)
        .column("Stored a round, of 200", Unit::Bytes, |it| it.long.bytes_a_round)
        .markdown()
}
