//! BERT's tokenizer. The one in `rten-text` cannot be shared between threads, and differs on Chinese text.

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
        let File {
            normalizer,
            model: Vocabulary { vocab: ids },
        } = serde_json::from_slice(json).ok()?;
        let (start, end, unknown) = (*ids.get("[CLS]")?, *ids.get("[SEP]")?, *ids.get("[UNK]")?);
        Some(Self {
            ids,
            is_uncased: normalizer.lowercase,
            start,
            end,
            unknown,
        })
    }

    pub(super) fn encode(&self, text: &str) -> Vec<i32> {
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
        let words = spaced
            .split_whitespace()
            .flat_map(|word| self.pieces(word).unwrap_or_else(|| vec![self.unknown]));
        [self.start]
            .into_iter()
            .chain(words.take(MOST_TOKENS - 2))
            .chain([self.end])
            .collect()
    }

    /// The longest known piece, again and again.
    fn pieces(&self, word: &str) -> Option<Vec<i32>> {
        let (mut pieces, mut rest) = (
            Vec::new(),
            Some(word).filter(|word| word.chars().count() <= LONGEST_WORD)?,
        );
        while !rest.is_empty() {
            let mark = if pieces.is_empty() { "" } else { "##" };
            let mut cuts = (1..=rest.len())
                .rev()
                .filter_map(|end| rest.split_at_checked(end));
            let (id, after) = cuts.find_map(|(piece, after)| {
                Some((*self.ids.get(&[mark, piece].concat())?, after))
            })?;
            pieces.push(id);
            rest = after;
        }
        Some(pieces)
    }
}

fn stands_alone(letter: char) -> bool {
    let is_ideograph = matches!(u32::from(letter), 0x3400..=0x4DBF | 0x4E00..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x2FA1F);
    is_ideograph
        || letter.is_ascii_punctuation()
        || get_general_category(letter).abbreviation().starts_with('P')
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn words_lose_case_and_accents_and_split_into_their_longest_pieces() {
        let vocab = json!({"[CLS]": 1, "[SEP]": 2, "[UNK]": 3, "cafe": 4, "caf": 5, "##s": 6, "’": 7, "数": 8});
        let file =
            json!({"normalizer": {"lowercase": true}, "model": {"vocab": vocab}}).to_string();
        let ids = super::WordPiece::read(file.as_bytes())
            .map(|words| words.encode("CAF\u{200b}És’数数\ncafex"));
        assert_eq!(ids, Some(vec![1, 4, 6, 7, 8, 8, 3, 2]));
    }
}
