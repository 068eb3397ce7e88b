//! What one transaction holds of a claim.

use gate_bank::{Statement, Transaction};
use gate_core::phrase;
use gate_values::{Date, currency};

use crate::{
    Source,
    anchor::{Anchor, Evidence, Found, Miss},
    claims::Claim,
    page::{self, PageText, single_spaced},
    rules::{DAY_ORDER, UNANCHORED},
    value::{Kind, Value},
};

/// Between two fields, so that no match runs from one into the next.
const FIELD_SEPARATOR: &str = "\n|\n";
/// How many lines of its file the last transaction is taken to have.
const LAST_LINES: usize = 50;
const LONGEST_DESCRIPTION: usize = 120;

/// A transaction, with where it is from.
pub(crate) struct Entry<'a> {
    pub(super) source: &'a Source,
    pub(super) statement: &'a Statement,
    /// Its place in the statement, from 1.
    pub(super) number: usize,
    pub(super) transaction: &'a Transaction,
}

impl Entry<'_> {
    /// Whether it holds each of the claims.
    pub(super) fn holds(&self, claims: &[&Claim]) -> Vec<bool> {
        let mut text = None;
        let holds = |claim: &&Claim| match &claim.value {
            _ if !claim.allows(&self.source.name) => false,
            Some(Value::Words(kind, wanted)) => {
                let text = text.get_or_insert_with(|| PageText::of_text(&self.text()));
                !text.find(*kind, wanted).is_empty()
            }
            _ => self.has_figure(claim),
        };
        claims.iter().map(holds).collect()
    }

    /// Whether the claim is its amount, or one of its dates.
    pub(super) fn has_figure(&self, claim: &Claim) -> bool {
        let own = self.transaction;
        match &claim.value {
            _ if !claim.allows(&self.source.name) => false,
            Some(Value::Amount(amount, wanted)) if own.amount == *amount => {
                let currencies = currency_of(own).zip(wanted.as_ref());
                currencies.is_none_or(|(own, wanted)| currency::agree(own, wanted))
            }
            Some(Value::Date(date)) => {
                let readings = [Some(*date), self.other_reading(*date)];
                readings
                    .into_iter()
                    .flatten()
                    .any(|date| self.has_date(date, &claim.name))
            }
            _ => false,
        }
    }

    /// The date with its day and month swapped, if the statement may mean that as well.
    fn other_reading(&self, date: Date) -> Option<Date> {
        if !self.statement.is_day_order_open || date.day() == date.month() {
            return None;
        }
        Date::new(date.year(), date.day(), date.month()).ok()
    }

    /// A claim named `value_date` must be the value date, and one named `booked_on` the booking
    /// date. A plain `date` may be either.
    fn has_date(&self, date: Date, claim_name: &str) -> bool {
        let booking = self.transaction.date;
        let value = self.transaction.value_date;
        let name = claim_name.to_lowercase();

        if name.contains("value") || name.contains("valeur") {
            value.or(booking) == Some(date)
        } else if name.contains("book") {
            booking.or(value) == Some(date)
        } else {
            booking == Some(date) || value == Some(date)
        }
    }

    /// Its fields that are words.
    fn text(&self) -> String {
        let own = self.transaction;
        let fields = own
            .counterparty
            .iter()
            .chain([&own.description])
            .chain(&own.references)
            .chain(&own.counterparty_iban)
            .chain(&own.account)
            .chain(&own.currency);
        Vec::from_iter(fields.map(|field| single_spaced([field.as_str()]))).join(FIELD_SEPARATOR)
    }

    /// The anchor of a claim that it holds, if it bears out the rest of the claim too. A quote may
    /// be of the file's own lines, or of what was read from them.
    pub(super) fn confirm(&self, claim: &Claim) -> Found {
        let anchor = Anchor {
            is_in_row: true,
            ..self.anchor(claim)
        };
        match &claim.value {
            Some(Value::Amount(_, Some(wanted))) if anchor.currency.is_none() => {
                return Err(super::no_currency(wanted, anchor));
            }
            Some(Value::Date(date)) if self.other_reading(*date).is_some() => {
                let why = phrase!(
                    "is one of two readings of the statement's date: set `dates` to \
                           day-first or month-first",
                    "est l'une des deux lectures de la date du relevé : réglez `dates` sur \
                     `day-first` ou `month-first`"
                );
                return Err(Miss::new(&DAY_ORDER, why, Some(anchor)));
            }
            _ => {}
        }
        super::check_page(claim, &anchor)?;
        let Some(quote) = &claim.quote else {
            return Ok(anchor);
        };

        let quotable = [self.lines_in_file(), self.text(), anchor.quote.clone()];
        let quotable = PageText::of_text(&quotable.join(FIELD_SEPARATOR));
        if quotable.find(Kind::Text, &page::folded(quote)).is_empty() {
            let why = phrase!(
                "has a quote that is not in its transaction",
                "a une citation qui ne figure pas dans son opération"
            );
            return Err(Miss::new(&UNANCHORED, why, Some(anchor)));
        }
        Ok(anchor)
    }

    fn lines_in_file(&self) -> String {
        // A workbook has no lines.
        let Some(Ok(file)) = gate_bank::decode(&self.source.bytes) else {
            return String::new();
        };

        if let Some(span) = self.transaction.span.clone() {
            return single_spaced(file.get(span).unwrap_or_default().lines());
        }

        let first = self.transaction.line.unwrap_or(1) as usize;
        let next = self.statement.transactions.get(self.number);
        let count = match next.and_then(|next| next.line) {
            // A fee shares its line with the transaction that it is for.
            Some(next_line) => (next_line as usize).saturating_sub(first).max(1),
            None => LAST_LINES,
        };
        single_spaced(file.lines().skip(first.saturating_sub(1)).take(count))
    }

    pub(super) fn anchor(&self, claim: &Claim) -> Anchor {
        let own = self.transaction;
        let date = own.date.or(own.value_date);
        let date = date.map(|date| date.to_string()).unwrap_or_default();
        let counterparty = own.counterparty.as_deref().unwrap_or_default();
        let words = single_spaced([counterparty, &own.description]);
        let words: String = words.chars().take(LONGEST_DESCRIPTION).collect();

        let quote = format!("{date} {} {words}", own.amount).trim().to_owned();
        let text = match claim.kind {
            Kind::Amount => own.amount.to_string(),
            Kind::Date => date,
            _ => words,
        };
        Anchor {
            line: own.line,
            sheet: own.sheet.clone(),
            transaction: Some(self.number),
            fresh: Some(self.source.is_fresh),
            is_pending: own.is_pending,
            currency: currency_of(own)
                .filter(|_| claim.kind == Kind::Amount)
                .map(str::to_owned),
            ..Anchor::new(self.source, Evidence::Transaction, text, quote)
        }
    }
}

/// Its code, or else a sign such as `$`.
pub(super) fn currency_of(transaction: &Transaction) -> Option<&str> {
    transaction
        .currency
        .as_deref()
        .or(transaction.currency_sign)
}
