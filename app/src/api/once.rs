//! Operations that need only one answer, such as reading what never changes.

use cynic::Operation;
use futures::{StreamExt, channel::mpsc};
use leptos::{prelude::*, task::spawn_local_scoped_with_cancellation};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{
    decode::decode,
    executor::{Answer, Executor, Failure, request},
};
use crate::live::{Change, Live};

/// For use in an effect, whose next run abandons it. After a failure it is tried again whenever the whole page is read
/// again, so it must be safe to repeat.
pub(crate) fn once<Q: DeserializeOwned, V: Serialize>(
    operation: Operation<Q, V>,
    failure: RwSignal<Option<Failure>>,
    done: impl Fn(Q) + 'static,
) {
    insist(request(operation), failure, Box::new(move |answer| decode(answer).map(&done)));
}

fn insist(request: Value, failure: RwSignal<Option<Failure>>, finish: Box<dyn Fn(Answer) -> Result<(), Failure>>) {
    let (executor, live) = (expect_context::<Executor>(), expect_context::<Live>());
    spawn_local_scoped_with_cancellation(async move {
        while let Err(cause) = finish(executor.clone().run(request.clone()).await) {
            failure.set(Some(cause));
            let (listener, mut changes) = mpsc::unbounded();
            live.listen(listener);
            while changes.next().await.is_some_and(|change| change != Change::Anything) {}
        }
        failure.set(None);
    });
}
