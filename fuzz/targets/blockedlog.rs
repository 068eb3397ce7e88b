#![no_main]

#[path = "../../crates/ledger-fc/tests/it/mutated/blockedlog.rs"]
mod family;

gate_fuzz::target!();
