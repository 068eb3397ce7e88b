#![doc = include_str!("../README.md")]

mod acknowledge;
mod admission;
mod artifacts;
mod card;
mod check;
mod commit;
mod contain;
mod decide;
mod engine;
mod erase;
mod folders;
mod gates;
mod mode;
mod once;
mod project;
mod record;
mod registry;
mod replay;
mod run;
mod session;
mod session_locks;
mod verify;
mod wait;

pub use acknowledge::Acknowledgement;
pub use admission::Admission;
pub use artifacts::{MAX_ARTIFACT_BYTES, open_artifact};
pub use check::Check;
pub use engine::Engine;
pub use erase::{EraseTarget, ErasureReport};
pub use gates::exec::ExecGate;
#[cfg(feature = "schema")]
pub use gates::schema::SchemaGate;
pub use once::Once;
pub use project::Project;
pub use registry::Registry;
pub use replay::{Replay, ReplayStatus, Replayed};
pub use session::Session;
