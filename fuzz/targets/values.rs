#![no_main]

#[path = "../../crates/values/tests/it/mutated.rs"]
mod family;

gate_fuzz::target!();
