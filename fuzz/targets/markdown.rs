#![no_main]

#[path = "../../crates/documents/tests/it/mutated.rs"]
mod family;
#[path = "../../crates/documents/tests/it/packages.rs"]
mod packages;

gate_fuzz::target!(family::seeds_of("markdown"), |bytes| family::read_as(
    "markdown", bytes
));
