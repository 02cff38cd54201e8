//! What Muster logs, at every level. Each test's runtime has one thread, which keeps their logs apart.

use std::cell::RefCell;
use std::io::{self, Write};

thread_local!(static LOG: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });

struct ThisThread;

pub(crate) fn begin() {
    // Only the first test's call installs it.
    let _ = tracing_subscriber::fmt().with_max_level(tracing::Level::TRACE).with_writer(|| ThisThread).try_init();
    LOG.take();
}

pub(crate) fn count(text: &str) -> usize {
    LOG.with_borrow(|log| String::from_utf8_lossy(log).matches(text).count())
}

impl Write for ThisThread {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        LOG.with_borrow_mut(|log| log.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
