//! The gates as an embedder calls them.
#![cfg(test)]

#[cfg(feature = "blockedlog")]
mod blockedlog;
#[cfg(feature = "coherence")]
mod coherence;
#[cfg(feature = "fec")]
mod fec;
#[cfg(feature = "fiscal")]
mod fiscal;
mod mutated;
#[cfg(feature = "numbering")]
mod numbering;
#[cfg(feature = "reconcile")]
mod reconcile;
#[cfg(feature = "vat")]
mod vat;
