//! The thread that starts every sandbox.
//!
//! `--die-with-parent` kills a sandbox when the thread that started it ends, and tokio's threads may end at any time.
//! This one lasts as long as the process.

use std::io;
use std::sync::{LazyLock, mpsc};

use rustix::process::Signal;
use tokio::process::Command;
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use crate::process::Group;

type Request = (Command, Handle, oneshot::Sender<io::Result<Group>>);

static REQUESTS: LazyLock<mpsc::Sender<Request>> = LazyLock::new(|| {
    let (requests, queue) = mpsc::channel::<Request>();
    std::thread::spawn(move || {
        for (mut command, runtime, reply) in queue {
            let _entered = runtime.enter();
            // If the caller has gone, the group is dropped and so killed.
            let _ = reply.send(Group::spawn(&mut command, Signal::KILL));
        }
    });
    requests
});

pub(super) async fn spawn(command: Command) -> io::Result<Group> {
    let (reply, answer) = oneshot::channel();
    REQUESTS.send((command, Handle::current(), reply)).map_err(|_| io::Error::other("its launcher has stopped"))?;
    answer.await.map_err(io::Error::other)?
}
