#![doc = include_str!("../README.md")]

mod approval;
mod call;
pub mod desk;
mod event;
mod gate;
mod grant;
mod history;
mod holders;
mod import;
mod judge;
mod ledger;
mod places;
mod redact;
mod request;
mod shell;
mod starter;
mod surroundings;
mod tier;

pub use approval::{ApprovalConfig, ApprovalGate, ApprovalInput};
pub use call::Call;
pub use event::{Decision, GrantsEvent};
pub use gate::{GrantsConfig, GrantsGate, GrantsInput};
pub use grant::{Effect, Grant, GrantScope, Terms};
pub use import::{Import, Skipped, import_claude_code};
pub use request::{Request, Suggestion};
pub use starter::{STARTER_NOTE, starter_set};
pub use surroundings::Surroundings;
pub use tier::Tier;
