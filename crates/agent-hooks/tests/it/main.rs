#![cfg(test)]
//! The dialects, the settings files and the proxy, against an engine in memory.

mod install;
mod mutated;
#[path = "../../../../fuzz/src/mutator.rs"]
mod mutator;
mod proxy;
mod tools;
