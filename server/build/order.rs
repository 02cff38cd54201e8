//! Orders the functions of the WASM module so that each follows those that it resembles. Gzip finds a repeat only within
//! the last 32 KB, and the module is mostly near copies of generic code.

use std::collections::{HashMap, VecDeque};

use anyhow::Result;
use walrus::ModuleConfig;
use wasmparser::{Parser, Payload};

/// Functions resemble each other by the runs of this many bytes that they share.
const RUN_BYTES: usize = 7;
/// How far back a function is compared.
const WINDOW_BYTES: usize = 24_000;
/// A run that more functions have is in any window, and would only take time.
const MAX_HOLDERS: usize = 1000;

/// Also drops the names.
pub(crate) fn by_likeness(wasm: &[u8]) -> Result<Vec<u8>> {
    let mut bodies = Vec::new();
    for payload in Parser::new(0).parse_all(wasm) {
        if let Payload::CodeSectionEntry(body) = payload? {
            bodies.push(body.as_bytes());
        }
    }
    let places = places(&bodies);
    let mut config = ModuleConfig::new();
    config.generate_name_section(false).generate_producers_section(false).function_order(move |module, functions| {
        let places: HashMap<_, _> = module.funcs.iter_local().map(|(id, _)| id).zip(&places).collect();
        functions.sort_by_key(|function| places[&function.id()]);
    });
    Ok(config.parse(wasm)?.emit_wasm())
}

/// Each next place goes to the body that has the greatest share of its runs in the window.
fn places(bodies: &[&[u8]]) -> Vec<usize> {
    let mut window = Window::new(bodies);
    let mut places = vec![0; bodies.len()];
    let mut waiting: Vec<_> = (0..bodies.len()).collect();
    for place in 0..bodies.len() {
        let likest = (0..waiting.len()).max_by_key(|&index| window.likeness(waiting[index])).unwrap_or_default();
        let body = waiting.remove(likest);
        places[body] = place;
        window.push(body);
    }
    places
}

/// The bodies that were placed last. Bodies and runs go by their numbers.
struct Window {
    bodies: Vec<Body>,
    runs: Vec<Run>,
    members: VecDeque<usize>,
    bytes: usize,
}

struct Body {
    bytes: usize,
    runs: Vec<usize>,
    runs_in_window: isize,
}

#[derive(Default)]
struct Run {
    holders: Vec<usize>,
    holders_in_window: isize,
}

impl Window {
    fn new(code: &[&[u8]]) -> Self {
        let mut holders = HashMap::<&[u8], Vec<usize>>::new();
        for (body, bytes) in code.iter().enumerate() {
            for run in bytes.windows(RUN_BYTES.min(bytes.len())) {
                let holders = holders.entry(run).or_default();
                if holders.last() != Some(&body) {
                    holders.push(body);
                }
            }
        }
        let mut bodies: Vec<_> =
            code.iter().map(|bytes| Body { bytes: bytes.len(), runs: Vec::new(), runs_in_window: 0 }).collect();
        let mut runs = Vec::new();
        for holders in holders.into_values() {
            for &body in &holders {
                bodies[body].runs.push(runs.len());
            }
            runs.push(if holders.len() > MAX_HOLDERS { Run::default() } else { Run { holders, holders_in_window: 0 } });
        }
        Self { bodies, runs, members: VecDeque::new(), bytes: 0 }
    }

    /// In thousandths.
    fn likeness(&self, body: usize) -> u32 {
        let Body { runs, runs_in_window, .. } = &self.bodies[body];
        *runs_in_window as u32 * 1000 / runs.len() as u32
    }

    fn push(&mut self, body: usize) {
        self.count(body, 1);
        while self.bytes > WINDOW_BYTES
            && let Some(oldest) = self.members.pop_front()
        {
            self.count(oldest, -1);
        }
        self.members.push_back(body);
    }

    fn count(&mut self, body: usize, change: isize) {
        self.bytes = self.bytes.strict_add_signed(self.bodies[body].bytes as isize * change);
        for index in 0..self.bodies[body].runs.len() {
            let run = &mut self.runs[self.bodies[body].runs[index]];
            let was_absent = run.holders_in_window == 0;
            run.holders_in_window += change;
            if was_absent || run.holders_in_window == 0 {
                for &holder in &run.holders {
                    self.bodies[holder].runs_in_window += change;
                }
            }
        }
    }
}
