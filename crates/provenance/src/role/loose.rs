//! The names that mean one of the three totals, or a sum near it that has a label of its own.

use gate_core::{Text, phrase};
use gate_values::Amount;

use super::{
    POSSIBLE, Role, Totals, WrongRole,
    amounts::Meaning,
    cues::{Cue, Cues},
    evidence::Entry,
};
use crate::page::Place;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum LooseRole {
    /// The net, or the sum of the lines before a discount or a charge.
    Subtotal,
    /// The VAT, or one of several taxes.
    Tax,
    /// The total, or what is left of it after a payment.
    AmountDue,
}

impl LooseRole {
    /// What it is in a document that has no label for it.
    pub(crate) fn usual(self) -> Role {
        match self {
            Self::Subtotal => Role::Net,
            Self::Tax => Role::Vat,
            Self::AmountDue => Role::Total,
        }
    }

    /// As a message names it.
    pub(crate) fn description(self) -> Text {
        match self {
            Self::Subtotal => Text::new("the subtotal", "le sous-total"),
            Self::Tax => Text::new("the tax", "la taxe"),
            Self::AmountDue => Text::new("the amount due", "le net à payer"),
        }
    }

    /// Whether a label gives this role in so many words.
    fn is_named_by(self, meaning: Meaning, cues: Cues) -> bool {
        match (self, meaning) {
            (Self::Subtotal, Meaning::Net(_) | Meaning::Gross(_)) => cues.has(Cue::Subtotal),
            (Self::Tax, Meaning::Vat(_)) => true,
            (Self::AmountDue, Meaning::Sum(_) | Meaning::Gross(_)) => cues.has(Cue::ToPay),
            _ => false,
        }
    }
}

impl Totals<'_> {
    /// As [`Totals::check`].
    pub(crate) fn check_loose(
        &self,
        role: LooseRole,
        amount: &Amount,
    ) -> Result<Option<Place>, WrongRole> {
        let amount = amount.abs();
        let label = |entry: &Entry| Some((entry.meaning()?, entry.cues(self.pages)?));
        let is_named = |entry: &&Entry| {
            label(entry).is_some_and(|(meaning, cues)| role.is_named_by(meaning, cues))
        };
        let may_have_role = |entry: &&Entry| match (role, label(entry)) {
            // `Total HT`, and a bare `Total` that comes before the real one
            (LooseRole::Subtotal, Some((Meaning::Net(_), _))) => true,
            (LooseRole::Subtotal, Some((Meaning::Sum(POSSIBLE), cues))) => {
                !cues.has(Cue::ToPay) && self.check(Role::Total, &amount).is_err()
            }
            // `Outstanding`
            (LooseRole::AmountDue, Some((Meaning::Sum(_), cues))) => cues.has(Cue::Remaining),
            _ => false,
        };

        let own = || self.entries.iter().filter(|entry| entry.amount == amount);
        if let Some(entry) = own().rfind(is_named).or_else(|| own().rfind(may_have_role)) {
            return Ok(Some(entry.place.clone()));
        }

        match self.entries.iter().rfind(is_named) {
            Some(rival) => Err(WrongRole {
                why: phrase!(
                    "another amount is {}",
                    "c'est un autre montant qui est {:#}",
                    role.description()
                ),
                rival: Some(rival.place.clone()),
            }),
            None => self.check(role.usual(), &amount),
        }
    }
}
