use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::Notify;

/// How long any wait lasts. Only a failing test gets this far, so it allows for a very busy machine.
pub const DEADLINE: Duration = Duration::from_secs(60);

const FIRST_PAUSE: Duration = Duration::from_millis(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

/// Asks again and again until the probe gives `true` or `Some`. For things that send no signal.
pub async fn eventually<F: Future<Output: Finding>>(
    what: &str,
    probe: impl FnMut() -> F,
) -> <F::Output as Finding>::Found {
    within(what, poll(probe)).await
}

/// Awaits a future, and panics if it takes longer than [`DEADLINE`].
pub async fn within<T>(what: &str, future: impl Future<Output = T>) -> T {
    tokio::time::timeout(DEADLINE, future).await.unwrap_or_else(|_| panic!("waited {DEADLINE:?} for {what}"))
}

/// What a probe may answer.
pub trait Finding {
    type Found;

    fn found(self) -> Option<Self::Found>;
}

impl Finding for bool {
    type Found = ();

    fn found(self) -> Option<()> {
        self.then_some(())
    }
}

impl<T> Finding for Option<T> {
    type Found = T;

    fn found(self) -> Self {
        self
    }
}

pub(crate) async fn poll<F: Future<Output: Finding>>(mut probe: impl FnMut() -> F) -> <F::Output as Finding>::Found {
    let mut pause = FIRST_PAUSE;
    loop {
        if let Some(found) = probe().await.found() {
            return found;
        }
        tokio::time::sleep(pause).await;
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}

/// A fake's state, whose changes can be awaited.
#[derive(Default)]
pub(crate) struct Watched<T: ?Sized>(pub(crate) Arc<Shared<T>>);

#[derive(Default)]
pub(crate) struct Shared<T: ?Sized> {
    changed: Notify,
    value: Mutex<T>,
}

impl<T> Watched<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Arc::new(Shared { changed: Notify::new(), value: Mutex::new(value) }))
    }
}

impl<T: ?Sized> Watched<T> {
    pub(crate) fn read<R>(&self, look: impl FnOnce(&T) -> R) -> R {
        look(&self.lock())
    }

    pub(crate) fn change<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let result = change(&mut self.lock());
        self.0.changed.notify_waiters();
        result
    }

    /// Waits without a deadline.
    pub(crate) async fn until<F: Finding>(&self, mut probe: impl FnMut(&T) -> F) -> F::Found {
        loop {
            let changed = self.0.changed.notified();
            if let Some(found) = self.read(&mut probe).found() {
                return found;
            }
            changed.await;
        }
    }

    /// Waits until the deadline, then panics with what `seen` makes of the state.
    pub(crate) async fn expect<F: Finding>(
        &self,
        what: &str,
        probe: impl FnMut(&T) -> F,
        seen: impl FnOnce(&T) -> String,
    ) -> F::Found {
        let found = tokio::time::timeout(DEADLINE, self.until(probe)).await;
        found.unwrap_or_else(|_| panic!("waited {DEADLINE:?} for {what}\n{}", self.read(seen)))
    }

    /// A test that has already panicked should still be able to say what happened.
    fn lock(&self) -> MutexGuard<'_, T> {
        self.0.value.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: ?Sized> Clone for Watched<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
