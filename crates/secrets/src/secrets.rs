use std::{borrow::Cow, collections::BTreeSet, fmt, ops::Range};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::{MASK, Reading, documents, is_secret_name, scan, value};

/// A shorter value would be found in amounts and ordinary words.
const SHORTEST: usize = 6;
/// Each is looked for in every text, so a command may not bring any number of them.
const MOST_LEARNT_FROM_A_COMMAND: usize = 96;

/// Masks what has the name or the shape of a secret, and the values that it was given or has
/// learnt.
#[derive(Clone, Default)]
pub struct Secrets {
    pub(crate) reading: Reading,
    known: BTreeSet<String>,
}

impl Secrets {
    /// It knows no value yet.
    pub fn new(reading: Reading) -> Self {
        Self {
            reading,
            known: BTreeSet::new(),
        }
    }

    /// The values of the variables whose names suggest a secret, and the passwords inside the
    /// others.
    pub fn from_variables(variables: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut secrets = Self::default();
        for (name, value) in variables {
            if is_secret_variable(&name) {
                secrets.add(&value);
            }
            secrets.learn(&value);
        }
        secrets
    }

    /// [`from_variables`](Self::from_variables), with those of this process.
    pub fn from_environment() -> Self {
        let variables = std::env::vars_os()
            .map(|(name, value)| (name.display().to_string(), value.display().to_string()));
        Self::from_variables(variables)
    }

    /// Keeps the values, for another kind of text.
    pub fn reading(self, reading: Reading) -> Self {
        Self { reading, ..self }
    }

    /// Adds a value, unless it has fewer than six characters.
    pub fn add(&mut self, value: &str) {
        let value = value.trim();
        if value.chars().count() >= SHORTEST && !value.contains(MASK) {
            let in_url = utf8_percent_encode(value, NON_ALPHANUMERIC).to_string();
            let in_json = Value::from(value).to_string().trim_matches('"').to_owned();
            self.known.extend([value.to_owned(), in_url, in_json]);
        }
    }

    /// A secret that its surroundings give away here may be echoed bare elsewhere. Plain words are
    /// not learnt.
    pub fn learn(&mut self, text: &str) {
        for place in self.find_by_rule(text) {
            self.add_unless_plain(text.get(place).unwrap_or_default());
        }
    }

    pub(crate) fn add_unless_plain(&mut self, found: &str) {
        let is_learnt = match self.reading {
            // Elsewhere in the line, `python3` would be the program.
            Reading::Command => {
                value::is_random(found) && self.known.len() < MOST_LEARNT_FROM_A_COMMAND
            }
            Reading::Text | Reading::Document => value::is_like_password(found),
        };
        if is_learnt {
            self.add(found);
        }
    }

    /// Whether a known value is in a text.
    pub fn is_in(&self, text: &str) -> bool {
        self.known.iter().any(|secret| text.contains(secret))
    }

    /// The places of the secrets, in order and apart.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut places = self.find_by_rule(text);
        for secret in &self.known {
            for (at, _) in text.match_indices(secret) {
                places.push(at..at + secret.len());
            }
        }
        merge(places)
    }

    fn find_by_rule(&self, text: &str) -> Vec<Range<usize>> {
        let mut places = scan::find(text, self.reading);
        if self.reading == Reading::Document {
            places.extend(documents::find(text));
        }
        places
    }

    /// The text, borrowed if it holds no secret.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        replace(text, &self.find(text))
    }
}

/// `AWS_SECRET_ID` is, and `TOKEN_FILE` is not: it only says where the secret is.
fn is_secret_variable(name: &str) -> bool {
    const WORDS: [&str; 5] = ["KEY", "PASS", "SECRET", "TOKEN", "DSN"];
    const PLACE_ENDINGS: [&str; 4] = ["_FILE", "_PATH", "_DIR", "_ENV"];

    let name = name.to_ascii_uppercase();
    let names_a_place = matches!(name.as_str(), "PWD" | "OLDPWD")
        || PLACE_ENDINGS.iter().any(|ending| name.ends_with(ending));
    if names_a_place {
        return false;
    }
    name.split('_').any(|word| WORDS.contains(&word))
        || name.starts_with("DOLIBARR_")
        || is_secret_name(&name)
}

/// Sorts places, and joins those that touch or overlap.
fn merge(mut places: Vec<Range<usize>>) -> Vec<Range<usize>> {
    places.sort_by_key(|place| place.start);
    let mut merged: Vec<Range<usize>> = Vec::new();
    for place in places {
        match merged.last_mut() {
            Some(last) if place.start <= last.end => last.end = last.end.max(place.end),
            _ => merged.push(place),
        }
    }
    merged
}

/// Masks these places of a text, which are in order and apart.
pub fn replace<'a>(text: &'a str, places: &[Range<usize>]) -> Cow<'a, str> {
    if places.is_empty() {
        return text.into();
    }
    let mut masked = String::new();
    let mut done = 0;
    for place in places {
        masked.extend([text.get(done..place.start).unwrap_or_default(), MASK]);
        done = place.end;
    }
    (masked + text.get(done..).unwrap_or_default()).into()
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Secrets").finish_non_exhaustive()
    }
}
