//! Each spelling with its right value, and seeded properties.

#![cfg(test)]

mod amount;
mod answer;
mod date;
mod json;
#[cfg(all(feature = "table", feature = "toml"))]
mod mutated;
#[cfg(feature = "table")]
mod table;
mod text;

fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(47);
    proptest::test_runner::Config {
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
