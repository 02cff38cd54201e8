//! Rescuing git from a named pipe in the place of a file that it reads.

use std::fs;
use std::os::unix::fs::FileTypeExt;
use std::path::PathBuf;
use std::pin::pin;
use std::time::Duration;

use rustix::fs::{Mode, OFlags};

use super::Tree;
use crate::disk;

/// Looking for pipes means reading every folder, so it is done only when git is slow.
const PATIENCE: Duration = Duration::from_secs(2);
const READ_BY_GIT: [&str; 2] = [".gitignore", ".gitattributes"];

impl Tree {
    pub(super) async fn despite_pipes<T>(&self, work: impl Future<Output = T>) -> T {
        let (mut work, root) = (pin!(work), self.files().root().to_owned());
        let rescue = async {
            tokio::time::sleep(PATIENCE).await;
            disk::blocking(move || remove_pipes(root)).await;
        };
        tokio::select! {
            result = &mut work => result,
            () = rescue => work.await,
        }
    }
}

/// Git stores no pipes, so no work is lost.
fn remove_pipes(root: PathBuf) {
    let mut pending = vec![root];
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            match entry.file_type() {
                Ok(kind) if kind.is_dir() => pending.push(entry.path()),
                Ok(kind) if kind.is_fifo() && READ_BY_GIT.iter().any(|name| entry.file_name() == *name) => {
                    // A writer that comes and goes wakes a git that is already waiting.
                    let flags = OFlags::RDWR | OFlags::NONBLOCK | OFlags::NOFOLLOW | OFlags::CLOEXEC;
                    let _writer = rustix::fs::open(entry.path(), flags, Mode::empty());
                    let _ = fs::remove_file(entry.path());
                }
                _ => {}
            }
        }
    }
}
