//! Watches over a program for as long as it runs.

use std::io;

use tokio::io::AsyncReadExt;
use tokio::process::ChildStderr;
use tokio::sync::watch;
use tokio::time::timeout;

use super::shell::KILL_DEADLINE;
use super::{Ending, Limits};
use crate::process::{Group, exit_code};

const LAST_WORDS_BYTES: usize = 2000;
const KILLED: i32 = 137;

/// How a program ended.
#[derive(Clone, Debug)]
pub struct Exit {
    pub ending: Ending,
    /// The end of what it wrote to stderr.
    pub last_words: String,
}

/// Dropping it kills the program.
pub(super) struct Supervisor {
    wanted: Option<watch::Receiver<()>>,
    exit: watch::Receiver<Option<Exit>>,
}

impl Supervisor {
    pub(super) fn over(mut group: Group, stderr: ChildStderr, limits: Limits) -> Self {
        let ((interest, wanted), (report, exit)) = (watch::channel(()), watch::channel(None));
        tokio::spawn(async move {
            let (leader, listening) = (group.id(), tokio::spawn(last_words(stderr)));
            let exceeded = tokio::select! {
                _ = group.wait() => None,
                () = interest.closed() => None,
                ending = limits.exceeded(leader) => Some(ending),
            };
            group.stop();
            let code = group.wait().await.map_or(KILLED, exit_code);
            // The sandbox's first process holds this pipe, and takes all the others with it when it ends.
            let words = timeout(KILL_DEADLINE, listening).await.ok().and_then(|words| words.ok()?.ok());
            let ending = exceeded.unwrap_or(Ending::Exited(code));
            report.send_replace(Some(Exit { ending, last_words: words.unwrap_or_default() }));
        });
        Self { wanted: Some(wanted), exit }
    }

    pub(super) async fn stop(&mut self) -> Exit {
        drop(self.wanted.take());
        let exit = self.exit.wait_for(Option::is_some).await.ok().and_then(|exit| exit.clone());
        exit.unwrap_or(Exit { ending: Ending::Exited(KILLED), last_words: String::new() })
    }
}

async fn last_words(mut stderr: ChildStderr) -> io::Result<String> {
    let (mut kept, mut buffer) = (Vec::new(), vec![0; 16 << 10]);
    while let count @ 1.. = stderr.read(&mut buffer).await? {
        kept.extend(buffer[..count].iter().filter(|&&byte| byte != 0));
        kept.drain(..kept.len().saturating_sub(LAST_WORDS_BYTES));
    }
    Ok(String::from_utf8_lossy(&kept).trim().to_owned())
}
