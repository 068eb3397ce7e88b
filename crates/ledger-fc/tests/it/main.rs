//! The gates as an embedder calls them, with no engine.
#![cfg(test)]

#[cfg(feature = "fec")]
mod fec;
