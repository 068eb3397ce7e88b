#![no_main]

#[path = "../../crates/grants/tests/it/mutated.rs"]
mod family;

gate_fuzz::target!();
