#![no_main]

#[path = "../../crates/dolibarr/tests/it/mutated.rs"]
mod family;

gate_fuzz::target!();
