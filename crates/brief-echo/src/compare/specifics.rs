//! What a piece of a brief says that an echo could get wrong.

use std::collections::BTreeSet;

use super::{
    lexicon::{Language, List},
    statement::{Class, Kind, Statement},
    tokens::Quoting,
};

pub(crate) struct Specifics(Statement);

impl Specifics {
    pub(crate) fn of(text: &str) -> Self {
        Self(Statement::read(text, Language::of([text].into_iter())))
    }

    /// Whether it has a number, a piece of code or a negation that `part` lacks.
    pub(crate) fn exceed(&self, part: &str) -> bool {
        let (whole, part) = (&self.0, Statement::read(part, self.0.language));
        let kept = BTreeSet::from_iter(part.parts.iter().map(|part| &part.stem));
        let mut exact = whole
            .parts
            .iter()
            .filter(|one| matches!(one.class, Class::Number | Class::Word(Kind::Identifier)));
        whole.negations > 0 && part.negations == 0 || exact.any(|one| !kept.contains(&one.stem))
    }

    /// Whether it has a number with a unit or a comparator, which "Phase 2" has not.
    pub(crate) fn has_measure(&self) -> bool {
        self.0
            .quantities
            .iter()
            .any(|one| !one.is_vague && (one.unit.is_some() || one.bound.is_some()))
    }

    /// Whether it has a measure, a negation or a word such as "must".
    pub(crate) fn is_demand(&self) -> bool {
        let lexicon = self.0.language.lexicon();
        let demands =
            |word: &str| lexicon.lists(List::Modals, word) || lexicon.lists(List::Only, word);
        self.has_measure()
            || self.0.negations > 0
            || self.0.parts.iter().any(|part| demands(&part.folded))
    }

    /// Whether it opens as a statement about something does, or names code.
    pub(crate) fn is_statement(&self) -> bool {
        let lexicon = self.0.language.lexicon();
        let opens =
            |word: &str| lexicon.lists(List::Articles, word) || lexicon.lists(List::Everyone, word);
        self.0
            .tokens
            .first()
            .is_some_and(|first| opens(&first.folded))
            || self
                .0
                .tokens
                .iter()
                .any(|token| token.quoting == Quoting::Code)
    }
}
