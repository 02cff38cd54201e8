//! Asking the server to do something.

use cynic::Operation;
use leptos::{prelude::*, task::spawn_local, web_sys::js_sys::Math};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{
    decode::decode,
    executor::{Answer, Executor, Failure, request},
};
use crate::live::{Change, Live};

/// An operation that declares this variable has it filled in.
const KEY: &str = "idempotencyKey";

/// The state of one form or button: whether it waits for the server, and why it last failed.
#[derive(Clone, Copy)]
pub(crate) struct Mutation {
    pub(crate) busy: RwSignal<bool>,
    pub(crate) failure: RwSignal<Option<Failure>>,
    /// The last request, unless it succeeded. If only its answer was lost, a repeat must create nothing.
    unconfirmed: StoredValue<Value>,
    executor: StoredValue<Executor>,
    live: Live,
}

impl Mutation {
    pub(crate) fn new() -> Self {
        Self {
            busy: RwSignal::new(false),
            failure: RwSignal::new(None),
            unconfirmed: StoredValue::new(Value::Null),
            executor: StoredValue::new(expect_context()),
            live: expect_context(),
        }
    }

    /// Does nothing while the last one is under way, so a double click counts once.
    pub(crate) fn send<M: DeserializeOwned, V: Serialize>(
        self,
        operation: Operation<M, V>,
        done: impl FnOnce(M) + 'static,
    ) {
        self.start(request(operation), Box::new(|answer| decode(answer).map(done)));
    }

    /// For when the answer is of no use, since the page is read again anyway.
    pub(crate) fn tell<M, V: Serialize>(self, operation: Operation<M, V>) {
        self.tell_then(operation, || ());
    }

    pub(crate) fn tell_then<M, V: Serialize>(self, operation: Operation<M, V>, done: impl FnOnce() + 'static) {
        self.start(request(operation), Box::new(|answer| answer.map(|_| done())));
    }

    fn start(self, request: Value, finish: Box<dyn FnOnce(Answer) -> Result<(), Failure>>) {
        if self.busy.get_untracked() {
            return;
        }
        self.busy.set(true);
        self.failure.set(None);
        let (executor, request) = (self.executor.get_value(), self.keyed(request));
        spawn_local(async move {
            let answer = executor.run(request).await;
            self.live.announce(&Change::Anything);
            // The control may be gone by now: an approval leaves the page as soon as its event arrives.
            if self.busy.is_disposed() {
                return;
            }
            self.busy.set(false);
            if answer.is_ok() {
                self.unconfirmed.set_value(Value::Null);
            }
            if let Err(failure) = finish(answer) {
                self.failure.set(Some(failure));
            }
        });
    }

    fn keyed(self, mut request: Value) -> Value {
        if request["variables"].get(KEY).is_some() {
            let last = self.unconfirmed.get_value();
            request["variables"][KEY] = last["variables"][KEY].clone();
            if request != last {
                request["variables"][KEY] = Math::random().to_bits().to_string().into();
            }
            self.unconfirmed.set_value(request.clone());
        }
        request
    }
}
