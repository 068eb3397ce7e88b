//! The rules that need more than one line. Memory grows with entries and accounts, never with their
//! text.

mod accounts;
mod entries;
mod journals;
mod labels;
mod lettrage;
mod names;
mod numbering;
mod period;
mod sequence;

use std::iter::Sum;

use gate_core::{Lang, Severity, say};
use gate_values::Amount;

use super::{
    cell::Day,
    faults::{Fault, Faults, Line},
    field::Field,
    posting::{Certainty, Posting},
    rules::Kind,
    unbalanced::Unbalanced,
};
use accounts::Accounts;
use entries::Entries;
pub(super) use entries::entry_name;
use journals::Journals;
#[cfg(feature = "coherence")]
pub(super) use journals::opens_year;
use labels::Labels;

#[derive(Default)]
pub(super) struct Books {
    journals: Journals,
    entries: Entries,
    accounts: Accounts,
    labels: Labels,
    last_validated: Option<Day>,
    data_lines: u64,
    /// The least certainty in any line, if not whole, and the first line that had less than whole.
    uncertainty: Option<(Certainty, Line)>,
}

/// The books once every line is in.
pub(super) struct ClosedBooks {
    pub(super) data_lines: u64,
    pub(super) entries: usize,
    /// The first ones.
    pub(super) unbalanced: Vec<Unbalanced>,
    pub(super) totals: Totals,
    pub(super) totals_complete: bool,
    pub(super) journals: Vec<Row>,
    pub(super) months: Vec<Row>,
    pub(super) accounts: Vec<Row>,
}

/// Totals, after the two cells that name them.
pub(super) type Row = ([String; 2], Totals);

impl Books {
    /// `entry_line` is where the posting's entry would be said to begin: in XML, that is not the
    /// posting's own line.
    #[inline]
    pub(super) fn post(
        &mut self,
        posting: &Posting<'_>,
        line: Line,
        entry_line: Line,
        faults: &mut Faults,
    ) {
        self.data_lines += 1;
        if posting.certainty < Certainty::Whole {
            self.note_uncertain(posting.certainty, line);
        }
        if posting.certainty == Certainty::Nothing {
            return self.entries.note_unread(line);
        }

        let journal = self.journals.post(posting, line, &mut self.labels, faults);
        self.entries
            .post(posting, journal, line, entry_line, faults);
        self.accounts.post(posting, line, &mut self.labels, faults);

        if let Some(validated) = posting.validated
            && let Some(last) = self.last_validated.replace(validated)
            && validated < last
        {
            faults.raise(Kind::ValiddateOrder, |lang| {
                let message = say!(
                    lang,
                    "validated on {validated}, after a line validated on {last}",
                    "validée le {validated}, à la suite d'une ligne validée le {last}"
                );
                Fault::new(message)
                    .at(line, Field::ValidDate)
                    .identified_by(posting.journal)
                    .identified_by(posting.number)
                    .identified_by(validated.to_string())
            });
        }
    }

    /// Notes that an unknown number of lines after this one could not be read.
    pub(super) fn note_unread_stretch(&mut self, after: Line) {
        self.note_uncertain(Certainty::Nothing, 0);
        self.entries.note_unread(after);
        self.entries.is_partial = true;
    }

    fn note_uncertain(&mut self, certainty: Certainty, line: Line) {
        let (least, _) = self.uncertainty.get_or_insert((certainty, line));
        *least = certainty.min(*least);
    }

    pub(super) fn data_lines(&self) -> u64 {
        self.data_lines
    }

    /// For a year whose opening date is not given.
    pub(super) fn check_period(&self, closing: Day, faults: &mut Faults) {
        self.entries
            .check_period(closing, &self.journals.codes(), faults);
    }

    #[cfg(feature = "coherence")]
    pub(super) fn has_unread_stretch(&self) -> bool {
        self.entries.is_partial
    }

    pub(super) fn close(self, faults: &mut Faults) -> ClosedBooks {
        let (entries, unbalanced) = self.entries.close(&self.journals.codes(), faults);
        self.labels.close(faults);
        let (journals, months) = self.journals.close();
        let totals: Totals = journals.iter().map(|(_, totals)| totals).sum();
        match self.uncertainty {
            None => {
                self.accounts.check_lettrage(faults);
                check_balance(&totals, faults);
            }
            Some(_) if self.data_lines == 0 && faults.is_failing() => {}
            Some((_, line)) => report_unchecked(line, &totals, faults),
        }
        ClosedBooks {
            data_lines: self.data_lines,
            entries,
            unbalanced,
            totals,
            totals_complete: self
                .uncertainty
                .is_none_or(|(least, _)| least >= Certainty::Guess),
            journals,
            months,
            accounts: self.accounts.close(),
        }
    }
}

/// Acknowledging the fault that stopped a check must not turn unchecked books into a pass.
fn report_unchecked(line: Line, totals: &Totals, faults: &mut Faults) {
    let severity = if faults.is_failing() {
        Severity::Info
    } else {
        Severity::Warning
    };
    faults.raise(Kind::NotChecked, |lang| {
        let message = say!(
            lang,
            "some amounts could not be read for sure: the balance of their entries, of lettrage \
             and of the file was not checked",
            "des montants n'ont pu être lus avec certitude : l'équilibre de leurs écritures, du \
             lettrage et du fichier n'a pas été contrôlé"
        );
        let fault = Fault::new(message)
            .severity(severity)
            .identified_by(totals.debit.to_string())
            .identified_by(totals.credit.to_string());
        if line > 0 {
            fault.at(line, None)
        } else {
            fault
        }
    });
}

fn check_balance(totals: &Totals, faults: &mut Faults) {
    let balance = totals.balance();
    if !balance.is_zero() {
        faults.raise(Kind::FileUnbalanced, |lang| {
            let excess = excess(&balance, lang);
            let debit = lang.number(&totals.debit);
            let credit = lang.number(&totals.credit);
            let message = say!(
                lang,
                "over the whole year, {excess} ({debit} against {credit})",
                "sur tout l'exercice, {excess} ({debit} contre {credit})"
            );
            Fault::new(message).identified_by(balance.to_string())
        });
    }
}

/// Words a balance that should be zero.
fn excess(balance: &Amount, lang: Lang) -> String {
    let by = lang.number(balance.abs());
    if balance.is_negative() {
        say!(
            lang,
            "credits exceed debits by {by}",
            "les crédits dépassent les débits de {by}"
        )
    } else {
        say!(
            lang,
            "debits exceed credits by {by}",
            "les débits dépassent les crédits de {by}"
        )
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Totals {
    pub(super) lines: u64,
    pub(super) debit: Amount,
    pub(super) credit: Amount,
}

impl Totals {
    #[inline]
    fn add(&mut self, posting: &Posting<'_>) {
        self.lines += 1;
        self.debit += &posting.debit;
        self.credit += &posting.credit;
    }

    /// Debits less credits.
    pub(super) fn balance(&self) -> Amount {
        self.debit.clone() - &self.credit
    }
}

impl<'a> Sum<&'a Self> for Totals {
    fn sum<I: Iterator<Item = &'a Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            lines: sum.lines + part.lines,
            debit: sum.debit + &part.debit,
            credit: sum.credit + &part.credit,
        })
    }
}
