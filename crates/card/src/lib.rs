#![doc = include_str!("../README.md")]

mod anchors;
mod card;
mod checks;
mod describer;
mod rows;

pub use anchors::Anchors;
pub use card::{
    ApprovalCard, CardCheck, MarkedValue, Sourcing, ValueGroup, WordedDraft, WordedOperation,
};
pub use checks::{OwnCheck, OwnChecks, file_name};
pub use describer::{Describer, DraftInput};
