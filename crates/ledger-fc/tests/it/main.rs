//! The gates as an embedder calls them.
#![cfg(test)]

#[cfg(feature = "blockedlog")]
mod blockedlog;
#[path = "../../../../fuzz/src/checked.rs"]
mod checked;
#[cfg(feature = "fec")]
mod fec;
#[cfg(feature = "fiscal")]
mod fiscal;
mod mutated;
#[path = "../../../../fuzz/src/mutator.rs"]
mod mutator;
#[cfg(feature = "numbering")]
mod numbering;
#[cfg(feature = "reconcile")]
mod reconcile;
