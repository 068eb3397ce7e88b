#![no_main]

#[path = "../../crates/provenance/tests/it/mutated.rs"]
mod family;

gate_fuzz::target!();
