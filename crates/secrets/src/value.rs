//! What a value looks like, and how much of it may be hidden from a person who approves a command.

use crate::{
    MASK,
    lists::{self, FILE_ENDINGS, NOT_SECRETS},
};

/// With these, a shell starts another command or opens a file.
const OPERATORS: [char; 5] = [';', '&', '|', '<', '>'];

/// Whether it reads as a generated token, and not as a word, a program or a path.
pub fn is_random(value: &str) -> bool {
    let kind = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    let letters = Vec::from_iter(value.bytes().filter(u8::is_ascii_alphanumeric));
    let changes = letters
        .iter()
        .zip(letters.iter().skip(1))
        .filter(|(one, next)| kind(one) != kind(next))
        .count();
    value.len() >= 12 && is_like_password(value) && changes * 4 >= letters.len()
}

/// One word, of both letters and digits.
pub(crate) fn is_like_password(value: &str) -> bool {
    value.len() >= 6
        && value.contains(|c: char| c.is_ascii_digit())
        && value.contains(char::is_alphabetic)
        && !value.contains(char::is_whitespace)
}

/// `$TOKEN`, `{token}`, `<token>`, `null`, a small count, or a mask.
pub(crate) fn is_placeholder(value: &str) -> bool {
    let is_variable = |name: &str| {
        name.starts_with(['{', '('])
            || name
                .chars()
                .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
    };
    let is_enclosed = |[open, close]: [&str; 2]| value.starts_with(open) && value.ends_with(close);
    !value.contains(char::is_alphanumeric)
        || value.contains(MASK.trim_end_matches(']'))
        || value.strip_prefix('$').is_some_and(is_variable)
        || [["{", "}"], ["<", ">"], ["%", "%"]]
            .into_iter()
            .any(is_enclosed)
        || value.len() < 4 && value.bytes().all(|byte| byte.is_ascii_digit())
        || lists::has(&NOT_SECRETS, value)
}

/// `.env`, `/etc/key`, `keys/prod`, `key.pem`, `@file` or a URL. Base64 has slashes too, but no dots.
pub(crate) fn is_path(value: &str) -> bool {
    let is_base64 = value.len() >= 20 && !value.contains('.') && is_random(value);
    let has_file_ending = value
        .rsplit_once('.')
        .is_some_and(|(_, ending)| lists::has(&FILE_ENDINGS, ending));
    value.starts_with(['.', '~'])
        || value.starts_with('@') && !is_like_password(value)
        || value.contains("://")
        || value.contains(['/', '\\']) && !is_base64
        || has_file_ending
}

/// Which quotes are around a value in a command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quotes {
    None,
    Single,
    Double,
}

/// The start of a value that can be neither code nor a path, even if another shell reads it again.
///
/// That is all of `Tr0ub4dor&3`, the `a1` of `a1;reboot`, and nothing of `$(cat key)`.
pub(crate) fn inert_start(value: &str, quotes: Quotes) -> Option<&str> {
    let is_code = |&(at, c): &(usize, char)| {
        let after = value.get(at + c.len_utf8()..).unwrap_or_default();
        match c {
            '`' => true,
            '$' => quotes != Quotes::Single || after.starts_with(['(', '{', '[']),
            _ => OPERATORS.contains(&c) && may_be_program(after),
        }
    };
    let end = value
        .char_indices()
        .find(is_code)
        .map_or(value.len(), |(at, _)| at);
    let start = value.get(..end)?;
    let is_glob = quotes == Quotes::None && start.contains(['*', '?', '[', '{']);
    let is_call = start.contains('(') && start.contains(['.', ' ', '\'', '"']);
    let is_sentence = start.contains(char::is_whitespace) && !start.split(' ').all(is_plain_word);
    let is_shown = start.is_empty()
        || start.starts_with('-')
        || is_glob
        || is_call
        || is_sentence
        || is_path(start);
    (!is_shown).then_some(start)
}

/// Of what follows an operator. The rest of a password has a capital, or starts with a digit.
fn may_be_program(rest: &str) -> bool {
    let word = rest.split(OPERATORS).next().unwrap_or_default();
    let is_of_password =
        word.is_empty() || word.contains(char::is_uppercase) || word.starts_with(char::is_numeric);
    !is_of_password || rest.contains(char::is_whitespace) || word.contains(['/', '.', '$', '('])
}

/// A word of a passphrase.
fn is_plain_word(word: &str) -> bool {
    word.starts_with(char::is_alphanumeric)
        && word
            .chars()
            .all(|c| c.is_alphanumeric() || "-_!,@#%+=".contains(c))
}
