#![no_main]

#[path = "../../crates/ledger-fc/tests/it/mutated/fec.rs"]
mod family;

gate_fuzz::target!();
