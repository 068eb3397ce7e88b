#![doc = include_str!("../README.md")]

mod cases;
mod compare;
mod disagreement;
mod display;
mod evidence;
mod golden;
mod injection;
#[cfg(feature = "runner")]
pub mod runner;

pub use compare::{Comparison, Dates, FieldKind};
pub use disagreement::{DisagreementGate, DisagreementInput};
pub use golden::{GoldenConfig, GoldenGate, GoldenInput, Regression};
pub use injection::{InjectionGate, InjectionInput};
