#![no_main]

#[path = "../../crates/server/tests/it/mutated.rs"]
mod family;

gate_fuzz::target!();
