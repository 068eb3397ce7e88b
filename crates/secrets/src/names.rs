//! What the name of a field, an option or a variable says of its value.

use gate_values::WordList;

use crate::lists::{LAST_WORDS, NAME_ENDINGS, PASSWORD_ENDINGS, QUALIFIERS};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Name {
    /// `password`, `MYSQL_PWD`.
    Password,
    /// `token`, `X-Api-Key`, `STRIPE_KEY`.
    Secret,
    /// `pass` or `auth`, which also have other meanings.
    Short,
    /// `key` or `subscriptionKey`. Most keys are no secret, so the value decides.
    Key,
}

impl Name {
    pub(crate) fn of(name: &str) -> Option<Self> {
        let name = name.trim();
        // `pin2` and `auth_test` are too far from a secret's name.
        let qualified = || Self::of_ending(unqualified(name)?).filter(|name| *name != Self::Short);
        Self::of_ending(name).or_else(qualified)
    }

    fn of_ending(name: &str) -> Option<Self> {
        let ends_with_one =
            |endings: &WordList| endings.iter().any(|ending| ends_with(name, ending));
        let word = last_word(name);
        let is_variable = name.contains('_') && !name.contains(char::is_lowercase);

        // In capitals, these are the shell's folders more often than a password.
        if ["PWD", "OLDPWD"].contains(&name) {
            Some(Self::Short)
        } else if ends_with_one(&PASSWORD_ENDINGS) {
            Some(Self::Password)
        } else if ends_with_one(&NAME_ENDINGS) || is_variable && word == "KEY" {
            Some(Self::Secret)
        } else if LAST_WORDS.contains_ignore_case(word) {
            Some(Self::Short)
        } else if word.eq_ignore_ascii_case("key") || ends_with(name, "secretid") {
            Some(Self::Key)
        } else {
            None
        }
    }
}

/// Whether a field, an option or a variable of this name holds a secret, whatever its value.
pub fn is_secret_name(name: &str) -> bool {
    Name::of(name).is_some_and(|name| name != Name::Key)
}

/// Under a name of the kind [`Name::Key`], only a long random value is a secret. A bare `key` is
/// mostly an id.
pub(crate) fn is_secret_key(name: &str, value: &str) -> bool {
    name != "key" && value.len() >= 16 && crate::is_random(value)
}

/// Letter case and separators do not count: `X-Api-Key` ends with `apikey`.
pub(crate) fn ends_with(name: &str, ending: &str) -> bool {
    let mut letters = name.bytes().rev().filter(u8::is_ascii_alphanumeric);
    ending.bytes().rev().all(|wanted| {
        letters
            .next()
            .is_some_and(|letter| letter.eq_ignore_ascii_case(&wanted))
    })
}

/// `API_KEY_PROD` and `API_KEY_2` give `API_KEY`. A file such as `token.test` has no qualifier.
fn unqualified(name: &str) -> Option<&str> {
    let word = last_word(name);
    let start = if QUALIFIERS.contains_ignore_case(word) {
        name.strip_suffix(word)?
    } else {
        name.trim_end_matches(|c: char| c.is_ascii_digit())
    };
    let is_qualified = start.len() < name.len() && !start.ends_with('.');
    is_qualified.then(|| start.trim_end_matches(['_', '-']))
}

/// `db_pass` gives `pass`, and `dbPass` gives `Pass`. A space parts no words here, since a boarding
/// pass is no secret.
fn last_word(name: &str) -> &str {
    let word = name.rsplit(['_', '-', '.', ':']).next().unwrap_or(name);
    let may_be_camel_case = !word.contains(' ') && word.ends_with(char::is_lowercase);
    match word.rfind(char::is_uppercase) {
        Some(capital) if may_be_camel_case => word.split_at(capital).1,
        _ => word,
    }
}
