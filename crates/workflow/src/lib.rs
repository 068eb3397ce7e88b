#![doc = include_str!("../README.md")]

mod arm;
mod event;
mod history;
mod load;
mod preflight;
mod produce;
mod run;
mod runner;
mod workflow;

pub use arm::{Miss, Tally};
pub use run::{Run, StageRun, Step};
pub use runner::Runner;
pub use workflow::{Workflow, WorkflowError};
