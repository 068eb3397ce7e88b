//! Independent verification: another session tries to refute a claim, and its verdict is bound to digests.
//!
//! A host makes a [`Brief`], has a [`Roster`] choose the runtime, gives it the brief's prompt and files, reads its
//! answer as a [`Reply`], and commits [`record`].

mod admission;
mod brief;
mod canon;
mod event;
mod exhibit;
pub(crate) mod gate;
mod prompt;
mod register;
mod reply;
mod roster;
mod subject;

pub use admission::{Admission, Trial, admit};
pub use brief::{Brief, record};
pub use canon::Case;
pub use event::{Attestation, STREAM, Seen};
pub(crate) use register::Register;
pub use register::{Verification, admissions, verifications};
pub use reply::{Reply, Ruling};
pub use roster::{Roster, Runtime};
pub(crate) use subject::Subject;
