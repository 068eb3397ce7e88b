//! What is kept of a FEC: each entry's references, and its lines' accounts and amounts.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use gate_dolibarr::{Side, Snapshot};
use gate_values::{Amount, Date};

use crate::fec::lines::Line;

/// The lines that share a journal, a number, a date and a voucher. The last two tell entries apart
/// where a number stands for a whole bank statement, or for nothing.
pub(super) struct Entry {
    /// That of its first line, which no other entry has.
    pub(super) place: u32,
    pub(super) journal: String,
    pub(super) number: String,
    pub(super) date: Date,
    pub(super) voucher: String,
    pub(super) label: String,
    pub(super) opens_year: bool,
    pub(super) postings: Vec<Posting>,
    /// Its lines of [`Role::Other`].
    pub(super) others: Vec<Posting>,
    /// Whether one of those is a sale, a purchase or a fixed asset.
    has_trade: bool,
    pub(super) has_equity: bool,
}

pub(super) struct Posting {
    pub(super) place: u32,
    pub(super) account: Arc<Account>,
    /// A debit is positive.
    pub(super) amount: Amount,
}

/// An account with its auxiliary one, as a line writes them.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Account {
    pub(super) role: Role,
    pub(super) number: String,
    pub(super) aux: String,
    /// The auxiliary account's label, or the account's if there is none.
    pub(super) label: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Role {
    Party(Side),
    /// Deposits paid or received.
    Advance(Side),
    Vat,
    Bank,
    Suspense,
    Transfer,
    Other,
}

pub(super) struct Ledger {
    entries: Vec<Entry>,
    ranks: HashMap<(String, Date), usize>,
    accounts: HashSet<Arc<Account>>,
    /// The accounts that the snapshot gives to its banks.
    banks: HashSet<String>,
}

impl Ledger {
    pub(super) fn new(snapshot: &Snapshot) -> Self {
        let banks = snapshot.bank_accounts.iter();
        Self {
            entries: Vec::new(),
            ranks: HashMap::new(),
            accounts: HashSet::new(),
            banks: banks
                .filter_map(|bank| Some(unpadded(bank.ledger_account.as_ref()?).to_owned()))
                .collect(),
        }
    }

    pub(super) fn post(&mut self, line: &Line<'_>) {
        let key = [&*line.journal, &line.number, &line.voucher].join("\0");
        let rank = *self.ranks.entry((key, line.date)).or_insert_with(|| {
            self.entries.push(Entry::begun_by(line));
            self.entries.len() - 1
        });
        let role = self.role(&line.account).unwrap_or(Role::Other);
        let account = self.account(role, line);
        let Some(entry) = self.entries.get_mut(rank) else {
            return;
        };

        let posting = Posting {
            place: line.place,
            account,
            amount: line.amount.clone(),
        };
        if role != Role::Other {
            entry.postings.push(posting);
        } else {
            let class = line.account.as_bytes();
            entry.others.push(posting);
            entry.has_trade |= matches!(
                class,
                [b'7', b'0', ..] | [b'6', b'0'..=b'2', ..] | [b'2', b'0'..=b'3', ..]
            );
            entry.has_equity |= matches!(class, [b'1', ..] | [b'8', b'9', ..]);
        }
    }

    /// By the French chart of accounts.
    fn role(&self, account: &str) -> Option<Role> {
        if self.banks.contains(unpadded(account)) {
            return Some(Role::Bank);
        }
        match account.as_bytes() {
            // Accruals have no document yet, and differences of conversion are not in suspense.
            [b'4', b'0' | b'1', b'8', ..] | [b'4', b'7', b'6' | b'7', ..] => None,
            [b'4', b'0', b'9', ..] => Some(Role::Advance(Side::Supplier)),
            [b'4', b'1', b'9', ..] => Some(Role::Advance(Side::Customer)),
            [b'4', b'0', ..] => Some(Role::Party(Side::Supplier)),
            [b'4', b'1', ..] => Some(Role::Party(Side::Customer)),
            [b'4', b'4', b'5', ..] => Some(Role::Vat),
            [b'4', b'7', ..] => Some(Role::Suspense),
            [b'5', b'1', b'2' | b'4' | b'5' | b'7', ..] | [b'5', b'3', ..] => Some(Role::Bank),
            [b'5', b'8', ..] => Some(Role::Transfer),
            _ => None,
        }
    }

    /// Many lines share one.
    fn account(&mut self, role: Role, line: &Line<'_>) -> Arc<Account> {
        let has_aux = !line.aux.is_empty() || !line.aux_label.is_empty();
        let label = if has_aux {
            &line.aux_label
        } else {
            &line.account_label
        };
        let account = Account {
            role,
            number: line.account.to_string(),
            aux: line.aux.to_string(),
            label: label.to_string(),
        };
        if let Some(known) = self.accounts.get(&account) {
            return Arc::clone(known);
        }
        let account = Arc::new(account);
        self.accounts.insert(Arc::clone(&account));
        account
    }

    pub(super) fn into_entries(self) -> Vec<Entry> {
        self.entries
    }
}

impl Entry {
    fn begun_by(line: &Line<'_>) -> Self {
        Self {
            place: line.place,
            journal: line.journal.to_string(),
            number: line.number.to_string(),
            date: line.date,
            voucher: line.voucher.to_string(),
            label: line.label.to_string(),
            opens_year: line.opens_year(),
            postings: Vec::new(),
            others: Vec::new(),
            has_trade: false,
            has_equity: false,
        }
    }

    /// The journal's code, then the number.
    pub(super) fn name(&self) -> String {
        let name = format!("{} {}", self.journal, self.number);
        gate_core::shortened(name.trim(), 80)
    }

    /// What an acknowledgement knows it by. Numbers start again each year.
    pub(super) fn identity(&self) -> String {
        format!("{} {} {}", self.name(), self.date, self.voucher)
    }

    pub(super) fn postings_as(&self, role: Role) -> impl Iterator<Item = &Posting> {
        self.postings
            .iter()
            .filter(move |posting| posting.account.role == role)
    }

    pub(super) fn has(&self, role: Role) -> bool {
        self.postings_as(role).next().is_some()
    }

    pub(super) fn sum(&self, role: Role) -> Amount {
        self.postings_as(role).map(|posting| &posting.amount).sum()
    }

    /// Debits less credits.
    pub(super) fn balance(&self) -> Amount {
        let all = self.postings.iter().chain(&self.others);
        all.map(|posting| &posting.amount).sum()
    }

    /// That of its first party.
    pub(super) fn side(&self) -> Option<Side> {
        self.postings
            .iter()
            .find_map(|posting| match posting.account.role {
                Role::Party(side) => Some(side),
                _ => None,
            })
    }

    /// Its lines with customers and suppliers, deposits included.
    pub(super) fn with_parties(&self) -> impl Iterator<Item = &Posting> {
        self.postings
            .iter()
            .filter(|posting| matches!(posting.account.role, Role::Party(_) | Role::Advance(_)))
    }

    /// Whether it bills a party for goods, services or a taxed deposit, as a write-off does not.
    pub(super) fn is_invoice(&self) -> bool {
        self.side().is_some_and(|side| {
            self.has_trade || self.has(Role::Advance(side)) && self.has(Role::Vat)
        })
    }
}

impl Account {
    /// `411 C042 Hôtel du Parc`
    pub(super) fn name(&self) -> String {
        let name = format!("{} {} {}", self.number, self.aux, self.label);
        gate_core::shortened(&name.replace("  ", " "), 120)
    }
}

/// Software pads accounts to one length, so 512100 is 5121.
pub(super) fn unpadded(account: &str) -> &str {
    account.trim_end_matches('0')
}

/// An invoice debits a customer and credits a supplier. This turns a document's amount into a
/// posting's, and back.
pub(super) fn signed(side: Side, amount: Amount) -> Amount {
    match side {
        Side::Customer => amount,
        Side::Supplier => -amount,
    }
}
