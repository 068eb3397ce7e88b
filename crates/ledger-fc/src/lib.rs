#![doc = include_str!("../README.md")]

#[cfg(feature = "fec")]
mod fec;

#[cfg(feature = "fec")]
pub use fec::{FecConfig, FecGate, FecInput, Regime};
