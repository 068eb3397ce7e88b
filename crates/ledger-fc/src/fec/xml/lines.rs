use std::io::{self, BufRead, Read};

use crate::fec::stream::LONGEST_LINE;

/// Counts the lines that the parser consumes, and ends the input if one event takes too much of it.
pub(super) struct Lines<R> {
    inner: R,
    new_lines: usize,
    consumed: usize,
    follows_cr: bool,
}

impl<R> Lines<R> {
    pub(super) fn new(inner: R) -> Self {
        Self { inner, new_lines: 0, consumed: 0, follows_cr: false }
    }

    pub(super) fn is_over_budget(&self) -> bool {
        self.consumed > LONGEST_LINE
    }

    /// The line ends since the last call, which also renews the budget.
    pub(super) fn take_new_lines(&mut self) -> usize {
        self.consumed = 0;
        std::mem::take(&mut self.new_lines)
    }
}

impl<R: BufRead> Read for Lines<R> {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(room)?;
        self.consume(count);
        Ok(count)
    }
}

impl<R: BufRead> BufRead for Lines<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.is_over_budget() { Ok(&[]) } else { self.inner.fill_buf() }
    }

    fn consume(&mut self, count: usize) {
        for byte in self.inner.fill_buf().unwrap_or_default().iter().take(count) {
            self.new_lines += usize::from(*byte == b'\r' || *byte == b'\n' && !self.follows_cr);
            self.follows_cr = *byte == b'\r';
        }
        self.consumed += count;
        self.inner.consume(count);
    }
}
