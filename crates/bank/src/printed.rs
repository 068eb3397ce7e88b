//! The words of a statement that is printed. A reader of documents has its lines and their places.

use crate::table::{
    header::{self, Role},
    words::{self, Summary},
};

/// What a statement's column holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Column {
    /// The booking date or the value date.
    Date,
    /// Amounts that have their own sign.
    Amount,
    /// Debits.
    MoneyOut,
    /// Credits.
    MoneyIn,
    /// The running balance.
    Balance,
    /// What a bill or a ledger has, such as a quantity or a journal.
    NonBank,
    /// Anything else.
    Other,
}

impl Column {
    /// `Paid out (£)` and `Débit` are above money out.
    pub fn under(heading: &str) -> Self {
        match header::role(heading).0 {
            Role::Date | Role::ValueDate => Self::Date,
            Role::Amount => Self::Amount,
            Role::Debit => Self::MoneyOut,
            Role::Credit => Self::MoneyIn,
            Role::Balance => Self::Balance,
            Role::NonBank => Self::NonBank,
            _ => Self::Other,
        }
    }
}

/// Whether a title says that the document is a bill, whose debits are charges.
pub fn is_title_of_bill(title: &str) -> bool {
    words::names_a_bill(title)
}

/// Whether a row's words name a total. `Total des opérations` does, and `TOTAL ENERGIES` does not.
pub fn is_total(label: &str) -> bool {
    matches!(words::summary(label), Some((Summary::Total, _)))
}
