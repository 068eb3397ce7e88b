#![no_main]

#[path = "../../crates/ledger-fc/tests/it/mutated/numbering.rs"]
mod family;

gate_fuzz::target!();
