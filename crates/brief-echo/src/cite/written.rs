//! An id with a number, as people write it.

/// The letter of `2a` is kept as a number above any real one.
pub(super) const LETTERED: u32 = 1_000_000;
const LONGEST_PREFIX: usize = 32;
const LONGEST_GAP: usize = 6;

/// `FR-001`, `AC #2`, `Requirements: 1.2`, `#2` or `2a`.
#[derive(Clone)]
pub(super) struct WrittenId<'a> {
    pub(super) text: &'a str,
    /// In lower case, and perhaps empty.
    pub(super) prefix: String,
    pub(super) numbers: Vec<u32>,
    /// Whether a space comes before the number.
    pub(super) is_spaced: bool,
    /// Whether a colon comes before the number, so that a list of ids follows.
    pub(super) has_colon: bool,
}

impl<'a> WrittenId<'a> {
    /// The id that a text begins with.
    pub(super) fn at(text: &'a str) -> Option<Self> {
        let is_in_prefix = |c: char| c.is_alphabetic() || c == '-' || c == '_';
        let is_in_gap = |c: char| matches!(c, ' ' | '\u{a0}' | ':' | '：' | '#' | '‑' | '`');
        let (prefix, rest) = split_leading(text, is_in_prefix, LONGEST_PREFIX);
        let (gap, rest) = split_leading(rest, is_in_gap, LONGEST_GAP);
        if prefix.starts_with(['-', '_']) || prefix.is_empty() && !matches!(gap, "" | "#") {
            return None;
        }

        let (numbers, rest) = numbers(rest)?;
        Some(Self {
            text: text.get(..text.len() - rest.len())?,
            prefix: prefix.trim_end_matches(['-', '_']).to_lowercase(),
            numbers,
            is_spaced: gap.contains([' ', '\u{a0}']),
            has_colon: gap.contains([':', '：']),
        })
    }

    /// Whether it is only a number.
    pub(super) fn is_bare(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }
}

/// `1.02a, 3` gives 1, 2 and the letter, and `, 3`. `230V` and `3rd` give nothing.
fn numbers(text: &str) -> Option<(Vec<u32>, &str)> {
    let is_digit = |c: char| c.is_ascii_digit();
    let mut numbers = Vec::new();
    let mut rest = text;
    loop {
        let (digits, after) = split_leading(rest, is_digit, 6);
        numbers.push(digits.parse().ok()?);
        rest = after;
        match after.strip_prefix('.') {
            Some(next) if next.starts_with(is_digit) => rest = next,
            _ => break,
        }
    }

    if let Some(letter) = rest.bytes().next().filter(u8::is_ascii_lowercase) {
        numbers.push(LETTERED + u32::from(letter));
        rest = rest.get(1..)?;
    }
    let goes_on = rest.starts_with(|c: char| c.is_ascii_alphanumeric());
    (!goes_on).then_some((numbers, rest))
}

/// The leading characters that pass the test, up to so many bytes, and the rest.
fn split_leading(text: &str, test: impl Fn(char) -> bool, most: usize) -> (&str, &str) {
    let (head, _) = text.split_at(text.floor_char_boundary(most));
    text.split_at(head.find(|c| !test(c)).unwrap_or(head.len()))
}
