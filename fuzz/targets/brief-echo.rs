#![no_main]

#[path = "../../crates/brief-echo/tests/it/mutated.rs"]
mod family;

gate_fuzz::target!();
