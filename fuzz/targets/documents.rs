#![no_main]

#[path = "../../crates/documents/tests/it/mutated.rs"]
mod family;

gate_fuzz::target!();
