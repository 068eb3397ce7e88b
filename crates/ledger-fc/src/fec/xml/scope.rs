//! The values that bear on a `ligne`: its own, its entry's and its journal's. Together they make one posting.

use gate_core::say;

use super::{
    grammar::Element,
    values::{self, Departure},
};
use crate::fec::{
    FecConfig, Regime,
    cell::{self, Day},
    faults::{Fault, Line},
    field::{
        FIELDS,
        Field::{self, *},
        Fields, PerField,
    },
    posting::{Inspector, Posting, Terms, Trust},
    reading::Year,
    rules::Kind,
    wording,
};

pub(super) struct Scope {
    /// The flat spelling of each value, and its line.
    values: PerField<(Vec<u8>, Line)>,
    given: Fields,
    /// The values whose faults are reported: against the schema, or with an earlier `ligne`.
    reported: Fields,
    entry_line: Line,
    omits_client: bool,
}

impl Scope {
    pub(super) fn new() -> Self {
        Self {
            values: PerField([const { (Vec::new(), 0) }; FIELDS]),
            given: Fields::default(),
            reported: Fields::default(),
            entry_line: 0,
            omits_client: false,
        }
    }

    /// Forgets the values of the last element of this kind.
    pub(super) fn enter(&mut self, element: Element, line: Line) {
        for child in element.children() {
            if let Element::Value(field) = child.element {
                self.values[field].0.clear();
                self.values[field].1 = line;
                self.given = self.given - Fields::of(&[field]);
                self.reported = self.reported - Fields::of(&[field]);
            }
        }
        if element == Element::Ecriture {
            self.entry_line = line;
        }
    }

    /// Keeps a value. If it departs from the schema, the caller reports that.
    pub(super) fn set(&mut self, field: Field, line: Line, text: &str) -> Option<Departure> {
        self.set_blank(field, line);
        let departure = values::respell(field, text, &mut self.values[field].0);
        self.reported.add_if(field, departure.is_some());
        departure
    }

    pub(super) fn set_blank(&mut self, field: Field, line: Line) {
        self.given.add_if(field, true);
        self.values[field].1 = line;
    }

    /// The journal's code and the entry's number.
    pub(super) fn entry(&self) -> [&[u8]; 2] {
        [&self.values[JournalCode].0, &self.values[EcritureNum].0]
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
        config: &FecConfig,
        closing: Option<Day>,
        year: &mut Year,
    ) {
        let (regime, given, has_amount) = (year.regime, self.given, self.has_amount());
        let omits_client = regime == Regime::Bnct && !given.has(NatOp) && !given.has(IdClient);
        if omits_client && !std::mem::replace(&mut self.omits_client, true) {
            year.faults.reject(Kind::TcdOnlyRejection, |lang| {
                let message = say!(
                    lang,
                    "NatOp and IdClient are left out, which the schema allows and Test Compta Demat does not",
                    "NatOp et IdClient sont omis, ce que le schéma permet mais que Test Compta Demat refuse"
                );
                Fault::new(message).at(self.entry_line, None).about("client")
            });
        }
        let terms = Terms::new(
            config,
            regime,
            Fields::of(&Vec::from_iter(regime.columns(self.is_by_sens()))),
            closing,
        );
        let cells = PerField(
            self.values
                .0
                .each_ref()
                .map(|(value, _)| cell::trim(value, false)),
        );
        let mut inspector = Inspector::new(terms);
        let posting = inspector.inspect(&cells);
        for field in (given - self.reported)
            .iter()
            .filter(|field| cells[*field].contains(&b'|'))
        {
            inspector.tcd.reject(Kind::TcdOnlyRejection);
            inspector.mark_if(true, Kind::TcdOnlyRejection, field);
        }
        let Year { books, faults, .. } = year;
        faults.tcd.extend(inspector.tcd);
        for (mark, field) in inspector
            .marks
            .iter()
            .filter_map(|mark| Some((*mark, mark.field?)))
        {
            // The grammar reports an element that is missing.
            let is_missing = mark.kind == Kind::FieldEmpty && !given.has(field)
                || mark.kind == Kind::LineZeroAmount && !has_amount;
            if !self.reported.has(field) && !is_missing {
                faults.raise(mark.kind, |lang| {
                    wording::of_mark(mark, &cells, &terms, lang).at(self.values[field].1, field)
                });
            }
        }
        // Entries come by journal, not in order of validation; and a matching code covers a whole entry, not one account.
        let trust = if has_amount {
            posting.trust
        } else {
            Trust::Entry
        };
        books.post(
            &Posting {
                validated: None,
                letter: &[],
                trust,
                ..posting
            },
            line,
            self.entry_line,
            faults,
        );
        self.reported = Fields::of(&Field::ALL);
    }
}
