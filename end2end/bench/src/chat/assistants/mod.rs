//! Muster beside other chat assistants. docs/speed.md says where that is unfair, and to whom.

mod memory;
mod muster;
mod peers;

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use futures::future::join_all;
use serde_json::Value;

use self::muster::Muster;
use self::peers::{Gateway, HERMES, OPENCLAW};
use crate::comparison::{Comparison, Entrant, Kind};
use crate::figure::{Unit, median, seconds};
use crate::model::{BareModel, Turn, response};

/// For what a product does once it is ready, such as filling caches.
const SETTLING: Duration = Duration::from_secs(10);
const WARM_UPS: usize = 2;
const TURNS: usize = 15;
const CONVERSATIONS: usize = 8;
const TURNS_IN_EACH: usize = 5;
const ANSWER: &str = "All done.";

/// A product that keeps its data from one start to the next.
trait Assistant {
    type Conversation;

    /// Returns how long it took to be ready.
    async fn start(&mut self) -> Duration;

    fn pid(&self) -> u32;

    /// One in which nothing has been asked yet.
    async fn conversation(&mut self) -> Self::Conversation;

    /// Returns the whole reply.
    async fn ask(&self, conversation: &Self::Conversation, text: &str) -> String;

    async fn stop(&mut self);
}

/// What one repeat measured of one product.
struct Trial {
    start: f64,
    idle_bytes: f64,
    first_request_bytes: f64,
    turn: f64,
    turns_a_second: f64,
}

pub(super) async fn compare(binary: &Path, installed: &Path, repeats: NonZeroUsize) -> String {
    let (model, requests) = model();
    let mut muster = warmed(Muster::new(binary, &model).await).await;
    let mut openclaw = warmed(Gateway::new(&OPENCLAW, installed, &model)).await;
    let mut hermes = warmed(Gateway::new(&HERMES, installed, &model)).await;

    let entrants = [("Muster", Kind::Muster), (OPENCLAW.name, Kind::Peer), (HERMES.name, Kind::Peer)];
    let mut entrants = entrants.map(|(name, kind)| Entrant { name, kind, repeats: Vec::new() });
    // The products take turns, so that a slow spell of the machine falls on all of them. Only one runs at a time.
    for _ in 0..repeats.get() {
        entrants[0].repeats.push(trial(&mut muster, &requests).await);
        entrants[1].repeats.push(trial(&mut openclaw, &requests).await);
        entrants[2].repeats.push(trial(&mut hermes, &requests).await);
    }
    Comparison::of("Chat assistants", entrants.into())
        .column("Warm start", Unit::Seconds, |it| Some(it.start))
        .column("One turn", Unit::Seconds, |it| Some(it.turn))
        .column("A second, 8 at once", Unit::Rate, |it| Some(it.turns_a_second))
        .column("Request for \"hello\"", Unit::Bytes, |it| Some(it.first_request_bytes))
        .column("Idle memory", Unit::Megabytes, |it| Some(it.idle_bytes))
        .markdown()
}

/// The scripted model would refuse what the peers send. This one hands over each request's body.
fn model() -> (BareModel, Receiver<String>) {
    let (sender, requests) = channel();
    let model = BareModel::start(move |request, _| {
        let streams = serde_json::from_slice::<Value>(request).ok()?["stream"] == true;
        sender.send(String::from_utf8_lossy(request).into_owned()).ok()?;
        Some(response(Turn::Text(ANSWER), streams, request.len()))
    });
    (model, requests)
}

async fn warmed<A: Assistant>(mut assistant: A) -> A {
    assistant.start().await;
    tokio::time::sleep(SETTLING).await;
    assistant.stop().await;
    assistant
}

async fn trial(assistant: &mut impl Assistant, requests: &Receiver<String>) -> Trial {
    let start = assistant.start().await.as_secs_f64();
    tokio::time::sleep(SETTLING).await;
    let idle_bytes = memory::bytes(assistant.pid()) as f64;

    let main = assistant.conversation().await;
    requests.try_iter().for_each(drop);
    turn(assistant, &main, "hello").await;
    let first = requests.try_recv().expect("a model request");
    assert!(first.contains("hello") && first.contains("\"tools\""), "the first request is another: {first:.2000}");
    turns(assistant, &main, "warm-up", WARM_UPS).await;
    let turn = median(turns(assistant, &main, "message", TURNS).await).expect("a turn");
    let remembers = |request: String| request.contains("warm-up 1") && request.contains(&format!("message {TURNS}"));
    assert!(requests.try_iter().any(remembers), "the last request lacks the earlier messages");

    let mut others = Vec::new();
    for _ in 0..CONVERSATIONS {
        others.push(assistant.conversation().await);
    }
    let crowd = join_all(others.iter().map(|conversation| turns(assistant, conversation, "message", TURNS_IN_EACH)));
    let turns_a_second = (CONVERSATIONS * TURNS_IN_EACH) as f64 / seconds(crowd).await;

    assistant.stop().await;
    Trial { start, idle_bytes, first_request_bytes: first.len() as f64, turn, turns_a_second }
}

async fn turns<A: Assistant>(assistant: &A, conversation: &A::Conversation, word: &str, count: usize) -> Vec<f64> {
    let mut samples = Vec::new();
    for number in 1..=count {
        samples.push(seconds(turn(assistant, conversation, &format!("{word} {number}"))).await);
    }
    samples
}

async fn turn<A: Assistant>(assistant: &A, conversation: &A::Conversation, text: &str) {
    assert_eq!(assistant.ask(conversation, text).await, ANSWER, "the reply to {text:?}");
}
