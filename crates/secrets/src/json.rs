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
                self.learn(&Vec::from_iter(items.iter().filter_map(Value::as_str)).join(" "));
                items.iter().for_each(|item| self.learn_under(key, item));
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
                let words: Option<Vec<String>> = items
                    .iter()
                    .map(|item| Some(item.as_str()?.to_owned()))
                    .collect();
                if let Some(words) = words {
                    *items = self
                        .mask_words(&words)
                        .into_iter()
                        .map(Value::from)
                        .collect();
                }
                items.iter_mut().for_each(|item| self.mask_field(key, item));
            }
            Value::Object(fields) => self.mask_object(key, fields),
        }
    }

    fn mask_object(&self, key: &str, fields: &mut Map<String, Value>) {
        // As in `{"name": "DB_PASSWORD", "value": "x"}`.
        let label = ["name", "key", "Name", "Key"]
            .iter()
            .find_map(|label| fields.get(*label)?.as_str());
        let label = label.unwrap_or_default().to_owned();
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
        let in_line = self.find(&words.join(" "));
        let mut places = in_line.iter().peekable();
        let mut masked = Vec::new();
        let mut start = 0;
        let mut option = "";
        for word in words {
            let end = start + word.len();
            let mut own = Vec::new();
            while let Some(place) = places.next_if(|place| place.start < end) {
                own.push(
                    place.start.saturating_sub(start)..place.end.min(end).saturating_sub(start),
                );
            }
            let is_whole = !own.is_empty() && self.is_named(option, word);
            masked.push(if is_whole {
                MASK.to_owned()
            } else {
                self.mask(&replace(word, &own)).into_owned()
            });
            option = if word.starts_with('-') { word } else { "" };
            start = end + 1;
        }
        masked
    }

    /// Whether a text is wholly a secret, by the key that it stands under.
    fn is_named(&self, key: &str, text: &str) -> bool {
        match Name::of(key) {
            None => false,
            Some(Name::Key) if key == "key" || text.len() < 16 || !value::is_random(text) => false,
            Some(_) if value::is_placeholder(text) => false,
            Some(_) if self.reading != Reading::Command => true,
            Some(_) if names::ends_with(key, "cookie") => !text.contains(['`', '(', '|', '\n']),
            Some(_) => value::inert_start(text, Quotes::Single) == Some(text),
        }
    }
}
