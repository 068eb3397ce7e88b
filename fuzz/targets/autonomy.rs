#![no_main]

#[path = "../../crates/autonomy/tests/it/mutated.rs"]
mod family;

gate_fuzz::target!();
