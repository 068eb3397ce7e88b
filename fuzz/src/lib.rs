//! Makes a fuzz target of a property test.

pub mod checked;
pub mod mutator;

use std::{fs, path::Path};

/// Fuzzes `family::read`, starting from `family::seeds`.
#[macro_export]
macro_rules! target {
    () => {
        use $crate::*;

        libfuzzer_sys::fuzz_target!(init: sow(env!("CARGO_BIN_NAME"), &family::seeds()), |bytes: &[u8]| {
            family::read(bytes);
        });
    };
}

/// Writes the seeds where `cargo fuzz run` keeps the target's corpus, before libFuzzer reads it.
pub fn sow(target: &str, seeds: &[Vec<u8>]) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus").join(target);
    fs::create_dir_all(&corpus).unwrap();
    for (number, seed) in seeds.iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
    }
}
