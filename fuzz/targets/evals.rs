#![no_main]

#[path = "../../crates/evals/tests/it/mutated.rs"]
mod family;

gate_fuzz::target!();
