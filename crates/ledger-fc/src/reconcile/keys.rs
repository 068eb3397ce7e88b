//! Ids and refs as banks mangle them: `FA2611-0003` may arrive as `fa26110003` or `FA2611 0003`.

use std::collections::HashSet;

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

/// Those of each set of known keys that are a reference, or whole words of a reference or of the text.
pub(super) fn found<const N: usize>(
    references: &[String],
    text: &str,
    known: [&HashSet<&str>; N],
) -> [Vec<String>; N] {
    let mut found = known.map(|_| Vec::new());
    let mut offer = |key: &str| {
        for (known, found) in known.iter().zip(&mut found) {
            found.extend(known.contains(key).then(|| key.to_owned()));
        }
    };
    references
        .iter()
        .for_each(|reference| offer(&key(reference)));
    for text in references.iter().map(String::as_str).chain([text]) {
        let upper = text.to_uppercase();
        let pieces = Vec::from_iter(
            upper
                .split(|c: char| !c.is_alphanumeric())
                .filter(|piece| !piece.is_empty()),
        );
        for start in 0..pieces.len() {
            let (mut joined, mut has_digit) = (String::new(), false);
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

/// Lower-case words without French accents, each between spaces, so that `contains` finds whole words only.
pub(super) fn words(text: &str) -> String {
    let bare = |c| match c {
        'à' | 'â' | 'ä' => 'a',
        'é' | 'è' | 'ê' | 'ë' => 'e',
        'î' | 'ï' => 'i',
        'ô' | 'ö' => 'o',
        'ù' | 'û' | 'ü' => 'u',
        'ç' => 'c',
        other => other,
    };
    let lower = String::from_iter(text.chars().flat_map(char::to_lowercase).map(bare));
    let words = lower
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    words.fold(" ".to_owned(), |all, word| all + word + " ")
}
