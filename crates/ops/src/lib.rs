#![doc = include_str!("../README.md")]

pub mod beat;
mod degraded;
pub mod digest;
mod display;
pub mod drill;
pub mod duties;
mod heartbeat;
pub mod loops;
mod money;
mod name;
pub mod notifications;
mod overdue;
mod period;
pub mod review;
mod seek;
mod state;
mod week;

pub use degraded::{DegradedModeGate, DegradedModeInput};
pub use heartbeat::{HeartbeatConfig, HeartbeatGate};
pub use money::Money;
pub use overdue::{OverdueConfig, OverdueGate};
pub use period::Period;
pub use state::State;
pub use week::Week;

/// The input of a gate that reads only the log.
#[derive(Debug, Clone, Copy, Default, serde::Deserialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct NoInput {}
