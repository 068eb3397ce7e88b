use std::fmt;

const SHORTEST_SECRET: usize = 8;

/// An API key or a token, which may be empty. It is never printed.
#[derive(Clone)]
pub struct Key(String);

impl Key {
    /// The key, without the spaces around it.
    pub fn new(key: &str) -> Self {
        Self(key.trim().to_owned())
    }

    /// The key in this variable, or an empty one.
    pub fn from_environment(variable: &str) -> Self {
        let value = std::env::var_os(variable).unwrap_or_default();
        Self::new(&value.to_string_lossy())
    }

    /// The key itself, for a header.
    pub fn reveal(&self) -> &str {
        &self.0
    }

    /// Whether there is a key, and a header can hold it.
    pub fn is_usable(&self) -> bool {
        !self.0.is_empty() && self.0.bytes().all(|byte| byte.is_ascii_graphic())
    }

    /// Whether ordinary text may hold the key by chance.
    pub fn is_short(&self) -> bool {
        self.0.len() < SHORTEST_SECRET
    }

    /// The value of `Authorization`, if there is a key.
    pub fn bearer(&self) -> Option<String> {
        (!self.0.is_empty()).then(|| format!("Bearer {}", self.0))
    }

    /// Puts `[key]` in place of the key, as it is and as JSON may escape it.
    pub fn redact(&self, text: &str) -> String {
        match self.0.as_str() {
            "" => text.to_owned(),
            key => text
                .replace(key, "[key]")
                .replace(&key.replace('/', "\\/"), "[key]"),
        }
    }

    /// Like [`redact`](Self::redact), but leaves a key like `none` or `1234`: taking it out would
    /// corrupt an answer.
    pub fn redact_answer(&self, text: &str) -> String {
        let is_plain =
            self.0.chars().all(char::is_alphabetic) || self.0.chars().all(char::is_numeric);
        if self.is_short() && is_plain {
            text.to_owned()
        } else {
            self.redact(text)
        }
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[key]")
    }
}

#[cfg(test)]
mod tests {
    use super::Key;

    #[test]
    fn an_answer_loses_a_secret_in_any_spelling_and_keeps_a_placeholder() {
        assert_eq!(
            Key::new("sk-a/b").redact_answer(r"sk-a/b, sk-a\/b"),
            "[key], [key]"
        );
        assert_eq!(
            Key::new("none").redact_answer("none of them"),
            "none of them"
        );
        assert_eq!(Key::new(" ").redact("no key"), "no key");
    }
}
