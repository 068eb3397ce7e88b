#![no_main]

#[path = "../../crates/bank/tests/it/mutated.rs"]
mod family;

gate_fuzz::target!(family::seeds_of("bank-ofx"), family::read);
