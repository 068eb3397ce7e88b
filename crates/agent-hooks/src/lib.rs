#![doc = include_str!("../README.md")]

mod agent;
mod deadlines;
mod environment;
mod error;
mod hook;
mod import;
mod install;
mod mcp;
mod readiness;
mod tiers;
mod warden;

pub use agent::Agent;
pub use deadlines::Deadlines;
pub use environment::Environment;
pub use error::HookError;
pub use hook::{Hook, Reply, shared_tool_name};
pub use import::{Import, Skipped, import_claude_code};
pub use install::Installation;
pub use mcp::{HttpServer, Proxy};
pub use readiness::{Obstacle, Readiness};
pub use tiers::Tiers;
pub use warden::{LocalWarden, Question, Stop, Warden};
