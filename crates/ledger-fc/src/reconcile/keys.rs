//! Ids and refs as banks mangle them: `FA2611-0003` may arrive as `fa26110003` or `FA2611 0003`.

use std::collections::HashSet;

use gate_values::fold;

/// A UUID has five pieces.
const MOST_PIECES: usize = 6;
/// In free text, anything shorter is as likely a day or a count.
const SHORTEST_IN_TEXT: usize = 4;

/// Letters and digits in capitals, without the zeros that pad a cheque's number.
pub(super) fn key(text: &str) -> String {
    let key = String::from_iter(
        text.chars()
            .filter(|c| c.is_alphanumeric())
            .flat_map(char::to_uppercase),
    );
    key.trim_start_matches('0').to_owned()
}

/// Those of each set of known keys that are a reference, or whole words of a reference or of the
/// text: `VIR FA2611 0003 ACME` holds the key `FA26110003`.
pub(super) fn found<const N: usize>(
    references: &[String],
    text: &str,
    known: [&HashSet<&str>; N],
) -> [Vec<String>; N] {
    let mut found = known.map(|_| Vec::new());
    let mut offer = |key: &str| {
        for (known, found) in known.iter().zip(&mut found) {
            if known.contains(key) {
                found.push(key.to_owned());
            }
        }
    };

    for reference in references {
        offer(&key(reference));
    }
    for text in references.iter().map(String::as_str).chain([text]) {
        let upper = text.to_uppercase();
        let pieces = Vec::from_iter(
            upper
                .split(|c: char| !c.is_alphanumeric())
                .filter(|piece| !piece.is_empty()),
        );
        for start in 0..pieces.len() {
            let mut joined = String::new();
            let mut has_digit = false;
            for piece in pieces.iter().skip(start).take(MOST_PIECES) {
                joined.push_str(piece);
                has_digit = has_digit || piece.contains(char::is_numeric);
                if has_digit && joined.len() >= SHORTEST_IN_TEXT {
                    offer(joined.trim_start_matches('0'));
                }
            }
        }
    }
    found.map(distinct)
}

pub(super) fn distinct(mut keys: Vec<String>) -> Vec<String> {
    keys.retain(|key| !key.is_empty());
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// Folded words, each between spaces, so that `contains` finds whole words only: `Prélèvement-SEPA`
/// gives `" prelevement sepa "`.
pub(super) fn words(text: &str) -> String {
    let folded = fold::text(text);
    let mut words = " ".to_owned();
    for word in folded
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
    {
        words.extend([word, " "]);
    }
    words
}
