//! When a stage's work may be done a second time without asking anyone.

use gate_events::workflows::Repeat;

use crate::workflow::{Stage, Work};

/// Where a stage stands among the stages that ask a person.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Position {
    /// It prepares what will be approved.
    BeforeApproval,
    BehindApproval,
    /// The workflow asks nobody, so any stage may be the one that writes.
    Unsupervised,
}

impl Position {
    pub(crate) fn of(rank: usize, first_approval: Option<usize>) -> Self {
        match first_approval {
            Some(approval) if rank > approval => Self::BehindApproval,
            Some(_) => Self::BeforeApproval,
            None => Self::Unsupervised,
        }
    }
}

impl Stage {
    pub(crate) fn repeat(&self) -> Repeat {
        // A model's answer changes nothing outside the run.
        if self.repeatable == Some(true) || !matches!(self.work, Work::Command(_)) {
            return Repeat::Freely;
        }
        if self.repeatable == Some(false) {
            return Repeat::Never;
        }
        match self.position {
            Position::BehindApproval => Repeat::Never,
            Position::BeforeApproval => Repeat::Freely,
            Position::Unsupervised if self.retries > 0 => Repeat::Freely,
            Position::Unsupervised => Repeat::UnlessCutOff,
        }
    }

    /// Whether it is a command that acts on a person's approval.
    pub(crate) fn is_approved_write(&self) -> bool {
        self.position == Position::BehindApproval && matches!(self.work, Work::Command(_))
    }
}
