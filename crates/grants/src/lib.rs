#![doc = include_str!("../README.md")]

mod access;
mod approval;
mod assess;
mod authorization;
mod call;
pub mod calls;
mod condition;
pub mod desk;
mod effect;
mod event;
mod gate;
mod grant;
mod history;

mod authorizer;
mod invocation;
mod lapse;
mod ledger;
mod own_commands;
mod paths;
mod patterns;
mod programs;
mod redact;
mod reply;
mod request;
mod shell;
mod starter;
mod suggestion;
mod tier;
mod word_lists;

pub use approval::{ApprovalConfig, ApprovalGate, ApprovalInput};
pub use authorization::{Authorization, Basis};
pub use authorizer::is_protected_setting;
pub use call::{Call, canonical_tool};
pub use effect::{EffectGate, EffectInput};
pub use event::{Decision, GrantsEvent};
pub use gate::{GrantsConfig, GrantsGate, GrantsGateWithCommands, GrantsInput, Ungranted};
pub use grant::{Effect, Grant, GrantScope, Terms};
pub use own_commands::OwnCommands;
pub use paths::Surroundings;
pub use programs::{Form, Program};
pub use request::Request;
pub use starter::{revoke_starter_set, starter_set};
pub use suggestion::Suggestion;
pub use tier::Tier;
