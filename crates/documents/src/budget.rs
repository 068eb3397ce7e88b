//! A bound on work whose amount cannot be told beforehand.

use std::cell::Cell;

use crate::DocumentError;

/// How many steps are left. Work that cannot fail gives up once they are spent, and its caller then
/// calls [`check`](Self::check) before it uses the result.
#[derive(Debug)]
pub(crate) struct Budget {
    left: Cell<Option<usize>>,
    limit: &'static str,
}

impl Budget {
    /// `limit` says what is wrong with a file that needs more.
    pub(crate) fn new(steps: usize, limit: &'static str) -> Self {
        Self {
            left: Cell::new(Some(steps)),
            limit,
        }
    }

    /// Whether so many steps were left.
    pub(crate) fn spend(&self, steps: usize) -> bool {
        let left = self.left.get().and_then(|left| left.checked_sub(steps));
        self.left.set(left);
        left.is_some()
    }

    pub(crate) fn check(&self) -> Result<(), DocumentError> {
        match self.left.get() {
            Some(_) => Ok(()),
            None => Err(DocumentError::Limit(self.limit)),
        }
    }
}
