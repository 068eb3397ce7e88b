#![no_main]

#[path = "../../crates/bank/tests/it/mutated.rs"]
mod family;

gate_fuzz::target!(family::seeds_of("bank-json"), family::read);
