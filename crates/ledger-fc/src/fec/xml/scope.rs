//! The values that bear on a `ligne`: its own, its entry's and its journal's. Together they make
//! one posting.

use gate_core::say;

use super::{
    grammar::Element,
    values::{self, Violation},
};
use crate::fec::{
    Regime,
    cell::{self, Day},
    check::{Part, Year},
    faults::{Fault, Line},
    field::{
        FIELDS,
        Field::{self, *},
        Fields, PerField,
    },
    posting::{Certainty, LineChecker, Posting, Requirements},
    rules::Kind,
    wording,
};

struct Value {
    /// As a flat file would spell it.
    text: Vec<u8>,
    line: Line,
}

pub(super) struct Scope {
    values: PerField<Value>,
    given: Fields,
    /// The values whose faults are reported: against the schema, or with an earlier `ligne`.
    reported: Fields,
    entry_line: Line,
    has_reported_client: bool,
}

impl Scope {
    pub(super) fn new() -> Self {
        Self {
            values: PerField(
                [const {
                    Value {
                        text: Vec::new(),
                        line: 0,
                    }
                }; FIELDS],
            ),
            given: Fields::default(),
            reported: Fields::default(),
            entry_line: 0,
            has_reported_client: false,
        }
    }

    /// Forgets the values of the last element of this kind.
    pub(super) fn enter(&mut self, element: Element, line: Line) {
        for child in element.children() {
            if let Element::Value(field) = child.element {
                self.values[field].text.clear();
                self.values[field].line = line;
                self.given = self.given - Fields::of(&[field]);
                self.reported = self.reported - Fields::of(&[field]);
            }
        }
        if element == Element::Ecriture {
            self.entry_line = line;
        }
    }

    /// Keeps a value. If it departs from the schema, the caller reports that.
    pub(super) fn set(&mut self, field: Field, line: Line, text: &str) -> Option<Violation> {
        self.set_blank(field, line);
        let violation = values::respell(field, text, &mut self.values[field].text);
        self.reported.add_if(field, violation.is_some());
        violation
    }

    /// Keeps a value that the schema does not judge. The rules of flat files still do.
    pub(super) fn set_free(&mut self, field: Field, line: Line, text: &str) {
        self.set_blank(field, line);
        values::respell(field, text, &mut self.values[field].text);
    }

    pub(super) fn set_blank(&mut self, field: Field, line: Line) {
        self.given.add_if(field, true);
        self.values[field].line = line;
    }

    /// The journal's code and the entry's number.
    pub(super) fn entry(&self) -> [&[u8]; 2] {
        [
            &self.values[JournalCode].text,
            &self.values[EcritureNum].text,
        ]
    }

    fn is_by_sens(&self) -> bool {
        self.given.has(Montant) || self.given.has(Sens)
    }

    pub(super) fn has_amount(&self) -> bool {
        let given = self.given;
        if self.is_by_sens() {
            given.has(Montant) && given.has(Sens)
        } else {
            given.has(Debit) || given.has(Credit)
        }
    }

    pub(super) fn post(
        &mut self,
        line: Line,
        part: &Part<'_>,
        closing: Option<Day>,
        year: &mut Year,
    ) {
        let regime = year.regime;
        let given = self.given;
        let has_amount = self.has_amount();
        let omits_client = regime == Regime::Bnct && !given.has(NatOp) && !given.has(IdClient);
        if omits_client && !self.has_reported_client {
            self.has_reported_client = true;
            year.faults.reject(Kind::TcdOnlyRejection, |lang| {
                let message = say!(
                    lang,
                    "NatOp and IdClient are left out, which the schema allows and Test Compta \
                     Demat does not",
                    "NatOp et IdClient sont omis, ce que le schéma permet mais que Test Compta \
                     Demat refuse"
                );
                Fault::new(message)
                    .at(self.entry_line, None)
                    .identified_by("client")
            });
        }

        let requirements = Requirements::new(
            part.config,
            regime,
            regime.columns(self.is_by_sens()).collect(),
            closing,
        );
        let cells = PerField(
            self.values
                .0
                .each_ref()
                .map(|value| cell::trim(&value.text, false)),
        );
        let mut checker = LineChecker::new(requirements);
        let posting = checker.check(&cells);
        for field in (given - self.reported)
            .iter()
            .filter(|field| cells[*field].contains(&b'|'))
        {
            checker.tcd.reject(Kind::TcdOnlyRejection);
            checker.flag(Kind::TcdOnlyRejection, field);
        }

        let Year { books, faults, .. } = year;
        faults.tcd.extend(checker.tcd);
        for &fault in &checker.faults {
            let Some(field) = fault.field else { continue };
            // The grammar reports an element that is missing.
            let is_missing = fault.kind == Kind::FieldEmpty && !given.has(field)
                || fault.kind == Kind::LineZeroAmount && !has_amount;
            if !self.reported.has(field) && !is_missing {
                faults.raise_in(fault.kind, fault.field, |lang| {
                    wording::of_line_fault(fault, &cells, &requirements, lang)
                        .at(self.values[field].line, field)
                });
            }
        }

        // Entries come by journal, not in order of validation; and a matching code covers a whole
        // entry, not one account.
        let certainty = if has_amount {
            posting.certainty
        } else {
            Certainty::Entry
        };
        let posting = Posting {
            validated: None,
            letter: &[],
            certainty,
            ..posting
        };
        books.post(&posting, line, self.entry_line, faults);
        if let Some(listener) = part.listener {
            listener(&posting, line);
        }
        self.reported = Fields::of(&Field::ALL);
    }
}
