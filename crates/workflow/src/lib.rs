#![doc = include_str!("../README.md")]

mod arm;

mod history;
mod load;
mod locks;
mod output;
mod pins;
mod preflight;
mod produce;
mod prompt;
mod repeat;
mod run;
mod runner;
mod schemas;
mod scratch;
mod tally;
mod workflow;

pub use run::{Run, StageRun, Step};
pub use runner::Runner;
pub use tally::{Miss, Tally};
pub use workflow::{Workflow, WorkflowError};
