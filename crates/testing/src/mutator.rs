//! Damages valid inputs, the same way on every run.

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::{RngSeed, TestRunner},
};

/// What an edit may insert: nothing, syntax, characters whose length changes with their case, and
/// the ends of ranges.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "", "", "",
    "\0", "\n", "\r", "\t", " ", "\"", "'", "`", "\\", "/", "|", ";", ",", ".", ":", "=", "-", "+",
    "#", "*", "@", "%", "$", "&", "<", ">", "(", ")", "[", "]", "{", "}",
    "é", "€", "İ", "ß", "😀", "\u{a0}", "\u{feff}", "\u{301}", "٣",
    "0", "1", "9", "00", "-1", "9999", "4294967296", "9223372036854775807", "18446744073709551615",
    "1e999", "NaN", "null", "[]", "{}",
];

/// Asserts that `read` accepts each seed, then gives it `cases` damaged ones. It holds the
/// assertions on those.
pub fn mutate(seeds: &[Vec<u8>], cases: u32, read: impl Fn(&[u8]) -> bool) {
    for seed in seeds {
        assert!(
            read(seed),
            "this seed is refused: {}",
            String::from_utf8_lossy(seed)
        );
    }

    let damaged = (select(seeds.to_vec()), vec(any_edit(), 1..4)).prop_map(|(mut bytes, edits)| {
        for edit in edits {
            edit.apply(&mut bytes);
        }
        Input(bytes)
    });
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(47),
        failure_persistence: None,
        ..Default::default()
    };
    let outcome = TestRunner::new(config).run(&damaged, |input| {
        read(&input.0);
        Ok(())
    });
    outcome.unwrap();
}

#[derive(Debug)]
struct Edit {
    /// From 0 to 7. The likelier kinds have several numbers.
    kind: u8,
    at: Index,
    removed: usize,
    copied_from: Index,
    piece: Vec<u8>,
}

fn any_edit() -> impl Strategy<Value = Edit> {
    let piece = prop_oneof![
        9 => select(PIECES).prop_map(Vec::from),
        1 => vec(any::<u8>(), 1..3),
    ];
    let fields = (0..8_u8, any::<Index>(), 0..4_usize, any::<Index>(), piece);
    fields.prop_map(|(kind, at, removed, copied_from, piece)| Edit {
        kind,
        at,
        removed,
        copied_from,
        piece,
    })
}

impl Edit {
    fn apply(self, bytes: &mut Vec<u8>) {
        let end = bytes.len();
        let at = self.at.index(end + 1);
        let skip_while = |from: usize, is_skipped: fn(&u8) -> bool| {
            from + bytes[from..]
                .iter()
                .take_while(|byte| is_skipped(byte))
                .count()
        };

        let (replaced, added) = match self.kind {
            // Cuts the input short.
            0 => (at..end, Vec::new()),
            // Cuts a line short.
            1 => (at..skip_while(at, |byte| *byte != b'\n'), Vec::new()),
            // Repeats another part.
            2 => {
                let from = self.copied_from.index(end + 1);
                (at..at, bytes[from..end.min(from + 40)].to_vec())
            }
            // Replaces the next number.
            3 | 4 => {
                let start = skip_while(at, |byte| !byte.is_ascii_digit());
                (start..skip_while(start, u8::is_ascii_digit), self.piece)
            }
            // Replaces a few bytes.
            _ => (at..end.min(at + self.removed), self.piece),
        };
        bytes.splice(replaced, added);
    }
}

/// Shown as a byte string, ready to paste into a test.
struct Input(Vec<u8>);

impl std::fmt::Debug for Input {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "b\"{}\"", self.0.escape_ascii())
    }
}
