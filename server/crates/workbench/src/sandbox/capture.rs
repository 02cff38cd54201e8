//! The start and end of a command's output, in bounded memory.

use std::collections::VecDeque;

pub(super) struct Capture {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    limit: usize,
    total: usize,
}

impl Capture {
    pub(super) fn new(limit: usize) -> Self {
        Self { head: Vec::new(), tail: VecDeque::new(), limit, total: 0 }
    }

    pub(super) fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len();
        let (head, tail) = bytes.split_at(bytes.len().min(self.limit / 2 - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        self.tail.drain(..self.tail.len().saturating_sub(self.limit.div_ceil(2)));
    }

    pub(super) fn total(&self) -> usize {
        self.total
    }

    pub(super) fn is_cut(&self) -> bool {
        self.total > self.limit
    }

    pub(super) fn into_text(mut self) -> String {
        if self.is_cut() {
            self.head.extend(format!("\n[… {} bytes of output cut …]\n", self.total - self.limit).as_bytes());
        }
        self.head.extend(self.tail);
        // PostgreSQL cannot store NUL in text.
        String::from_utf8_lossy(&self.head).replace('\0', "\u{fffd}")
    }
}
