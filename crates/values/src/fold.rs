//! Text without the differences that a reader would not count: accents, letter case, spacing.
//!
//! ```
//! use gate_values::fold;
//!
//! assert_eq!(fold::text("Échéance ﬁxe"), "echeance fixe");
//! assert_eq!(fold::text("किताब ไม่ 박 が Й Ё"), "किताब ไม่ 박 が й е");
//! assert_eq!(fold::accents("Échéance"), "Echeance");
//! assert_eq!(fold::letter('É'), 'e');
//! assert_eq!(['박', 'が', 'Й', 'ς'].map(fold::letter), ['박', 'が', 'й', 'σ']);
//! assert_eq!(fold::case_and_spacing(" L’Été   2025"), "l'été 2025");
//! ```

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Lower case, with no accents. Ligatures and other compatibility forms are spelt out: `ﬁ` gives
/// `fi`, and `²` gives `2`. `ß` and `œ` are letters of their own, and stay. So do the marks that
/// spell a word, such as the vowel signs of Hindi and the tone marks of Thai.
pub fn text(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    unaccented(text).flat_map(char::to_lowercase).collect()
}

/// As [`text`], but letter case is kept.
pub fn accents(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    unaccented(text).collect()
}

fn unaccented(text: &str) -> impl Iterator<Item = char> {
    let mut base = ' ';
    let kept = text.nfkd().filter(move |&character| {
        if is_accent(character) {
            return !is_optional_mark(base, character);
        }
        base = character;
        true
    });
    kept.nfc()
}

/// Whether a word is the same without this mark on that letter.
fn is_optional_mark(base: char, mark: char) -> bool {
    match (base, mark) {
        // `й`, `ў` and `ї` are letters of their own.
        ('\u{400}'..='\u{52f}', '\u{306}') | ('і' | 'І', '\u{308}') => false,
        // The accents that scripts share, the points of Hebrew and Arabic, and variant selectors.
        _ => matches!(
            mark,
            '\u{300}'..='\u{36f}' | '\u{591}'..='\u{6ff}' | '\u{1ab0}'..='\u{1aff}'
                | '\u{1dc0}'..='\u{1dff}' | '\u{20d0}'..='\u{20ff}' | '\u{fe00}'..='\u{fe2f}'
                | '\u{e0100}'..='\u{e01ef}'
        ),
    }
}

/// Lower case, with no accent, one character for one, so that positions in a text are kept.
/// Compatibility forms such as `²` stay.
#[inline]
pub fn letter(letter: char) -> char {
    if letter.is_ascii() {
        letter.to_ascii_lowercase()
    } else {
        base_letter(letter)
    }
}

fn base_letter(letter: char) -> char {
    // In other scripts, what a letter decomposes into is another letter: `박` is not `ㅂ`, `が` is
    // not `か`, and `й` is not `и`.
    let is_latin_or_greek = matches!(letter, ..'\u{400}' | '\u{1e00}'..'\u{2000}');
    let base = match letter.nfd().next() {
        Some(base) if is_latin_or_greek || matches!(letter, 'ё' | 'Ё') => base,
        _ => letter,
    };

    // By way of the capital, `ς` and `σ` are one letter. `ß` has a capital of two, and stays.
    let mut capitals = base.to_uppercase();
    let capital = match (capitals.next(), capitals.next()) {
        (Some(only), None) => only,
        _ => base,
    };
    capital.to_lowercase().next().unwrap_or(base)
}

/// Whether a character is an accent, or another mark that combines with the letter before it.
#[inline]
pub fn is_accent(character: char) -> bool {
    !character.is_ascii() && is_combining_mark(character)
}

/// Each accent joined to its letter (NFC). macOS writes `é` in a file's name as two characters.
pub fn composed(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    text.nfc().collect()
}

/// Lower case, single spaces and straight apostrophes. Accents are kept, and [`composed`].
pub fn case_and_spacing(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    composed(&words.join(" ").to_lowercase().replace('’', "'"))
}
