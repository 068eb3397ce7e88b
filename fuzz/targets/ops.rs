#![no_main]

#[path = "../../crates/ops/tests/it/mutated.rs"]
mod family;

gate_fuzz::target!();
