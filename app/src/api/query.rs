//! Data that the server renders a page with, and that the browser then keeps up to date.

use std::{sync::Arc, time::Duration};

use cynic::Operation;
use futures::{StreamExt, channel::mpsc};
use leptos::{prelude::*, task::spawn_local_scoped_with_cancellation};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{
    decode::decode,
    executor::{Answer, Executor, Failure, request},
};
use crate::{
    clock::sleep,
    components::{LoadFailure, when},
    hydration::ON_SERVER,
    live::{Change, Live},
};

/// The least time between two reads of one query. Changes that come meanwhile share the next read.
const PAUSE: Duration = Duration::from_millis(150);

/// Create all of a page's queries before viewing any: hydration tells them apart by their order.
pub(crate) struct Query<Q: 'static> {
    first: Resource<Answer>,
    /// The last good answer. It outlasts a failure, and so does the view with whatever was typed into it.
    data: RwSignal<Option<Q>>,
    failure: RwSignal<Option<Failure>>,
    live: Live,
}

impl<Q: DeserializeOwned + Clone + PartialEq + Send + Sync> Query<Q> {
    /// Reads again when a signal in `operation` changes the request, and on each change that it `cares` about.
    pub(crate) fn new<V: Serialize>(
        operation: impl Fn() -> Operation<Q, V> + Send + Sync + 'static,
        cares: impl Fn(&Change) -> bool + Send + Sync + 'static,
    ) -> Self {
        let request = Memo::new(move |_| request(operation()));
        let query = Self {
            first: read_once(request),
            data: RwSignal::new(None),
            failure: RwSignal::new(None),
            live: expect_context(),
        };
        follow(request, Arc::new(cares), Arc::new(move |answer| query.accept(answer)));
        query
    }

    /// Renders once and lets the memo carry later answers in. A failure is shown above what was last read.
    pub(crate) fn view<V: IntoView + 'static>(self, render: impl Fn(Memo<Q>) -> V + Send + Sync + 'static) -> AnyView {
        self.settled(move |data| (view! { <LoadFailure failure=self.failure /> }, when(move || data.get(), render)))
    }

    /// Renders when the first read has ended, however it ended.
    pub(crate) fn settled<V: IntoView + 'static>(
        self,
        render: impl FnOnce(ReadSignal<Option<Q>>) -> V + Send + 'static,
    ) -> AnyView {
        let show = move |answer| {
            if self.data.read().is_none() {
                self.accept(answer);
            }
            render(self.data.read_only()).into_any()
        };
        suspend(self.first, Box::new(show))
    }

    fn accept(self, answer: Answer) {
        let failure = decode(answer).map(|data| self.data.set(Some(data))).err();
        // The frame says once that the page is offline, and all of it is read again on reconnecting.
        let explained = self.live.offline.get_untracked() && self.data.read_untracked().is_some();
        self.failure.set(failure.filter(|_| !explained));
    }
}

impl<Q> Clone for Query<Q> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Q> Copy for Query<Q> {}

// The rest is not generic, so that the WASM holds one copy of it.

fn read_once(request: Memo<Value>) -> Resource<Answer> {
    let executor = expect_context::<Executor>();
    Resource::new(|| (), move |()| executor.clone().run(request.get_untracked()))
}

fn follow(
    request: Memo<Value>,
    cares: Arc<dyn Fn(&Change) -> bool + Send + Sync>,
    accept: Arc<dyn Fn(Answer) + Send + Sync>,
) {
    if ON_SERVER {
        return;
    }
    let (executor, live) = (expect_context::<Executor>(), expect_context::<Live>());
    let (listener, mut changes) = mpsc::unbounded();
    live.listen(listener.clone());
    live.wanted.set(true);

    let first_request = request.get_untracked();
    Effect::new(move |previous: Option<()>| {
        if *request.read() != first_request || previous.is_some() {
            _ = listener.unbounded_send(Change::Anything);
        }
    });
    spawn_local_scoped_with_cancellation(async move {
        while let Some(change) = changes.next().await {
            if change == Change::Anything || cares(&change) {
                while changes.try_recv().is_ok() {}
                accept(executor.clone().run(request.get_untracked()).await);
                sleep(PAUSE).await;
            }
        }
    });
}

fn suspend(first: Resource<Answer>, show: Box<dyn FnOnce(Answer) -> AnyView + Send>) -> AnyView {
    let content = Suspend::new(async move {
        let answer = first.await;
        untrack(|| show(answer))
    });
    view! { <Suspense>{content}</Suspense> }.into_any()
}
