#![doc = include_str!("../README.md")]

#[cfg(feature = "blockedlog")]
pub mod blockedlog;
#[cfg(feature = "coherence")]
pub mod coherence;
#[cfg(feature = "fec")]
mod fec;
#[cfg(feature = "fiscal")]
pub mod fiscal;
#[cfg(feature = "numbering")]
pub mod numbering;
#[cfg(feature = "reconcile")]
pub mod reconcile;
#[cfg(any(feature = "fec", feature = "reconcile"))]
mod setting;
#[cfg(any(
    feature = "blockedlog",
    feature = "coherence",
    feature = "numbering",
    feature = "reconcile",
    feature = "vat"
))]
mod snapshot;
#[cfg(feature = "vat")]
pub mod vat;

#[cfg(feature = "fec")]
pub use fec::{FecConfig, FecGate, FecInput, Regime};
