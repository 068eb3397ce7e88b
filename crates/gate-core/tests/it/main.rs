//! The contract, as a gate's author meets it.

#![cfg(test)]

mod context;
mod erased;
mod findings;
