//! A value that follows its name: `TOKEN=x`, `"password": "x"`, `--token x`, `the password is x`.

use std::ops::Range;

use super::{
    Word,
    cursor::{Cursor, Value},
};
use crate::{
    lists::{self, SWITCHES},
    names::{self, Name},
    value::{is_like_password, is_random},
};

const SCHEMES: [&str; 8] = [
    "bearer ",
    "basic ",
    "token ",
    "apikey ",
    "api-key ",
    "key ",
    "bot ",
    "negotiate ",
];
const VERBS: [&str; 7] = ["is ", "is: ", "was ", "est ", "est: ", "est : ", "to "];
/// Parameters of a URL that are secrets there, and nowhere else.
const PARAMETERS: [&str; 5] = [
    "key",
    "sig",
    "signature",
    "x-amz-signature",
    "x-goog-signature",
];

/// What stands between a name and its value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Link {
    /// `NAME=value`.
    Equals,
    /// `name: value`, `name = value`, `<name>value`.
    Label,
    /// `--name value`.
    Option,
    /// `name value`, `name is value`.
    Prose,
}

pub(super) fn values(word: Word<'_>) -> Vec<Range<usize>> {
    let Some(name) = name_of(word) else {
        return Vec::new();
    };
    let Some((link, cursor)) = link(word) else {
        return Vec::new();
    };
    if names::ends_with(word.text, "cookie") && link != Link::Prose {
        return cookies(cursor.skip_quote());
    }
    if names::ends_with(word.text, "authorization")
        && let Some(after_scheme) = cursor.skip_quote().skip(&SCHEMES)
    {
        return Vec::from_iter(
            after_scheme
                .skip_spaces()
                .value()
                .map(|value| value.place()),
        );
    }
    Vec::from_iter(
        cursor
            .value()
            .filter(|value| is_secret(word, name, link, value))
            .map(|value| value.place()),
    )
}

fn name_of(word: Word<'_>) -> Option<Name> {
    let follows = |start: &str| {
        let last = word
            .before
            .len()
            .checked_sub(start.len())
            .and_then(|at| word.before.get(at..));
        last.is_some_and(|last| last.eq_ignore_ascii_case(start))
    };
    let is = |text: &str| word.text.eq_ignore_ascii_case(text);
    if is("passe") && follows("mot de ") || is("by") && follows("identified ") {
        return Some(Name::Password);
    }
    if is("key") && ["api ", "access ", "secret "].into_iter().any(follows)
        || is("API") && follows("clé ")
    {
        return Some(Name::Secret);
    }
    if is("login") && (follows("cargo ") || follows("vault ")) {
        return Some(Name::Password);
    }
    if word.before.ends_with(['?', '&']) && lists::has(&PARAMETERS, word.text) {
        return Some(Name::Secret);
    }
    // It ends a sentence, or is a user or a folder, as in `https://x-access-token:...` and `cat keys/token x`.
    if word.text.ends_with('.') || follows("://") {
        return None;
    }
    Name::of(word.text)
}

fn link(word: Word<'_>) -> Option<(Link, Cursor<'_>)> {
    if word.before.ends_with("${") {
        return Some((Link::Equals, word.after.skip(&[":-", ":="])?));
    }
    if word.before.ends_with('<') {
        let content = word
            .after
            .skip(&[">"])
            .filter(|content| content.ahead().contains("</"))?;
        return Some((Link::Label, content));
    }
    if word.before.ends_with('$') || word.after.skip(&["==", "::"]).is_some() {
        return None;
    }
    if let Some(value) = word
        .after
        .skip(&["="])
        .filter(|value| !value.rest().starts_with('>'))
    {
        return Some((Link::Equals, value));
    }
    // As in `env["TOKEN"] = x`.
    let closed = word.after.skip_quote();
    let closed = closed.skip(&["]"]).unwrap_or(closed);
    if let Some(value) = closed.skip_spaces().skip(&["=>", ":=", ":", "="]) {
        return Some((Link::Label, value.skip_spaces()));
    }
    if let Some(option) = word.text.strip_prefix('-') {
        let first_word = option.trim_start_matches('-').split('-').next()?;
        // As in `["--token", "x"]`.
        let value = closed
            .skip(&[","])
            .map(Cursor::skip_spaces)
            .or(closed.after_space())?;
        return (!lists::has(&SWITCHES, first_word)).then_some((Link::Option, value));
    }
    let next = word
        .after
        .after_space()
        .filter(|_| !word.before.ends_with('/'))?;
    Some((Link::Prose, next.skip(&VERBS).unwrap_or(next)))
}

fn is_secret(word: Word<'_>, name: Name, link: Link, value: &Value<'_>) -> bool {
    let text = value.text;
    match (name, link) {
        _ if text.starts_with('-') && !is_random(text) => false,
        (Name::Key, Link::Prose) => false,
        // A bare `key` is mostly an id.
        (Name::Key, _) => word.text != "key" && text.len() >= 16 && is_random(text),
        (_, Link::Equals) => value.is_quoted || !is_argument_in_code(word, value),
        (Name::Short, Link::Prose) => word.text == "AUTH" && is_like_password(text),
        (Name::Short, Link::Option) => is_like_password(text),
        // `PASS: TestLogin2` is a test's result.
        (Name::Short, Link::Label) => {
            value.is_quoted || word.text != "PASS" && is_like_password(text)
        }
        (_, Link::Option) => true,
        (_, Link::Label) if value.is_quoted || is_like_password(text) => true,
        (_, Link::Label) => {
            let is_header_or_variable =
                word.text.contains('-') || !word.text.contains(char::is_lowercase);
            let ends_line = value
                .after
                .rest()
                .chars()
                .next()
                .is_none_or(|next| "\r\n".contains(next));
            let is_sure = name == Name::Password || is_header_or_variable || ends_line;
            is_sure && !is_argument_in_code(word, value)
        }
        (Name::Password, Link::Prose) => {
            is_like_password(text) || value.is_quoted && !text.contains(' ')
        }
        (Name::Secret, Link::Prose) if word.text == "Bearer" => {
            text.len() >= 12 || is_like_password(text)
        }
        // As in `config set api.token x`.
        (Name::Secret, Link::Prose) => {
            is_random(text) || word.text.contains(['_', '.']) && is_like_password(text)
        }
    }
}

/// `password=password,`, `token = self.token`, `secret = env["X"]`: a variable of a program, and not its value.
fn is_argument_in_code(word: Word<'_>, value: &Value<'_>) -> bool {
    let is_name = value
        .text
        .chars()
        .all(|c| c.is_ascii_alphabetic() || "_.[".contains(c));
    let is_spaced = !word.after.rest().starts_with('=');
    let is_member =
        is_spaced && (value.text.contains(['.', '[']) || Name::of(value.text).is_some());
    let is_in_list =
        value.after.rest().starts_with([',', ')']) && word.text.contains(char::is_lowercase);
    is_name && (is_member || is_in_list)
}

/// The values of `a=1; b=2`.
fn cookies(mut cursor: Cursor<'_>) -> Vec<Range<usize>> {
    const MOST_COOKIES: usize = 64;
    let mut places = Vec::new();
    while let Some(cookie) = cursor.value().filter(|_| places.len() < MOST_COOKIES) {
        match cookie.text.split_once('=') {
            Some((name, _)) => places.push(cookie.start + name.len() + 1..cookie.place().end),
            None if is_like_password(cookie.text) && places.is_empty() => {
                places.push(cookie.place())
            }
            None => break,
        }
        let Some(next) = cookie.after.skip(&[";"]) else {
            break;
        };
        cursor = next.skip_spaces();
    }
    places
}
