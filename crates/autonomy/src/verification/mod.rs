//! Independent verification: another session tries to refute a claim, and its verdict is bound to
//! digests.
//!
//! A host defines its [`Verifiers`], makes a [`Brief`], calls [`Verifiers::verify`], and commits
//! [`Response::record`]. This crate starts no program and calls no model: the host passes a
//! function that does, and reads the answer with [`Reply::read`].

mod admission;
mod brief;
mod cases;
mod command;
mod definition;
mod event;
mod files;
pub(crate) mod gate;
mod prompt;
mod reply;
mod runtimes;
mod subject;
mod verdicts;
mod verifiers;

pub use admission::{Admission, AdmissionTest, Trial, admit};
pub use brief::{Brief, record};
pub use cases::Case;
pub use command::VerifierCommand;
pub use definition::{ChatModel, Definition, Definitions, Method};
pub(crate) use event::STREAM;
pub use event::{Attestation, FileDigest};
pub use reply::{Conclusion, Reply};
pub use runtimes::{Runtime, Runtimes};
pub(crate) use subject::Subject;
pub(crate) use verdicts::Verdicts;
pub use verdicts::{Verification, admissions, verifications};
pub use verifiers::{Response, Verifier, Verifiers};
