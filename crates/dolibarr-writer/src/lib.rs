#![doc = include_str!("../README.md")]

mod error;
mod evidence;
mod journal;
mod outcome;
mod plan;
mod run;
mod sender;
mod writer;

pub use error::WriteError;
pub use outcome::{Outcome, Remark, State, WriteReport};
pub use writer::Writer;
