#![no_main]

#[path = "../../crates/write-path/tests/it/mutated.rs"]
mod family;

gate_fuzz::target!();
