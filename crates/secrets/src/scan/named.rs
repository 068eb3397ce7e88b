//! A value that follows its name: `TOKEN=x`, `"password": "x"`, `--token x`, `the password is x`.

use std::ops::Range;

use super::{
    Word,
    cursor::{Cursor, Value},
};
use crate::{
    lists::SWITCHES,
    names::{self, Name},
    value::{is_like_password, is_random},
};

/// What may stand between `Authorization:` and its secret.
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
/// What may stand between a name and its value in a sentence.
const VERBS: [&str; 7] = ["is ", "is: ", "was ", "est ", "est: ", "est : ", "to "];
/// What may stand between a name and its value in typed code.
const TYPES: [&str; 3] = ["str = ", "&str = ", "string = "];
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
enum Separator {
    /// `NAME=value`.
    Equals,
    /// `name: value`, `name = value`, `<name>value`.
    Label,
    /// `--name value`.
    Option,
    /// `name value`, `name is value`.
    Prose,
    /// `define("NAME", "value")`, `name: NAME, value: value`.
    Pair,
}

pub(super) fn values(word: Word<'_>) -> Vec<Range<usize>> {
    let Some(name) = name_of(word) else {
        return Vec::new();
    };
    let Some((separator, cursor)) = separator(word) else {
        return Vec::new();
    };
    if names::ends_with(word.text, "cookie") && separator != Separator::Prose {
        return cookies(cursor.skip_quote());
    }

    let secret = if names::ends_with(word.text, "authorization")
        && let Some(after_scheme) = after_scheme(cursor.skip_quote())
    {
        after_scheme.skip_spaces().value()
    } else {
        cursor
            .value()
            .filter(|value| is_secret(word, name, separator, value))
    };
    secret.iter().map(Value::place).collect()
}

/// Past `Bearer `, or past a service's own scheme, such as `SSWS `, if a token follows it.
fn after_scheme(cursor: Cursor<'_>) -> Option<Cursor<'_>> {
    if let Some(next) = cursor.skip(&SCHEMES) {
        return Some(next);
    }
    let (scheme, end) = cursor.take_while(|c| c.is_ascii_alphabetic() || c == '-');
    let next = end.after_space()?;
    (!scheme.is_empty() && is_random(next.value()?.text)).then_some(next)
}

/// As [`Name::of`], and also for the last word of a phrase such as `mot de passe` or `api key`.
fn name_of(word: Word<'_>) -> Option<Name> {
    const PHRASES: [(&str, &str, Name); 8] = [
        ("mot de ", "passe", Name::Password),
        ("identified ", "by", Name::Password),
        ("cargo ", "login", Name::Password),
        ("vault ", "login", Name::Password),
        ("api ", "key", Name::Secret),
        ("access ", "key", Name::Secret),
        ("secret ", "key", Name::Secret),
        ("clé ", "API", Name::Secret),
    ];
    for (start, last_word, name) in PHRASES {
        if word.is(last_word) && word.follows(start) {
            return Some(name);
        }
    }

    if word.before.ends_with(['?', '&']) && PARAMETERS.iter().any(|name| word.is(name)) {
        return Some(Name::Secret);
    }
    // It ends a sentence, or is a user, as in `https://x-access-token:...`.
    if word.text.ends_with('.') || word.follows("://") {
        return None;
    }
    Name::of(word.text)
}

/// What follows a name, and where its value begins.
fn separator(word: Word<'_>) -> Option<(Separator, Cursor<'_>)> {
    // `${TOKEN:-x}`
    if word.before.ends_with("${") {
        let value = word.after.skip(&[":-", ":="])?;
        return Some((Separator::Equals, value));
    }

    // `<token>x</token>`
    if word.before.ends_with('<') {
        let content = word.after.skip(&[">"])?;
        let is_closed = content.ahead().contains("</");
        return is_closed.then_some((Separator::Label, content));
    }

    // `$TOKEN`, `token == x` and `token::new` give no value.
    if word.before.ends_with('$') || word.after.skip(&["==", "::"]).is_some() {
        return None;
    }

    if let Some(value) = second_of_pair(word) {
        return Some((Separator::Pair, value));
    }

    // `TOKEN=x`
    if let Some(value) = word.after.skip(&["="])
        && !value.rest().starts_with('>')
    {
        return Some((Separator::Equals, value));
    }

    // `token: x` or `env["TOKEN"] = x`
    let closed = word.after.skip_quote().skip_optional(&["]"]);
    if let Some(value) = closed.skip_spaces().skip(&["=>", ":=", ":", "="]) {
        // `token: str = "x"`
        let value = value.skip_spaces().skip_optional(&TYPES);
        return Some((Separator::Label, value));
    }

    // `--token x` or `["--token", "x"]`, but not `--no-token x`
    if word.text.starts_with('-') {
        let first_word = word.text.trim_start_matches('-').split('-').next()?;
        if SWITCHES.contains_ignore_case(first_word) {
            return None;
        }
        let value = match closed.skip(&[","]) {
            Some(next) => next.skip_spaces(),
            None => closed.after_space()?,
        };
        return Some((Separator::Option, value));
    }

    // `the token is x`, but not `cat keys/token x`
    if word.before.ends_with('/') {
        return None;
    }
    let next = word.after.after_space()?;
    Some((Separator::Prose, next.skip_optional(&VERBS)))
}

/// Where the value begins, if it is the next argument of a call, or is in a field of its own.
fn second_of_pair(word: Word<'_>) -> Option<Cursor<'_>> {
    // `setPassword("x")`
    if word.text.contains(".set") || word.text.starts_with("set") {
        let argument = word.after.skip(&["("]);
        if argument.is_some() {
            return argument;
        }
    }

    // `define("TOKEN", "x")`
    let closed = word.after.skip_quote();
    if word.follows("(\"") || word.follows("('") {
        let argument = closed.skip(&[","]).map(Cursor::skip_spaces);
        return argument.filter(|argument| argument.skip_quote().at > argument.at);
    }

    // `"name": "TOKEN", "value": "x"` or `--name TOKEN --value x`
    let next = closed.skip_while(|c| c == ',' || c.is_whitespace());
    let field = next
        .skip_quote()
        .skip(&["--value", "value", "ParameterValue"])?;
    let value = field.skip_quote().skip(&[":", "=", " "])?;
    Some(value.skip_spaces())
}

/// The looser the separator, the more the value itself must look like a secret: `token=abc` is one,
/// and `token abc` is not.
fn is_secret(word: Word<'_>, name: Name, separator: Separator, value: &Value<'_>) -> bool {
    let text = value.text;
    let is_next_option = text.starts_with('-') && !is_random(text);
    if is_next_option {
        return false;
    }
    if name == Name::Key {
        return separator != Separator::Prose && names::is_secret_key(word.text, text);
    }

    match separator {
        Separator::Equals => value.is_quoted || !is_argument_in_code(word, value),
        Separator::Option => name != Name::Short || is_like_password(text),
        Separator::Label => value.is_quoted || is_secret_after_label(word, name, value),
        Separator::Pair => is_like_password(text),
        Separator::Prose => is_secret_in_prose(word, name, value),
    }
}

/// For a value with no quotes. `password: letmein` has one, and `token: expected a name` has none.
fn is_secret_after_label(word: Word<'_>, name: Name, value: &Value<'_>) -> bool {
    if name == Name::Short {
        // `PASS: TestLogin2` is a test's result.
        return word.text != "PASS" && is_like_password(value.text);
    }
    if is_like_password(value.text) {
        return true;
    }

    let is_header_or_variable = word.text.contains('-') || !word.text.contains(char::is_lowercase);
    let rest = value.after.rest();
    let ends_line = rest.is_empty() || rest.starts_with(['\r', '\n']);
    let is_sure = name == Name::Password || is_header_or_variable || ends_line;
    is_sure && !is_argument_in_code(word, value)
}

/// `the password is hunter2` has one, and `the password is wrong` has none.
fn is_secret_in_prose(word: Word<'_>, name: Name, value: &Value<'_>) -> bool {
    let text = value.text;
    match name {
        Name::Key => false,
        // Redis's command.
        Name::Short => word.text == "AUTH" && is_like_password(text),
        Name::Password => is_like_password(text) || value.is_quoted && !text.contains(' '),
        Name::Secret if word.text == "Bearer" => text.len() >= 12 || is_like_password(text),
        // As in `config set api.token x`.
        Name::Secret => is_random(text) || word.text.contains(['_', '.']) && is_like_password(text),
    }
}

/// `password=password,`, `token = self.token`, `secret = env["X"]`: a variable of a program, and
/// not its value.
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
    while places.len() < MOST_COOKIES
        && let Some(cookie) = cursor.value()
    {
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
