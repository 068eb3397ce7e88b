#![no_main]

#[path = "../../crates/pack/tests/it/mutated.rs"]
mod family;

gate_fuzz::target!();
