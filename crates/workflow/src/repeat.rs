//! When a stage's work may be done a second time without asking anyone.

use gate_events::workflows::Repeat;

use crate::workflow::{Stage, Work};

impl Stage {
    pub(crate) fn repeat(&self) -> Repeat {
        // A model's answer changes nothing outside the run.
        if self.repeatable == Some(true) || !matches!(self.work, Work::Command(_)) {
            return Repeat::Freely;
        }
        if self.repeatable == Some(false) || self.is_behind_approval {
            return Repeat::Never;
        }
        // `retries` are for work that ended and was refused. They say nothing of work left half
        // done.
        Repeat::UnlessCutOff
    }

    /// Whether it is a command that acts on a person's approval.
    pub(crate) fn is_approved_write(&self) -> bool {
        self.is_behind_approval && matches!(self.work, Work::Command(_))
    }
}
