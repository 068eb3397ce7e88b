#![doc = include_str!("../README.md")]

mod agent;
mod error;
mod hook;
mod install;
mod mcp;
mod tiers;
mod warden;

pub use agent::Agent;
pub use error::HookError;
pub use hook::{Hook, Reply, shared_tool_name};
pub use install::Installation;
pub use mcp::Proxy;
pub use tiers::Tiers;
pub use warden::{LocalWarden, Question, Ruling, Stop, Warden};
