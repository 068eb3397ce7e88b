//! Damages valid inputs, the same way on every run.

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::{RngSeed, TestRunner},
};

/// Syntax, characters whose length changes with their case, and the ends of ranges.
const PIECES: &str = "~~~\0~\n~\r~\t~ ~\"~'~`~\\~/~|~;~,~.~:~=~-~+~#~*~@~%~$~&~<~>~(~)~[~]~{~}~é~€~İ~ß~😀~\u{a0}~\u{feff}~\
    \u{301}~٣~0~1~9~00~-1~9999~4294967296~9223372036854775807~18446744073709551615~1e999~NaN~null~[]~{}";

/// Asserts that `read` accepts each seed, then gives it `cases` damaged ones. It holds the assertions on those.
pub fn mutate(seeds: &[Vec<u8>], cases: u32, read: fn(&[u8]) -> bool) {
    for seed in seeds {
        assert!(
            read(seed),
            "this seed is refused: {}",
            String::from_utf8_lossy(seed)
        );
    }
    let piece = prop_oneof![
        9 => select(Vec::from_iter(PIECES.split('~'))).prop_map(Vec::from),
        1 => vec(any::<u8>(), 1..3),
    ];
    let edits = vec(
        (0..8_u8, any::<Index>(), 0..4_usize, any::<Index>(), piece),
        1..4,
    );
    let damaged = (select(seeds.to_vec()), edits).prop_map(|(mut bytes, edits)| {
        for (kind, at, removed, other, piece) in edits {
            let (at, other) = (at.index(bytes.len() + 1), other.index(bytes.len() + 1));
            let run = |from: usize, is: fn(&u8) -> bool| {
                from + bytes[from..].iter().take_while(|it| is(it)).count()
            };
            let (number, line) = (
                run(at, |it| !it.is_ascii_digit()),
                run(at, |it| *it != b'\n'),
            );
            let (place, added) = match kind {
                0 => (at..bytes.len(), Vec::new()),
                1 => (at..line, Vec::new()),
                2 => (at..at, bytes[other..bytes.len().min(other + 40)].to_vec()),
                3 | 4 => (number..run(number, u8::is_ascii_digit), piece),
                _ => (at..bytes.len().min(at + removed), piece),
            };
            bytes.splice(place, added);
        }
        bytes
    });
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(47),
        failure_persistence: None,
        ..Default::default()
    };
    let outcome = TestRunner::new(config).run(&damaged.prop_map(Input), |input| {
        read(&input.0);
        Ok(())
    });
    outcome.unwrap();
}

/// Shown as a byte string, ready to paste into a test.
struct Input(Vec<u8>);

impl std::fmt::Debug for Input {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "b\"{}\"", self.0.escape_ascii())
    }
}
