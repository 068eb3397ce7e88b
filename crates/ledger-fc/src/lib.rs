#![doc = include_str!("../README.md")]

#[cfg(feature = "blockedlog")]
pub mod blockedlog;
#[cfg(feature = "fec")]
mod fec;
#[cfg(feature = "fiscal")]
pub mod fiscal;
#[cfg(feature = "numbering")]
pub mod numbering;
#[cfg(feature = "reconcile")]
pub mod reconcile;

#[cfg(feature = "fec")]
pub use fec::{FecConfig, FecGate, FecInput, Regime};

/// A finding whose help is in the reader's language.
#[cfg(any(feature = "fiscal", feature = "reconcile"))]
fn finding(rule: &gate_core::Rule, message: String, lang: gate_core::Lang) -> gate_core::Finding {
    gate_core::Finding::new(rule, message).help(rule.help.get(lang))
}
