//! The parser recurses, and reads nested text again for each form that it tries. What would cost
//! too much is not read.

const MOST_OPENERS: usize = 2000;
const DEEPEST_BRACKETS: usize = 12;
/// How many times the work on one piece of text may double.
const MOST_DOUBLINGS: usize = 16;
/// Each one doubles the work on those within it.
const MOST_CASES: usize = 12;

/// An upper bound on how deeply the line nests: `if a; then (b); fi` gives 2.
pub(super) fn openers(line: &str) -> usize {
    let symbols = line.matches(['(', '{', '`', '!', '[']).count();
    let keywords: usize = ["if", "while", "until", "for", "case", "coproc"]
        .iter()
        .map(|word| line.matches(word).count())
        .sum();
    symbols + keywords
}

pub(super) fn is_too_high(line: &str, openers: usize) -> bool {
    openers > MOST_OPENERS
        || bracket_depth(line) > DEEPEST_BRACKETS
        || doublings(line) > MOST_DOUBLINGS
        || (openers > MOST_CASES && cases(line) > MOST_CASES)
}

/// `(a {b}) (c)` gives 2.
fn bracket_depth(line: &str) -> usize {
    let mut depth: usize = 0;
    let mut deepest = 0;
    for byte in line.bytes() {
        match byte {
            b'(' | b'{' => {
                depth += 1;
                deepest = deepest.max(depth);
            }
            b')' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    deepest
}

/// An expansion, or a bracket within one, that is not closed yet.
struct Open {
    closer: u8,
    /// Its own, and those of all around it.
    doublings: usize,
    quote: Option<u8>,
}

/// How often the parser's work doubles at the deepest place: `$(a $(b))` gives 4. An opener counts
/// even within quotes, since in a here-document they protect nothing.
fn doublings(line: &str) -> usize {
    let mut open: Vec<Open> = Vec::new();
    let mut most = 0;
    let mut before = b' ';
    let mut bytes = line.bytes();
    while let Some(byte) = bytes.next() {
        let follows_name = before.is_ascii_alphanumeric() || before == b'_';
        let opened = match (byte, open.last_mut()) {
            (b'\\', _) => {
                bytes.next();
                None
            }
            (b'(', _) if before == b'$' => Some((b')', 2)),
            (b'{', _) if before == b'$' => Some((b'}', 2)),
            (b'[', _) if before == b'$' => Some((b']', 2)),
            (b'(', Some(Open { quote: None, .. })) => Some((b')', 1)),
            // `${a[…]}` is read again for each of some twenty operators.
            (b'[', Some(Open { closer: b'}', .. })) if follows_name => Some((b']', 5)),
            (b'[', _) if follows_name => Some((b']', 1)),
            (b'\'' | b'"' | b'`', Some(Open { quote, .. }))
                if quote.is_none_or(|mark| mark == byte) =>
            {
                *quote = quote.xor(Some(byte));
                None
            }
            (_, Some(innermost)) if innermost.quote.is_none() && innermost.closer == byte => {
                open.pop();
                None
            }
            _ => None,
        };
        if let Some((closer, own)) = opened {
            let doublings = own + open.last().map_or(0, |outer| outer.doublings);
            open.push(Open {
                closer,
                doublings,
                quote: None,
            });
            most = most.max(doublings);
        }
        before = byte;
    }
    most
}

/// Counts the words `case` that an `in` follows: `case $a in b) ;; esac` gives 1. An `esac` takes
/// none back, since it may be a mere argument.
fn cases(line: &str) -> usize {
    let words = line
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| ["case", "in"].contains(word));
    words
        .clone()
        .zip(words.skip(1))
        .filter(|pair| *pair == ("case", "in"))
        .count()
}
