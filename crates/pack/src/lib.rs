#![doc = include_str!("../README.md")]

mod archive;
mod books;
mod entry;
mod files;
mod folder;
mod gaps;
mod invoices;
mod journal_lines;
mod month;
mod page;
mod project;
mod recorded;
mod request;
mod secrets;
mod sections;
mod select;
mod verify;
mod words;
mod write;

pub use archive::archive;
pub use entry::Entry;
pub use gaps::Gap;
pub use gate_secrets::Secrets;
pub use month::Month;
pub use project::LeftOut;
pub use recorded::record;
pub use request::{AtomHistory, Request, Topic};
pub use sections::custom::{Records, Section};
pub use verify::{Problem, ProblemKind, Verification, verify};
pub use write::{Description, Firm, Written, write};

/// The version of the pack's layout, as `pack.json` states it.
pub const FORMAT: u32 = 1;
