//! The API key, and how it is kept out of what is recorded.

const SHORTEST_SECRET: usize = 8;

pub(crate) struct Key(Option<String>);

impl Key {
    pub(crate) fn from_environment(variable: &str) -> Self {
        Self(std::env::var(variable).ok().map(|key| key.trim().to_owned()).filter(|key| !key.is_empty()))
    }

    pub(crate) fn authorization(&self) -> Option<String> {
        self.0.as_ref().map(|key| format!("Bearer {key}"))
    }

    /// Takes the key out, as it is and as JSON may escape it.
    pub(crate) fn redact(&self, text: &str) -> String {
        let spellings = self.0.iter().flat_map(|key| [key.clone(), key.replace('/', "\\/")]);
        spellings.fold(text.to_owned(), |text, key| text.replace(&key, "[key]"))
    }

    /// Local servers are given keys like `none` or `1234`, and taking those out of an answer would corrupt it.
    pub(crate) fn redact_answer(&self, text: &str) -> String {
        let is_placeholder = self.0.as_ref().is_some_and(|key| {
            key.len() < SHORTEST_SECRET && (key.chars().all(char::is_alphabetic) || key.chars().all(char::is_numeric))
        });
        if is_placeholder { text.to_owned() } else { self.redact(text) }
    }
}

#[cfg(test)]
mod tests {
    use super::Key;

    #[test]
    fn an_answer_loses_a_secret_in_any_spelling_and_keeps_a_placeholder() {
        let answer = |key: &str, text| Key(Some(key.to_owned())).redact_answer(text);
        assert_eq!(answer("sk-a/b", r"sk-a/b, sk-a\/b"), "[key], [key]");
        assert_eq!(answer("none", "none of them"), "none of them");
    }
}
