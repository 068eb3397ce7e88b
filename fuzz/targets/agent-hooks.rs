#![no_main]

#[path = "../../crates/agent-hooks/tests/it/mutated.rs"]
mod family;

gate_fuzz::target!();
