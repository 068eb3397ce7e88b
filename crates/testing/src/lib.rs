//! What the tests and the fuzz targets share. Only ever a dev-dependency, and never published.
#![allow(
    clippy::indexing_slicing,
    clippy::unwrap_used,
    reason = "a panic is how a test fails"
)]

#[cfg(feature = "gates")]
mod checked;
#[cfg(feature = "mutator")]
mod mutator;
pub mod outside;

use std::fmt::Display;

#[cfg(feature = "gates")]
pub use checked::{block_on, checked};
#[cfg(feature = "mutator")]
pub use mutator::mutate;

/// The value, or nothing once the error is seen to name a cause.
#[allow(unexpected_cfgs, reason = "cargo-fuzz sets `fuzzing`")]
pub fn accepted<T>(result: Result<T, impl Display>) -> Option<T> {
    let cause = match result {
        Ok(value) => return Some(value),
        Err(error) => error.to_string(),
    };
    assert!(cause.contains(char::is_alphabetic), "{cause}");
    // A fuzz target sees each panic by itself, and libFuzzer would learn to write these words into
    // its input.
    if !cfg!(fuzzing) {
        assert!(!cause.contains("the gate panicked"), "{cause}");
    }
    None
}
