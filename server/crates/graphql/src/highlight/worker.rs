//! One thread does all highlighting. Compiled patterns take tens of megabytes for a language, and each further thread
//! would add caches of its own and keep freed memory in another arena of the allocator.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::{LazyLock, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use syntect::parsing::SyntaxSet;
use tokio::sync::oneshot;

/// How long past its deadline a last line may take.
const GRACE: Duration = Duration::from_millis(250);
/// Of idleness, before the grammars are dropped. Long enough to read one diff and go on to the next.
const KEPT_FOR: Duration = Duration::from_secs(300);

type Job = Box<dyn FnOnce() + Send>;

static QUEUE: LazyLock<mpsc::Sender<Job>> = LazyLock::new(|| {
    let (queue, jobs) = mpsc::channel();
    if let Err(error) = thread::Builder::new().name("highlight".into()).spawn(move || serve(&jobs)) {
        tracing::warn!(%error, "code will not be highlighted");
    }
    queue
});

thread_local! {
    static GRAMMARS: RefCell<Option<Rc<SyntaxSet>>> = const { RefCell::new(None) };
}

/// Runs highlighting off the async threads. `None` if it has not ended soon after the deadline.
pub async fn in_time<T: Send + 'static>(deadline: Instant, work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (answer, answered) = oneshot::channel();
    let job = move || {
        if !answer.is_closed() {
            _ = answer.send(work());
        }
    };
    QUEUE.send(Box::new(job)).ok()?;
    tokio::time::timeout_at((deadline + GRACE).into(), answered).await.ok()?.ok()
}

/// Loaded on first use. A language's patterns are compiled only when they are first tried.
pub(super) fn grammars() -> Rc<SyntaxSet> {
    GRAMMARS.with_borrow_mut(|loaded| loaded.get_or_insert_with(|| two_face::syntax::extra_newlines().into()).clone())
}

fn serve(jobs: &mpsc::Receiver<Job>) {
    for first in jobs {
        for job in [first].into_iter().chain(std::iter::from_fn(|| jobs.recv_timeout(KEPT_FOR).ok())) {
            // syntect panics on a pattern that it cannot compile, which should cost only that file its colours.
            _ = catch_unwind(AssertUnwindSafe(job));
        }
        GRAMMARS.take();
    }
}
