//! A text as words, numbers and signs, in any script.

use std::ops::Range;

use gate_values::fold;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Space,
    /// A backtick, or a character of no width.
    Invisible,
    Letter,
    Digit,
    /// An accent or a vowel sign, which belongs to the character before it.
    Mark,
    /// A sign, or a letter of a script that has no spaces.
    Single,
}

#[inline]
fn class(character: char) -> Class {
    match character {
        'a'..='z' | 'A'..='Z' => Class::Letter,
        ' ' | '\t'..='\r' | '\u{200b}' => Class::Space,
        '0'..='9' => Class::Digit,
        '`' | '\u{ad}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{fe0f}' | '\u{feff}' => {
            Class::Invisible
        }
        ..='\x7f' => Class::Single,
        _ if character.is_whitespace() => Class::Space,
        _ if fold::is_accent(character) => Class::Mark,
        _ if is_unspaced(character) => Class::Single,
        _ if character.is_alphabetic() => Class::Letter,
        _ if character.is_numeric() => Class::Digit,
        _ => Class::Single,
    }
}

/// Thai, Lao, Tibetan, Burmese, Khmer, kana and Han.
fn is_unspaced(character: char) -> bool {
    matches!(
        character,
        '\u{e00}'..='\u{109f}'
            | '\u{1780}'..='\u{17ff}'
            | '\u{3005}'..='\u{30ff}'
            | '\u{3400}'..='\u{9fff}'
            | '\u{f900}'..='\u{faff}'
            | '\u{20000}'..='\u{3ffff}'
    )
}

/// Whether it is a letter or a digit that makes one word with those beside it.
pub(crate) fn is_in_word(character: char) -> bool {
    matches!(class(character), Class::Letter | Class::Digit)
}

/// `<=1.5MB, ok` gives the places of `<`, `=`, `1.5`, `MB`, `,` and `ok`.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut characters = text.char_indices().peekable();
    std::iter::from_fn(move || {
        let is_seen =
            |(_, c): &(usize, char)| !matches!(class(*c), Class::Space | Class::Invisible);
        let (start, first) = characters.find(is_seen)?;
        let kind = class(first);

        let mut end = start + first.len_utf8();
        while let Some(&(at, next)) = characters.peek() {
            match class(next) {
                Class::Invisible => {}
                Class::Mark => end = at + next.len_utf8(),
                same if same == kind && kind != Class::Single => end = at + next.len_utf8(),
                _ if kind == Class::Digit && is_in_number(text, at) => {}
                _ => break,
            }
            characters.next();
        }
        Some(start..end)
    })
}

/// The point of `1.5` and the comma of `1,500`.
fn is_in_number(text: &str, at: usize) -> bool {
    matches!(
        text.as_bytes().get(at..at + 2),
        Some([b'.' | b',', b'0'..=b'9'])
    )
}

/// Writes a token without its letter case or its typography. Accents count, and so does `²`.
pub(crate) fn write_folded(token: &str, out: &mut String) {
    if token.bytes().all(|byte| byte.is_ascii() && byte != b'`') {
        let start = out.len();
        out.push_str(token);
        if let Some(written) = out.get_mut(start..) {
            written.make_ascii_lowercase();
        }
        return;
    }

    for character in fold::composed(token).chars() {
        match character {
            '‘' | '’' | '‚' | 'ʼ' | '‹' | '›' => out.push('\''),
            '“' | '”' | '„' | '«' | '»' | '「' | '」' => out.push('"'),
            '‐' | '‑' | '–' | '—' | '−' => out.push('-'),
            '…' => out.push_str(". . ."),
            'ß' | 'ẞ' => out.push_str("ss"),
            'ς' => out.push('σ'),
            'İ' => out.push('i'),
            '！'..='～' => out.extend(narrow(character)),
            _ if class(character) == Class::Invisible => {}
            _ => out.extend(character.to_lowercase()),
        }
    }
}

/// `Ａ` gives `a`.
fn narrow(wide: char) -> Option<char> {
    let ascii = char::from_u32(u32::from(wide) - u32::from('！') + u32::from('!'))?;
    Some(ascii.to_ascii_lowercase())
}
