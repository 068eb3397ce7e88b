//! An atom's folder: runs its command on each case, keeps its scores, and grows its sets.
//!
//! The gates are left to the caller, who checks the inputs of a [`Run`] through an engine, so that they are recorded.

mod add;
mod atom;
mod basis;
mod batch;
mod files;
mod fix;
mod items;
mod layout;
mod markdown;
mod named;
mod program;
mod run;
mod scores;
mod starter;

pub use add::{Added, Answer, NewCase};
pub use atom::Atom;
pub use items::{Rejection, record_item, record_run};
pub use run::{Failure, Run};
pub use scores::{Scores, Standing};
