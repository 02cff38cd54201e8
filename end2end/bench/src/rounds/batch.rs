//! Runs that start together, as the model sees them: what it answers each, and when it heard from them.

use std::sync::{Barrier, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::FILES;
use crate::model::{Turn, response};
use crate::runs::{FILE_BYTES, file_path};

/// Begins the id of each call, and is followed by its run's number. A request is thus placed without being parsed.
const CALL_PREFIX: &str = "call_in_run_";

pub(super) struct Batch {
    size: usize,
    rounds: usize,
    /// No run is answered until all have asked. A product that started them one by one would otherwise look fast.
    start: Barrier,
    runs: Mutex<Vec<Run>>,
}

#[derive(Default)]
pub(super) struct Timings {
    /// From each answer to the same run's next request.
    pub(super) gaps: Vec<Duration>,
    /// From the first request to the last.
    pub(super) span: Duration,
}

struct Run {
    streams: bool,
    exchanges: Vec<Exchange>,
}

struct Exchange {
    request_bytes: usize,
    arrived: Instant,
    answered: Instant,
}

impl Batch {
    pub(super) fn new(size: usize, rounds: usize) -> Self {
        Self { size, rounds, start: Barrier::new(size), runs: Mutex::default() }
    }

    /// The whole HTTP response, which is to be sent at once.
    pub(super) fn answer(&self, request: &[u8], arrived: Instant) -> String {
        let number = run_number(request).unwrap_or_else(|| self.begin_run(request));
        let (streams, round) = {
            let run = &self.runs()[number];
            (run.streams, run.exchanges.len())
        };
        let turn = if round < self.rounds { Turn::Call(read_call(number, round)) } else { Turn::Text("Read them.") };
        let response = response(turn, streams, request.len());
        let exchanges = &mut self.runs()[number].exchanges;
        exchanges.push(Exchange { request_bytes: request.len(), arrived, answered: Instant::now() });
        response
    }

    /// Panics unless the product did all of the work.
    pub(super) fn timings(&self) -> Timings {
        let runs = self.runs();
        let requests: Vec<_> = runs.iter().map(|run| run.exchanges.len()).collect();
        assert_eq!(requests, vec![self.rounds + 1; self.size], "the number of requests in each run");
        let gaps = runs.iter().flat_map(|run| run.exchanges.array_windows()).map(|[last, next]| {
            let carries_file = next.request_bytes >= last.request_bytes + FILE_BYTES;
            assert!(carries_file, "a request lacks the file that was read, or earlier messages");
            next.arrived - last.answered
        });
        let arrivals = || runs.iter().flat_map(|run| &run.exchanges).map(|exchange| exchange.arrived);
        let (first, last) = arrivals().min().zip(arrivals().max()).expect("a request");
        Timings { gaps: gaps.collect(), span: last - first }
    }

    fn begin_run(&self, request: &[u8]) -> usize {
        let request: Value = serde_json::from_slice(request).expect("a request in JSON");
        self.start.wait();
        let mut runs = self.runs();
        runs.push(Run { streams: request["stream"] == true, exchanges: Vec::new() });
        runs.len() - 1
    }

    fn runs(&self) -> MutexGuard<'_, Vec<Run>> {
        self.runs.lock().expect("a sound batch")
    }
}

/// Searches from the end, where the newest call is, so a long transcript costs no more than a short one.
fn run_number(request: &[u8]) -> Option<usize> {
    let start = request.windows(CALL_PREFIX.len()).rposition(|bytes| bytes == CALL_PREFIX.as_bytes())?;
    let digits = request[start + CALL_PREFIX.len()..].split(|&byte| byte == b'_').next()?;
    str::from_utf8(digits).ok()?.parse().ok()
}

fn read_call(run: usize, round: usize) -> Value {
    let function = json!({ "name": "read_file", "arguments": json!({ "path": file_path(round % FILES) }).to_string() });
    json!({ "id": format!("{CALL_PREFIX}{run}_{round}"), "type": "function", "function": function })
}
