//! What a value looks like, and how much of it may be hidden from a person who approves a command.

use crate::{
    MASK,
    lists::{FILE_ENDINGS, NOT_SECRETS},
};

/// With these, a shell starts another command or opens a file.
const OPERATORS: [char; 5] = [';', '&', '|', '<', '>'];

/// Whether it reads as a generated token, and not as a word, a program or a path: it often changes
/// between digits, capitals and small letters.
///
/// ```
/// assert!(gate_secrets::is_random("x7Kp2mQ9vL4n"));
/// assert!(!gate_secrets::is_random("deployment2025"));
/// ```
pub fn is_random(value: &str) -> bool {
    if value.len() < 12 || !is_like_password(value) {
        return false;
    }
    let kinds: Vec<(bool, bool)> = value
        .bytes()
        .filter(u8::is_ascii_alphanumeric)
        .map(|byte| (byte.is_ascii_digit(), byte.is_ascii_uppercase()))
        .collect();
    let changes = kinds
        .array_windows()
        .filter(|[one, next]| one != next)
        .count();
    changes * 4 >= kinds.len()
}

/// One word, of both letters and digits: `hunter2`, and not `hunter` or `123456`.
pub(crate) fn is_like_password(value: &str) -> bool {
    value.len() >= 6
        && value.contains(|c: char| c.is_ascii_digit())
        && value.contains(char::is_alphabetic)
        && !value.contains(char::is_whitespace)
}

/// `$TOKEN`, `{token}`, `<token>`, `null`, a small count, or a mask.
pub(crate) fn is_placeholder(value: &str) -> bool {
    let is_enclosed = |open, close| value.starts_with(open) && value.ends_with(close);
    let is_template = is_enclosed('{', '}') || is_enclosed('<', '>') || is_enclosed('%', '%');
    let is_count = value.len() < 4 && value.bytes().all(|byte| byte.is_ascii_digit());
    // A bare value loses its closing bracket.
    let is_masked = value.contains(MASK.trim_end_matches(']'));

    !value.contains(char::is_alphanumeric)
        || is_masked
        || is_variable(value)
        || is_template
        || is_count
        || NOT_SECRETS.contains_ignore_case(value)
}

/// `$TOKEN`, `${token}` or `$(cat key)`, and not `$ecret1`.
fn is_variable(value: &str) -> bool {
    let Some(name) = value.strip_prefix('$') else {
        return false;
    };
    let is_in_name = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
    name.starts_with(['{', '(']) || name.chars().all(is_in_name)
}

/// `.env`, `/etc/key`, `keys/prod`, `key.pem`, `@file` or a URL. Base64 has slashes too, but no
/// dots.
pub(crate) fn is_path(value: &str) -> bool {
    let is_base64 = value.len() >= 20 && !value.contains('.') && is_random(value);
    let has_file_ending = value
        .rsplit_once('.')
        .is_some_and(|(_, ending)| FILE_ENDINGS.contains_ignore_case(ending));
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
    let start = before_code(value, quotes);

    // Each of these may be something that the person needs to see.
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

/// The value up to the first character at which a shell could start to run or expand something.
fn before_code(value: &str, quotes: Quotes) -> &str {
    for (at, character) in value.char_indices() {
        let (_, after) = value.split_at(at + character.len_utf8());
        let starts_code = match character {
            '`' => true,
            '$' => quotes != Quotes::Single || after.starts_with(['(', '{', '[']),
            _ => OPERATORS.contains(&character) && may_be_program(after),
        };
        if starts_code {
            return value.split_at(at).0;
        }
    }
    value
}

/// Whether what follows an operator may be a program: `reboot` may. The rest of a password, such as
/// `3` or `Xy`, has a capital or starts with a digit.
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
