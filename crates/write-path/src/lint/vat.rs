//! A payment of VAT that is made twice, or beyond what can be owed.

use std::collections::{BTreeMap, HashMap, HashSet};

use gate_core::say;
use gate_values::{Amount, WordList, fold};

use super::{
    Linter,
    dated::{Dated, WITHIN_A_MONTH},
    debt::unmarked,
    movements::stored_name,
    rules::{OVERPAYS, PAID_TWICE},
};
use crate::{
    cell::Cells,
    manifest::{Action, Step},
    projection::Projection,
    wording::operation_name,
};

static MONTHS: WordList = WordList::new(include_str!("../../data/months.txt"));

/// In days. A month's name comes back the next year.
const WITHIN_A_YEAR: i32 = 330;

/// The steps that pay VAT and were refused.
pub(super) struct VatPayments(HashSet<usize>);

impl VatPayments {
    pub fn is_refused(&self, step: &Step<'_>) -> bool {
        self.0.contains(&step.index)
    }
}

/// The payments so far.
struct Paid {
    total: Amount,
    by_amount: Dated<Amount>,
    /// By amount and label, where the label has a figure and so names a period: `TVA 2031-02`.
    by_period: HashMap<(Amount, String), String>,
    /// By amount and label, where the label names a month: `TVA mars`.
    by_month: Dated<(Amount, String)>,
}

pub(super) fn check(linter: &mut Linter<'_, '_, '_>) -> VatPayments {
    let books = linter.books;
    let lang = linter.lang;
    let mut paid = stored_payments(linter);

    // The books hold no return. Without `vat_due`, all that was ever charged is the only bound.
    let mut left = match &linter.settings.vat_due {
        Some(due) => {
            let sent = drafted(books)
                .into_iter()
                .filter(|(step, _)| books.applied.has(step));
            Some(sent.fold(due.clone(), |due, (_, line)| due + &line.amount("amount")))
        }
        None => books.snapshot.map(|_| charged(books) - &paid.total),
    };

    let mut refused = HashSet::new();
    for (step, line) in drafted(books) {
        if books.applied.has(step) {
            continue;
        }

        let amount = -line.amount("amount");
        let shown = lang.number(&amount);
        if let Some(first) = paid.same_payment(linter, line) {
            let what = say!(
                lang,
                "pays {shown} of VAT, as {first} already does",
                "règle {shown} de TVA, comme le fait déjà {first}"
            );
            linter.raise(&PAID_TWICE, step, first, what);
            refused.insert(step.index);
        } else if let Some(left) = &mut left {
            if amount > *left && !amount.is_negative() {
                let most = lang.number(left.clone().max(Amount::ZERO));
                let what = say!(
                    lang,
                    "pays {shown} of VAT, and {most} at most is owed; `vat_due` gives the return's amount",
                    "règle {shown} de TVA, alors que {most} au plus sont dus ; « vat_due » donne le montant déclaré"
                );
                linter.raise(&OVERPAYS, step, "", what);
                refused.insert(step.index);
            }
            *left -= &amount;
        }
        paid.insert(linter, line, operation_name(step.index));
    }
    VatPayments(refused)
}

impl Paid {
    fn insert(&mut self, linter: &Linter<'_, '_, '_>, line: &Cells<'_>, name: String) {
        let amount = line.amount("amount");
        let label = unmarked(line, "label");
        self.total -= &amount;
        if label.contains(char::is_numeric) {
            self.by_period.insert((amount.clone(), label), name.clone());
        } else if names_a_month(line.text("label")) {
            let key = (amount.clone(), label);
            self.by_month.insert(key, linter.day(line), name.clone());
        }
        self.by_amount.insert(amount, linter.day(line), name);
    }

    fn same_payment(&self, linter: &Linter<'_, '_, '_>, line: &Cells<'_>) -> Option<&str> {
        let amount = line.amount("amount");
        let recent = self
            .by_amount
            .near(&amount, linter.day(line), WITHIN_A_MONTH);
        let key = (amount, unmarked(line, "label"));
        let of_period = self.by_period.get(&key).map(String::as_str);
        let of_month = self.by_month.near(&key, linter.day(line), WITHIN_A_YEAR);
        recent.or(of_period).or(of_month)
    }
}

fn names_a_month(label: &str) -> bool {
    let label = fold::text(label);
    let mut words = label.split(|c: char| !c.is_alphabetic());
    words.any(|word| MONTHS.contains(word))
}

fn is_vat_link(link: &Cells<'_>, books: &Projection<'_, '_>) -> bool {
    books.profile.values.vat_link.as_deref() == Some(link.text("type"))
}

fn stored_payments(linter: &Linter<'_, '_, '_>) -> Paid {
    let books = linter.books;
    let mut paid = Paid {
        total: Amount::ZERO,
        by_amount: Dated::new(),
        by_period: HashMap::new(),
        by_month: Dated::new(),
    };
    let Some(snapshot) = books.snapshot else {
        return paid;
    };

    for line in &snapshot.bank.rows {
        let mut links = snapshot.bank_links.all(&line.key);
        if links.any(|link| is_vat_link(&link.cells, books)) {
            paid.insert(linter, &line.cells, stored_name(linter, line));
        }
    }
    paid
}

/// The manifest's bank lines that pay VAT, in its order. A link to an id that is neither an alias
/// nor in the snapshot is to the last line that was created.
fn drafted<'a, 'p>(books: &Projection<'a, 'p>) -> Vec<(&'a Step<'p>, &'a Cells<'p>)> {
    let mut by_alias = HashMap::new();
    let mut last = None;
    let mut payments = BTreeMap::new();
    for (step, action) in books.actions() {
        let entry = match action {
            Action::BankEntry { key, line, link } => {
                by_alias.insert(key, (step, line));
                last = Some((step, line));
                last.filter(|_| link.as_ref().is_some_and(|link| is_vat_link(link, books)))
            }
            Action::LinkBankLine(key, link) if is_vat_link(link, books) => {
                let is_new = books.snapshot.is_none_or(|own| own.bank.get(key).is_none());
                by_alias.get(key).copied().or(last.filter(|_| is_new))
            }
            _ => None,
        };
        if let Some((step, line)) = entry {
            payments.insert(step.index, (step, line));
        }
    }
    payments.into_values().collect()
}

/// The VAT on all sales, and a unit more, since a return rounds to the unit.
fn charged(books: &Projection<'_, '_>) -> Amount {
    let mut charged = Amount::from_cents(100);
    for invoice in books.invoices() {
        if !invoice.is_bill(books.profile) && !invoice.is_idle_draft(books.profile) {
            charged += &invoice.cells.amount("tax");
        }
    }
    charged
}
