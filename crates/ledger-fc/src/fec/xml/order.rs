//! Whether each child comes where its parent allows it.

use gate_core::{Lang, say};

use super::grammar::{self, AMOUNT_RANK, Element, FREE_RANK};
use crate::fec::{
    Regime,
    faults::Line,
    field::Field::{self, *},
};

/// An element whose end is still to come.
pub(super) struct Open {
    pub(super) element: Element,
    pub(super) line: Line,
    /// Whether the schema says what it may hold.
    pub(super) is_declared: bool,
    /// By place in the element's children.
    pub(super) counts: [u32; 13],
    /// The highest rank of a child so far.
    rank: u8,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Declared,
    /// After a line's amount, where the schemas take any element.
    Free,
    Wrong(Misplacement),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Misplacement {
    NotAllowed,
    TooLate,
    SensBeforeMontant,
}

impl Open {
    pub(super) fn new(element: Element, line: Line, is_declared: bool) -> Self {
        Self {
            element,
            line,
            is_declared,
            counts: [0; _],
            rank: 0,
        }
    }

    /// Takes a child, and tells what it is. One that is out of order is still read.
    pub(super) fn admit(&mut self, name: &str, regime: Regime) -> (Element, Place) {
        let is_line = self.element == Element::Ligne;
        if !self.is_declared || is_line && self.rank == FREE_RANK {
            return self.admit_free(name, regime);
        }
        let awaits_sens = is_line && self.rank == AMOUNT_RANK;
        let Some((element, rank)) = self.count(name, regime) else {
            return (Element::Ignored, Place::Wrong(Misplacement::NotAllowed));
        };

        let place = match element.field() {
            Some(Sens) if awaits_sens => Place::Declared,
            Some(Sens) => return (element, Place::Wrong(Misplacement::SensBeforeMontant)),
            _ if rank < self.rank => Place::Wrong(Misplacement::TooLate),
            _ if awaits_sens => Place::Wrong(Misplacement::NotAllowed),
            _ => Place::Declared,
        };
        self.rank = match element.field() {
            Some(Debit | Credit) => FREE_RANK,
            Some(Montant) if self.has(Sens) => FREE_RANK,
            _ => self.rank.max(rank),
        };
        (element, place)
    }

    /// Exporters put a Credit after a Debit, or a party after the amount, and those are read.
    fn admit_free(&mut self, name: &str, regime: Regime) -> (Element, Place) {
        if self.is_declared && grammar::is_reserved(name) {
            return (Element::Ignored, Place::Wrong(Misplacement::NotAllowed));
        }
        let is_read = [
            Debit,
            Credit,
            CompAuxNum,
            CompAuxLib,
            Montantdevise,
            Idevise,
        ]
        .into_iter()
        .any(|field| Element::Value(field).is_named(name));
        if is_read && let Some((element, _)) = self.count(name, regime) {
            return (element, Place::Free);
        }
        (Element::Ignored, Place::Free)
    }

    /// Counts a child that may come once more, and returns it with its rank.
    fn count(&mut self, name: &str, regime: Regime) -> Option<(Element, u8)> {
        let mut children = self.element.children().iter().zip(&mut self.counts);
        let (child, count) = children.find(|(child, _)| child.element.is_named(name))?;
        if *count >= *child.element.occurs(regime).end() {
            return None;
        }
        *count += 1;
        Some((child.element, child.rank))
    }

    fn has(&self, field: Field) -> bool {
        let mut children = self.element.children().iter().zip(self.counts);
        children.any(|(child, count)| child.element == Element::Value(field) && count > 0)
    }
}

impl Misplacement {
    pub(super) fn message(self, name: &str, parent: &str, regime: Regime, lang: Lang) -> String {
        match self {
            Self::NotAllowed => say!(
                lang,
                "the {regime} schema allows no <{name}> here, in <{parent}>",
                "le schéma {regime} n'admet pas <{name}> ici, dans <{parent}>"
            ),
            Self::TooLate => say!(
                lang,
                "<{name}> must come earlier in <{parent}>",
                "<{name}> doit venir plus tôt dans <{parent}>"
            ),
            Self::SensBeforeMontant => say!(
                lang,
                "<Sens> must come right after <Montant>",
                "<Sens> doit suivre immédiatement <Montant>"
            ),
        }
    }
}
