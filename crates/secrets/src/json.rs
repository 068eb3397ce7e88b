//! Secrets in JSON, at any depth. Its shape is kept, but a number that is a secret becomes text.

use serde_json::{Map, Value};

use crate::{
    MASK, Reading, Secrets,
    names::{self, Name},
    replace,
    value::{self, Quotes},
};

impl Secrets {
    /// [`learn`](Self::learn) from every text of a value, and from what its keys name.
    pub fn learn_value(&mut self, value: &Value) {
        self.learn_under("", value);
    }

    /// The same for an object.
    pub fn learn_fields(&mut self, fields: &Map<String, Value>) {
        for (key, field) in fields {
            self.learn_under(key, field);
        }
    }

    fn learn_under(&mut self, key: &str, value: &Value) {
        match value {
            Value::String(text) if self.is_named(key, text) => self.add_unless_plain(text),
            Value::String(text) => self.learn(text),
            Value::Array(items) => {
                // They may be a program's arguments, as in `["--token", "x"]`.
                let words: Vec<&str> = items.iter().filter_map(Value::as_str).collect();
                self.learn(&words.join(" "));
                for item in items {
                    self.learn_under(key, item);
                }
            }
            Value::Object(fields) => self.learn_fields(fields),
            _ => {}
        }
    }

    /// Masks every secret in a value.
    pub fn mask_value(&self, value: &mut Value) {
        self.mask_field("", value);
    }

    /// The same for an object.
    pub fn mask_fields(&self, fields: &mut Map<String, Value>) {
        self.mask_object("", fields);
    }

    fn mask_field(&self, key: &str, value: &mut Value) {
        match value {
            Value::Null | Value::Bool(_) => {}
            // `pass` may be a count of verdicts.
            Value::Number(number) => {
                if key != "pass" && self.is_named(key, &number.to_string()) {
                    *value = MASK.into();
                }
            }
            Value::String(text) if self.is_named(key, text) => MASK.clone_into(text),
            Value::String(text) => *text = self.mask(text).into_owned(),
            Value::Array(items) => {
                if let Some(words) = all_strings(items) {
                    let masked = self.mask_words(&words);
                    *items = masked.into_iter().map(Value::from).collect();
                }
                for item in items {
                    self.mask_field(key, item);
                }
            }
            Value::Object(fields) => self.mask_object(key, fields),
        }
    }

    fn mask_object(&self, key: &str, fields: &mut Map<String, Value>) {
        let label = label(fields).to_owned();
        // As in `{"credentials": {"user": "x", "pin": "y"}}`.
        let is_all_secret = match Name::of(key) {
            Some(Name::Password | Name::Secret) => true,
            Some(Name::Short) => self.reading == Reading::Document,
            Some(Name::Key) | None => false,
        };

        for (own_key, mut field) in std::mem::take(fields) {
            let name = if is_all_secret {
                key
            } else if own_key.eq_ignore_ascii_case("value") {
                &label
            } else {
                &own_key
            };
            self.mask_field(name, &mut field);

            // Two keys must not become one.
            let mut masked_key = self.mask(&own_key).into_owned();
            if fields.contains_key(&masked_key) {
                masked_key = format!("{masked_key} {}", fields.len());
            }
            fields.insert(masked_key, field);
        }
    }

    /// Masks a program's arguments, in which an option names the word that follows it.
    pub fn mask_words(&self, words: &[String]) -> Vec<String> {
        let places_in_line = self.find(&words.join(" "));
        let mut places_in_line = places_in_line.iter().peekable();

        let mut masked = Vec::new();
        let mut start = 0;
        let mut option = "";
        for word in words {
            let end = start + word.len();
            let mut places_in_word = Vec::new();
            while let Some(place) = places_in_line.next_if(|place| place.start < end) {
                let from = place.start.saturating_sub(start);
                let to = place.end.min(end).saturating_sub(start);
                places_in_word.push(from..to);
            }

            // In the line, a password with a space in it ends at that space.
            if !places_in_word.is_empty() && self.is_named(option, word) {
                masked.push(MASK.to_owned());
            } else {
                masked.push(self.mask(&replace(word, &places_in_word)).into_owned());
            }

            option = if word.starts_with('-') { word } else { "" };
            start = end + 1;
        }
        masked
    }

    /// Whether a text is wholly a secret, by the key that it stands under: `hunter2` under
    /// `password` is, and `$PASSWORD` is not.
    fn is_named(&self, key: &str, text: &str) -> bool {
        let Some(name) = Name::of(key) else {
            return false;
        };
        if name == Name::Key && !names::is_secret_key(key, text) || value::is_placeholder(text) {
            return false;
        }
        if self.reading != Reading::Command {
            return true;
        }

        // What may be run must stay readable.
        if names::ends_with(key, "cookie") {
            !text.contains(['`', '(', '|', '\n'])
        } else {
            value::inert_start(text, Quotes::Single) == Some(text)
        }
    }
}

fn all_strings(items: &[Value]) -> Option<Vec<String>> {
    items
        .iter()
        .map(|item| item.as_str().map(str::to_owned))
        .collect()
}

/// What names an object's `value`: `{"name": "DB_PASSWORD", "value": "x"}` gives `DB_PASSWORD`.
fn label(fields: &Map<String, Value>) -> &str {
    ["name", "key", "Name", "Key"]
        .iter()
        .find_map(|label| fields.get(*label)?.as_str())
        .unwrap_or_default()
}
