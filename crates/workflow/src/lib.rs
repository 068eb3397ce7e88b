#![doc = include_str!("../README.md")]

mod arm;
mod event;
mod history;
mod load;
mod preflight;
mod produce;
mod run;
mod runner;
mod schemas;
mod tally;
mod workflow;

pub use run::{Run, StageRun, Step};
pub use runner::Runner;
pub use tally::{Miss, Tally};
pub use workflow::{Workflow, WorkflowError};
