use std::io::{self, BufRead, Read};

use crate::fec::stream::LONGEST_LINE;

/// Counts the lines that the parser consumes, and ends the input if one event takes too much of it.
pub(super) struct Lines<R> {
    inner: R,
    new_lines: usize,
    consumed: usize,
    /// The two bytes before the next.
    last: [u8; 2],
}

impl<R> Lines<R> {
    pub(super) fn new(inner: R) -> Self {
        Self {
            inner,
            new_lines: 0,
            consumed: 0,
            last: [0; 2],
        }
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
        if self.is_over_budget() {
            Ok(&[])
        } else {
            self.inner.fill_buf()
        }
    }

    fn consume(&mut self, count: usize) {
        for byte in self.inner.fill_buf().unwrap_or_default().iter().take(count) {
            match (self.last, *byte) {
                // CR CR LF is one line end, as it is for excerpts.
                ([b'\r', b'\r'], b'\n') => self.new_lines = self.new_lines.saturating_sub(1),
                ([_, b'\r'], b'\n') => {}
                (_, b'\r' | b'\n') => self.new_lines += 1,
                _ => {}
            }
            self.last = [self.last[1], *byte];
        }
        self.consumed += count;
        self.inner.consume(count);
    }
}
