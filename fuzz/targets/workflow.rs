#![no_main]

#[path = "../../crates/workflow/tests/it/mutated.rs"]
mod family;

gate_fuzz::target!();
