//! Makes a fuzz target of a property test.

use std::{fs, panic, path::Path};

/// Fuzzes `family::read`, starting from `family::seeds`. A family of several readers names the
/// seeds and the function of each.
#[macro_export]
macro_rules! target {
    () => {
        $crate::target!(family::seeds(), family::read);
    };
    ($seeds:expr, $read:expr) => {
        libfuzzer_sys::fuzz_target!(
            init: $crate::start(env!("CARGO_BIN_NAME"), &$seeds),
            |bytes: &[u8]| {
                $read(bytes);
            }
        );
    };
}

/// Outside crates whose panics the product catches, and answers with a message.
const CAUGHT: [&str; 1] = ["brush-parser-"];

/// Runs before libFuzzer reads the target's corpus.
pub fn start(target: &str, seeds: &[Vec<u8>]) {
    write_seeds(target, seeds);
    // libFuzzer's hook aborts. One that is let by still aborts, unless it is caught.
    let abort = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let file = panic.location().map_or("", |place| place.file());
        if !CAUGHT.iter().any(|name| file.contains(name)) {
            abort(panic);
        }
    }));
}

/// Writes the seeds where `cargo fuzz run` keeps the corpus.
fn write_seeds(target: &str, seeds: &[Vec<u8>]) {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("corpus")
        .join(target);
    fs::create_dir_all(&corpus).unwrap();
    for (number, seed) in seeds.iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
    }
}
