//! Posting webhooks: in order within a lane, lanes side by side, and each until the platform is content.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use reqwest::{Client, StatusCode};
use serde_json::Value;
use tokio::task::JoinSet;

use super::service::{State, now};
use crate::wait::Watched;

/// The real pauses are of minutes.
const REDELIVERY_PAUSE: Duration = Duration::from_millis(50);
const STALE_SECONDS: i64 = 3600;

pub(crate) type Headers = Vec<(&'static str, String)>;

/// The proof that a webhook comes from the platform.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Seal {
    Right,
    /// Made with another secret.
    Wrong,
    /// Made with the empty secret, as would match a server that has none.
    Blank,
    /// Right, but an hour old. Only Slack and Discord sign the time.
    Stale,
    Missing,
}

#[derive(Default)]
pub(crate) struct Courier {
    /// Nothing goes out while there is none.
    pub address: Option<String>,
    pub times: Vec<Duration>,
    /// A lane is here from its first parcel until its last is done with.
    lanes: HashMap<i64, VecDeque<Parcel>>,
    /// The lanes that nobody serves yet.
    ready: VecDeque<i64>,
}

#[derive(Clone)]
pub(crate) struct Parcel {
    pub event: Value,
    pub body: String,
    pub retries: u32,
}

impl Seal {
    pub(crate) fn secret(self, right: &str) -> Option<&str> {
        match self {
            Self::Right | Self::Stale => Some(right),
            Self::Wrong => Some("somebody-elses-secret"),
            Self::Blank => Some(""),
            Self::Missing => None,
        }
    }

    pub(crate) fn timestamp(self) -> i64 {
        if self == Self::Stale { now() - STALE_SECONDS } else { now() }
    }
}

impl Parcel {
    pub(crate) fn json(event: &Value) -> Self {
        Self { event: event.clone(), body: event.to_string(), retries: 0 }
    }
}

impl Courier {
    pub(crate) fn push(&mut self, lane: i64, parcel: Parcel) {
        if !self.lanes.contains_key(&lane) {
            self.ready.push_back(lane);
        }
        self.lanes.entry(lane).or_default().push_back(parcel);
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.lanes.values().all(VecDeque::is_empty)
    }

    /// Takes back the events that have not been acknowledged.
    pub(crate) fn recall(&mut self) -> Vec<Value> {
        self.lanes.values_mut().flat_map(|lane| lane.drain(..)).map(|parcel| parcel.event).collect()
    }

    /// Closes a lane that is empty.
    fn next(&mut self, lane: i64) -> Option<(String, Parcel)> {
        let next = self.address.clone().zip(self.lanes.get(&lane)?.front().cloned());
        if next.is_none() {
            self.lanes.remove(&lane);
        }
        next
    }
}

pub(super) async fn run(state: Watched<State>, max_connections: usize) {
    let (client, mut lanes) = (crate::loopback::client(), JoinSet::new());
    loop {
        state.until(|state| state.ledger.courier.address.is_some() && !state.ledger.courier.ready.is_empty()).await;
        while lanes.len() >= max_connections {
            lanes.join_next().await;
        }
        if let Some(lane) = state.change(|state| state.ledger.courier.ready.pop_front()) {
            lanes.spawn(serve_lane(state.clone(), client.clone(), lane));
        }
    }
}

async fn serve_lane(state: Watched<State>, client: Client, lane: i64) {
    while let Some((address, parcel)) = state.change(|state| state.ledger.courier.next(lane)) {
        let headers = state.read(|state| state.service.headers(&parcel.body, Seal::Right, parcel.retries));
        let began = Instant::now();
        let answer = post(&client, &address, headers, parcel.body.clone()).await.ok();
        let time = answer.is_some().then(|| began.elapsed());
        let done = state.change(|State { ledger, service }| {
            ledger.courier.times.extend(time.filter(|_| service.is_timed(&parcel.event)));
            let done = service.answered(ledger, &parcel.event, answer);
            let lane = ledger.courier.lanes.entry(lane).or_default();
            match lane.front_mut().filter(|first| first.body == parcel.body) {
                Some(_) if done => drop(lane.pop_front()),
                Some(first) => first.retries += 1,
                None => {}
            }
            done
        });
        if !done {
            tokio::time::sleep(REDELIVERY_PAUSE).await;
        }
    }
}

/// The body is JSON unless the headers say otherwise.
pub(crate) async fn post(
    client: &Client,
    address: &str,
    mut headers: Headers,
    body: String,
) -> reqwest::Result<(StatusCode, String)> {
    if !headers.iter().any(|(name, _)| *name == "content-type") {
        headers.push(("content-type", "application/json".into()));
    }
    let request = headers.into_iter().fold(client.post(address), |request, (name, value)| request.header(name, value));
    let response = request.body(body).send().await?;
    Ok((response.status(), response.text().await?))
}
