#![doc = include_str!("../README.md")]

mod agent;
mod environment;
mod error;
mod hook;
mod install;
mod mcp;
mod readiness;
mod tiers;
mod warden;

pub use agent::Agent;
pub use environment::Environment;
pub use error::HookError;
pub use hook::{Hook, Reply, shared_tool_name};
pub use install::Installation;
pub use mcp::{HttpServer, Proxy};
pub use readiness::{Obstacle, Readiness};
pub use tiers::Tiers;
pub use warden::{LocalWarden, Question, Ruling, Stop, Warden};
