//! BERT's tokenizer. The one in `rten-text` cannot be shared between threads, and differs on
//! Chinese text.

use std::collections::HashMap;

use serde::Deserialize;
use unicode_general_category::{GeneralCategory::*, get_general_category};
use unicode_normalization::UnicodeNormalization;

const MOST_TOKENS: usize = 512;
const LONGEST_WORD: usize = 100;

/// What is used of a `tokenizer.json`.
#[derive(Deserialize)]
struct File {
    normalizer: Normalizer,
    model: Vocabulary,
}

#[derive(Deserialize)]
struct Normalizer {
    lowercase: bool,
}

#[derive(Deserialize)]
struct Vocabulary {
    vocab: HashMap<String, i32>,
}

pub(super) struct WordPiece {
    ids: HashMap<String, i32>,
    is_uncased: bool,
    start: i32,
    end: i32,
    unknown: i32,
}

impl WordPiece {
    pub(super) fn read(json: &[u8]) -> Option<Self> {
        let file: File = serde_json::from_slice(json).ok()?;
        let ids = file.model.vocab;
        Some(Self {
            is_uncased: file.normalizer.lowercase,
            start: *ids.get("[CLS]")?,
            end: *ids.get("[SEP]")?,
            unknown: *ids.get("[UNK]")?,
            ids,
        })
    }

    pub(super) fn encode(&self, text: &str) -> Vec<i32> {
        let mut ids = vec![self.start];
        for word in self.normalise(text).split_whitespace() {
            match self.pieces(word) {
                Some(pieces) => ids.extend(pieces),
                None => ids.push(self.unknown),
            }
        }
        ids.truncate(MOST_TOKENS - 1);
        ids.push(self.end);
        ids
    }

    /// `Café, thé` gives `cafe ,  the` for an uncased model. This is BERT's own folding, to which
    /// its vocabulary is bound, so no other folder may stand in for it.
    fn normalise(&self, text: &str) -> String {
        let text = if self.is_uncased {
            text.nfd().flat_map(char::to_lowercase).collect()
        } else {
            text.to_owned()
        };

        let mut spaced = String::with_capacity(text.len() * 2);
        for letter in text.chars() {
            match get_general_category(letter) {
                NonspacingMark if self.is_uncased => {}
                Control | Format | PrivateUse if !matches!(letter, '\t' | '\n' | '\r') => {}
                _ if stands_alone(letter) => spaced.extend([' ', letter, ' ']),
                _ => spaced.push(letter),
            }
        }
        spaced
    }

    /// The longest known piece, again and again: `cafes` gives `cafe` and `##s`.
    fn pieces(&self, word: &str) -> Option<Vec<i32>> {
        if word.chars().count() > LONGEST_WORD {
            return None;
        }

        let mut pieces = Vec::new();
        let mut rest = word;
        while !rest.is_empty() {
            let mark = if pieces.is_empty() { "" } else { "##" };
            let (id, after) = (1..=rest.len()).rev().find_map(|end| {
                let (piece, after) = rest.split_at_checked(end)?;
                let id = self.ids.get(&[mark, piece].concat())?;
                Some((*id, after))
            })?;
            pieces.push(id);
            rest = after;
        }
        Some(pieces)
    }
}

/// Punctuation and Chinese characters are words of their own.
fn stands_alone(letter: char) -> bool {
    let is_ideograph = matches!(
        u32::from(letter),
        0x3400..=0x4DBF | 0x4E00..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x2FA1F
    );
    is_ideograph
        || letter.is_ascii_punctuation()
        || get_general_category(letter).abbreviation().starts_with('P')
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn words_lose_case_and_accents_and_split_into_their_longest_pieces() {
        let vocab = json!({
            "[CLS]": 1, "[SEP]": 2, "[UNK]": 3, "cafe": 4, "caf": 5, "##s": 6, "’": 7, "数": 8,
        });
        let file =
            json!({"normalizer": {"lowercase": true}, "model": {"vocab": vocab}}).to_string();
        let ids = super::WordPiece::read(file.as_bytes())
            .map(|words| words.encode("CAF\u{200b}És’数数\ncafex"));
        assert_eq!(ids, Some(vec![1, 4, 6, 7, 8, 8, 3, 2]));
    }
}
