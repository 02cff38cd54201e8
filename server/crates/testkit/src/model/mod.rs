//! A model server that speaks both APIs, refuses what the real ones would, and answers from scripts.

mod anthropic;
mod openai;
mod reply;
mod request;
mod server;

use std::collections::HashMap;
use std::sync::Arc;

pub use reply::{Hold, Reply};
pub use request::{Call, Message, ModelRequest, Role};

use crate::Loopback;
use crate::wait::Watched;

/// One of the two APIs that Muster calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    Anthropic,
    OpenAi,
}

/// Until it is given a script, a reviewer or a tester approves, and every other role says "Noted."
pub struct ScriptedModel {
    server: Loopback,
    state: Watched<State>,
}

type Script = Arc<dyn Fn(&ModelRequest) -> Reply + Send + Sync>;

#[derive(Default)]
struct State {
    scripts: HashMap<Role, Script>,
    requests: Vec<Arc<ModelRequest>>,
    refusals: Vec<String>,
    /// Keeps call ids unique.
    answers: usize,
}

impl ScriptedModel {
    /// The only key that is accepted.
    pub const KEY: &str = "made-up-model-key";
    /// The only model that is known.
    pub const NAME: &str = "scripted";

    pub async fn start() -> Self {
        let state = Watched::default();
        Self { server: Loopback::serve(server::router(state.clone())).await, state }
    }

    /// The base URL, in the form that this API's clients expect.
    pub fn url(&self, api: Api) -> String {
        match api {
            Api::Anthropic => self.server.url().into(),
            Api::OpenAi => format!("{}/v1", self.server.url()),
        }
    }

    /// Sets how a role answers from now on.
    pub fn script(&self, role: Role, script: impl Fn(&ModelRequest) -> Reply + Send + Sync + 'static) {
        self.state.change(|state| state.scripts.insert(role, Arc::new(script)));
    }

    /// Has a role answer each prompt with this sequence. See [`ModelRequest::play`].
    pub fn play(&self, role: Role, replies: impl IntoIterator<Item = Reply>) {
        let replies: Vec<_> = replies.into_iter().collect();
        self.script(role, move |request| request.play(&replies));
    }

    /// Every valid request so far, oldest first.
    pub fn all_requests(&self) -> Vec<Arc<ModelRequest>> {
        self.state.read(|state| state.requests.clone())
    }

    /// A role's valid requests so far, oldest first.
    pub fn requests(&self, role: Role) -> Vec<Arc<ModelRequest>> {
        self.all_requests().into_iter().filter(|request| request.role == role).collect()
    }

    /// Returns the requests so far and forgets them, since those of a long run add up.
    pub fn take_requests(&self) -> Vec<Arc<ModelRequest>> {
        self.state.change(|state| std::mem::take(&mut state.requests))
    }

    /// The first request of a role, past or future, that matches.
    pub async fn await_request(&self, role: Role, matches: impl Fn(&ModelRequest) -> bool) -> Arc<ModelRequest> {
        let find = |state: &State| state.requests.iter().find(|it| it.role == role && matches(it)).cloned();
        self.state.expect(&format!("a matching request from the role {role:?}"), find, State::summary).await
    }

    /// Why requests were refused, oldest first. Errors that a script asked for are not among them.
    pub fn refusals(&self) -> Vec<String> {
        self.state.read(|state| state.refusals.clone())
    }

    pub(crate) fn summary(&self) -> String {
        self.state.read(State::summary)
    }
}

impl State {
    fn summary(&self) -> String {
        const SHOWN: usize = 10;
        let newest = &self.requests[self.requests.len().saturating_sub(SHOWN)..];
        format!(
            "The model got {} requests, ending with {newest:#?}\nIt refused {:#?}",
            self.requests.len(),
            self.refusals
        )
    }
}
