#![doc = include_str!("../README.md")]

mod books;
mod entry;
mod files;
mod folder;
mod gaps;
mod invoices;
mod month;
mod page;
mod project;
mod records;
mod seal;
mod secrets;
mod sections;
mod select;
mod verify;
mod words;
mod write;

pub use gaps::Gap;
pub use gate_secrets::Secrets;
pub use month::Month;
pub use project::LeftOut;
pub use seal::{archive, record, recorded};
pub use verify::{Problem, ProblemKind, Verification, verify};
pub use write::{AtomHistory, Description, Request, Written, write};

/// The version of the pack's layout, as `pack.json` states it.
pub const FORMAT: u32 = 1;
