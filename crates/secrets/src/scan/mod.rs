//! One pass over a text's words. Each rule looks at one word, and at what follows it.

mod cursor;
mod named;
mod options;
mod shapes;
mod urls;

use std::ops::Range;

use cursor::Cursor;
use options::ExpectedOptions;

use crate::{
    Reading,
    value::{self, Quotes},
};

/// A run of the characters that names, options and tokens are made of.
#[derive(Clone, Copy)]
struct Word<'a> {
    before: &'a str,
    text: &'a str,
    after: Cursor<'a>,
}

impl<'a> Word<'a> {
    fn start(self) -> Cursor<'a> {
        self.after.back(self.text.len())
    }

    /// Whether it is this text, in any letter case.
    fn is(self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text)
    }

    /// Whether this text comes just before it, in any letter case.
    fn follows(self, text: &str) -> bool {
        let from = self.before.len().saturating_sub(text.len());
        let last = self.before.get(from..);
        last.is_some_and(|last| last.eq_ignore_ascii_case(text))
    }
}

/// The places of the secrets, in any order. They may overlap.
pub(crate) fn find(text: &str, reading: Reading) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut expected = ExpectedOptions::default();
    let mut quotes = Quotes::None;
    let mut cursor = Cursor::new(text);
    loop {
        let (gap, start) = cursor.take_while(|c| !is_in_word(c));
        let (word, after) = start.take_while(is_in_word);
        if word.is_empty() {
            return found;
        }
        cursor = after;
        quotes = quotes_after(gap, quotes);
        let word = Word {
            before: start.before(),
            text: word,
            after,
        };

        // These hold nothing that a shell acts on, and are masked whole.
        found.extend(shapes::token(word));
        found.extend(shapes::private_key(word, reading));
        found.extend(urls::webhook(word));

        // These may run on into code, which must stay readable.
        let mut values = named::values(word);
        values.extend(expected.password(gap, word));
        values.extend(options::credentials(word));
        values.extend(options::piped(word));
        values.extend(options::redirected(word));
        values.extend(options::last_operand(word));
        values.extend(options::after_user(word));
        values.extend(options::after_login(word));
        values.extend(urls::userinfo(word));
        values.extend(urls::connection(word));
        for place in values {
            let between = text.get(after.at..place.start).unwrap_or_default();
            let quotes = quotes_after(between, quotes);
            found.extend(hidden_part(text, place, quotes, reading));
        }
    }
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-.".contains(c)
}

/// A line starts afresh, since an apostrophe in a here-document opens nothing.
fn quotes_after(text: &str, mut quotes: Quotes) -> Quotes {
    for c in text.chars() {
        quotes = match (quotes, c) {
            (_, '\n') | (Quotes::Single, '\'') | (Quotes::Double, '"') => Quotes::None,
            (Quotes::None, '\'') => Quotes::Single,
            (Quotes::None, '"') => Quotes::Double,
            _ => quotes,
        };
    }
    quotes
}

/// What to mask of a value. In a command, that is the `a1` of `a1;reboot`. Of `/run/key` or
/// `$TOKEN`, it is nothing.
fn hidden_part(
    text: &str,
    place: Range<usize>,
    quotes: Quotes,
    reading: Reading,
) -> Option<Range<usize>> {
    let mut secret = text.get(place.clone())?;
    if reading == Reading::Command {
        secret = value::inert_start(secret, quotes)?;
    } else if secret.starts_with(['/', '.', '~']) && !value::is_random(secret) {
        return None;
    }
    (!value::is_placeholder(secret)).then(|| place.start..place.start + secret.len())
}
