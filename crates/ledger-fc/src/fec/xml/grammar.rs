//! The structure that the four official schemas share, and where they differ.

use std::ops::RangeInclusive;

use crate::fec::{
    Regime,
    field::Field::{self, *},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Element {
    Comptabilite,
    Exercice,
    DateCloture,
    Journal,
    Ecriture,
    Ligne,
    Value(Field),
    /// Anything else, with all that it holds.
    Ignored,
}

use Element::*;

/// One kind of child of an element.
pub(super) struct Child {
    pub(super) element: Element,
    /// Children come by rising rank; those of one rank are alternatives.
    pub(super) rank: u8,
}

const fn child(element: Element, rank: u8) -> Child {
    Child { element, rank }
}

const fn value(field: Field, rank: u8) -> Child {
    child(Value(field), rank)
}

/// The rank of a line's Debit, Credit or Montant.
pub(super) const AMOUNT_RANK: u8 = 6;
/// The rank of a line's Sens, which is reached once its amount is whole. Any element may follow.
pub(super) const FREE_RANK: u8 = 7;

const ECRITURE_CHILDREN: &[Child] = &[
    value(EcritureNum, 0),
    value(EcritureDate, 1),
    value(EcritureLib, 2),
    value(PieceRef, 3),
    value(PieceDate, 4),
    value(EcritureLet, 5),
    value(DateLet, 6),
    value(ValidDate, 7),
    value(DateRglt, 8),
    value(ModeRglt, 9),
    value(NatOp, 10),
    value(IdClient, 11),
    child(Ligne, 12),
];

const LIGNE_CHILDREN: &[Child] = &[
    value(CompteNum, 0),
    value(CompteLib, 1),
    value(CompAuxNum, 2),
    value(CompAuxLib, 3),
    value(Montantdevise, 4),
    value(Idevise, 5),
    value(Debit, AMOUNT_RANK),
    value(Credit, AMOUNT_RANK),
    value(Montant, AMOUNT_RANK),
    value(Sens, FREE_RANK),
];

impl Element {
    pub(super) fn name(self) -> &'static str {
        match self {
            Comptabilite => "comptabilite",
            Exercice => "exercice",
            DateCloture => "DateCloture",
            Journal => "journal",
            Ecriture => "ecriture",
            Ligne => "ligne",
            Value(field) => field.name(),
            Ignored => "",
        }
    }

    pub(super) fn field(self) -> Option<Field> {
        match self {
            Value(field) => Some(field),
            _ => None,
        }
    }

    pub(super) fn is_named(self, name: &str) -> bool {
        self.name() == name
            || matches!(
                (self, name),
                (Value(CompAuxNum), "CompteAuxNum") | (Value(CompAuxLib), "CompteAuxLib")
            )
    }

    pub(super) fn children(self) -> &'static [Child] {
        match self {
            Comptabilite => const { &[child(Exercice, 0)] },
            Exercice => const { &[child(DateCloture, 0), child(Journal, 1)] },
            Journal => {
                const {
                    &[
                        value(JournalCode, 0),
                        value(JournalLib, 1),
                        child(Ecriture, 2),
                    ]
                }
            }
            Ecriture => ECRITURE_CHILDREN,
            Ligne => LIGNE_CHILDREN,
            DateCloture | Value(_) | Ignored => &[],
        }
    }

    /// How many times it may come in its parent.
    pub(super) fn occurs(self, regime: Regime) -> RangeInclusive<u32> {
        match self {
            Exercice | DateCloture => 1..=1,
            Journal => 1..=u32::MAX,
            Ecriture => 0..=u32::MAX,
            Ligne => 2..=u32::MAX,
            Value(Montant | Sens) | Comptabilite | Ignored => 0..=1,
            Value(field) => {
                let is_required = regime.required().has(field);
                let is_allowed = regime.columns(false).any(|column| column == field);
                is_required.into()..=is_allowed.into()
            }
        }
    }
}

/// Whether the schemas declare this name for the whole file, so that it is not free anywhere.
pub(super) fn is_reserved(name: &str) -> bool {
    [Comptabilite, Exercice, Journal, Ecriture, Ligne]
        .iter()
        .any(|element| element.is_named(name))
}

/// The regime whose schema a `noNamespaceSchemaLocation` names.
pub(super) fn regime_of(location: &str) -> Option<Regime> {
    match location.trim().rsplit(['/', '\\']).next()? {
        "formatA47A-I-VII-1.xsd" => Some(Regime::Bic),
        "formatA47A-I-VIII-3.xsd" => Some(Regime::Com),
        "formatA47A-I-VIII-5.xsd" => Some(Regime::Bat),
        "formatA47A-I-VIII-7.xsd" => Some(Regime::Bnct),
        _ => None,
    }
}
