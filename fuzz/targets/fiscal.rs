#![no_main]

#[path = "../../crates/ledger-fc/tests/it/mutated/fiscal.rs"]
mod family;

gate_fuzz::target!();
