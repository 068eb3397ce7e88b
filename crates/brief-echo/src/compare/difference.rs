//! Two statements, and the words that only one of them has.

use super::{
    lexicon::Lexicon,
    statement::{Kind, Statement, Word},
};

/// One statement, as set against the other.
pub(super) struct Side<'a> {
    pub(super) statement: &'a Statement,
    /// The words that the other lacks, by stem.
    pub(super) own: Vec<(&'a str, &'a Word)>,
}

impl<'a> Side<'a> {
    fn new(statement: &'a Statement, other: &Statement) -> Self {
        let own = statement
            .words
            .iter()
            .filter(|(stem, _)| !other.words.contains_key(*stem));
        Self {
            statement,
            own: own.map(|(stem, word)| (stem.as_str(), word)).collect(),
        }
    }

    pub(super) fn owns(&self, stem: &str) -> bool {
        self.own.binary_search_by_key(&stem, |(own, _)| own).is_ok()
    }

    /// Whether a word of its own might stand for something that the other says.
    pub(super) fn has_own_content(&self) -> bool {
        self.own.iter().any(|(_, word)| word.kind > Kind::Marker)
    }
}

pub(super) struct Difference<'a> {
    pub(super) asked: Side<'a>,
    pub(super) echoed: Side<'a>,
    pub(super) lexicon: &'static Lexicon,
}

impl<'a> Difference<'a> {
    pub(super) fn new(asked: &'a Statement, echoed: &'a Statement) -> Self {
        Self {
            asked: Side::new(asked, echoed),
            echoed: Side::new(echoed, asked),
            lexicon: asked.language.lexicon(),
        }
    }
}

/// A change of meaning, in words.
#[derive(Debug, Clone)]
pub(super) struct Change {
    pub(super) words: String,
    /// Nothing stands in its place, so a shorter reading of the criterion may be what was echoed.
    pub(super) is_omission: bool,
}

impl Change {
    pub(super) fn new(words: impl Into<String>) -> Self {
        Self {
            words: words.into(),
            is_omission: false,
        }
    }

    pub(super) fn became(before: &str, after: &str) -> Self {
        Self::new(format!("`{before}` became `{after}`"))
    }

    pub(super) fn lost(what: &str) -> Self {
        Self {
            words: format!("`{what}` is lost"),
            is_omission: true,
        }
    }
}

/// A change into the opposite, which a negation could undo.
pub(super) struct Reversal {
    pub(super) change: Change,
    /// The stems of the two opposites, the criterion's first.
    pub(super) stems: [String; 2],
    /// A comparator or a word like "before", which a negation reaches wherever it stands in the clause.
    pub(super) is_relation: bool,
}
