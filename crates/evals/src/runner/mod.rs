//! An atom's folder: runs its command on each case, keeps its scores, and grows its sets.
//!
//! | To | Call |
//! |---|---|
//! | Read an `atom.toml` | [`Atom::find`] |
//! | Run its sets, and record the result | [`Atom::evaluate`] |
//! | Learn whether its committed scores still hold | [`Atom::standing`] |
//! | Add a corrected case | [`Correction::into_case`], [`Atom::add`], [`Added::record`] |
//!
//! This crate has no engine, so the caller lends its own to run the gates and to commit.

mod add;
mod answer;
mod atom;
mod atom_file;
mod basis;
mod batch;
mod correction;
mod destinations;
mod evaluate;
mod files;
mod fix;
mod layout;
mod markdown;
mod named_files;
mod rejection;
mod run;
mod sandbox;
mod scores;
mod source_files;
mod starter;

pub use add::Added;
pub use answer::Answer;
pub use atom::Atom;
pub use correction::{Correction, NewCase};
pub use destinations::Destinations;
pub use evaluate::{CheckRequest, Evaluation};
pub use rejection::Rejection;
pub use run::Failure;
pub use scores::{Scores, Standing};
