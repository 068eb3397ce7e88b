#![no_main]

#[path = "../../crates/contradiction/tests/it/mutated.rs"]
mod family;

gate_fuzz::target!();
