#![no_main]

#[path = "../../crates/store/tests/it/mutated.rs"]
mod family;

gate_fuzz::target!();
