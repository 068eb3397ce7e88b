//! Counts where two extractions differ.

use std::collections::BTreeSet;

use gate_core::{Context, Finding, Findings, GateError, Location, Phrase, phrase};
use gate_events::atoms::DisagreementRun;
use serde_json::Value;

use super::{DIFFERS, DisagreementInput, ESCALATED, STRAY, UNKNOWN_FIELD};
use crate::{
    Comparison,
    cases::Cases,
    compare::{Comparer, Field, State},
};

/// How many escalated documents the summary names.
const MOST_NAMED: usize = 1000;

pub(super) struct Tally {
    pub(super) run: DisagreementRun,
    /// The sum of the squares of each document's disagreements.
    pub(super) squares: u64,
    pub(super) escalated: Vec<String>,
    pub(super) findings: Findings,
}

impl Tally {
    pub(super) fn of(
        input: &DisagreementInput,
        comparison: &Comparison,
        cx: &Context,
    ) -> Result<Self, GateError> {
        let first = Cases::of(&input.first)?.required("first")?;
        let second = Cases::of(&input.second)?.required("second")?;
        let comparer = Comparer::new(comparison);
        let mut tally = Self {
            run: DisagreementRun::default(),
            squares: 0,
            escalated: Vec::new(),
            findings: cx.findings(),
        };
        for side in [&first, &second] {
            side.report_strays(&STRAY, |_| true, &mut tally.findings);
        }

        let names = BTreeSet::from_iter(first.files.keys().chain(second.files.keys()));
        let mut never_seen = comparer.critical.names();
        for &name in &names {
            cx.checkpoint(tally.run.documents, names.len() as u64)?;
            let one = first.output(name);
            let other = second.output(name);
            let document = Document::compare(&one, &other, &comparer);

            let places = document.fields.iter().map(|field| &field.place);
            let absent = comparer.critical.unused(places);
            never_seen.retain(|name| absent.contains(name));

            let file = first.files.get(name).or(second.files.get(name));
            let location = file.map(|file| file.location()).unwrap_or_default();
            tally.add(name, location, document, &comparer);
        }

        for name in never_seen {
            let message = phrase!(
                "no document has the critical field `{name}`",
                "aucune pièce n'a le champ critique `{name}`"
            );
            tally.findings.push(Finding::new(&UNKNOWN_FIELD, message));
        }
        Ok(tally)
    }

    fn add(
        &mut self,
        name: &str,
        location: Location,
        mut document: Document<'_>,
        comparer: &Comparer,
    ) {
        document.fields.retain(|field| !field.is_blank());
        let Document { fields, mut fault } = document;
        if fault.is_none() && fields.is_empty() {
            fault = Some(phrase!(
                "neither extraction has a value",
                "aucune des deux extractions n'a de valeur"
            ));
        }
        let differing = Vec::from_iter(fields.iter().filter(|field| field.state != State::Right));

        let disagreements = differing.len() as u64;
        self.run.documents += 1;
        self.run.fields += fields.len() as u64;
        self.run.disagreements += disagreements;
        self.squares += disagreements * disagreements;

        if fault.is_some() || differing.iter().any(|field| comparer.is_critical(field)) {
            self.run.escalations += 1;
            if self.escalated.len() < MOST_NAMED {
                self.escalated.push(name.to_owned());
            }
        }

        if let Some(why) = fault {
            let finding = Finding::new(&ESCALATED, phrase!("{name}: {why}", "{name} : {why:#}"));
            self.findings.push(finding.at(location));
            return;
        }
        for field in differing {
            let location = location.clone().pointer(&field.place.pointer);
            self.findings
                .push(difference(name, field, comparer).at(location));
        }
    }
}

/// The two extractions of one document.
struct Document<'a> {
    fields: Vec<Field<'a>>,
    /// Why one of them cannot be used. Every field of the other then counts as a disagreement.
    fault: Option<Phrase>,
}

impl<'a> Document<'a> {
    fn compare(
        first: &'a Result<Value, Phrase>,
        second: &'a Result<Value, Phrase>,
        comparer: &Comparer,
    ) -> Self {
        let fields = match (first, second) {
            (Ok(first), Ok(second)) => comparer.fields(first, Some(second)),
            (Ok(only), Err(_)) | (Err(_), Ok(only)) => comparer.fields(only, None),
            (Err(_), Err(_)) => Vec::new(),
        };
        let fault = match (first, second) {
            (Err(why), _) => Some(phrase!(
                "in the first extraction, {why}",
                "dans la première extraction, {why:#}"
            )),
            (_, Err(why)) => Some(phrase!(
                "in the second extraction, {why}",
                "dans la seconde extraction, {why:#}"
            )),
            _ => None,
        };
        Self { fields, fault }
    }
}

fn difference(case: &str, field: &Field<'_>, comparer: &Comparer) -> Finding {
    let rule = if comparer.is_critical(field) {
        &ESCALATED
    } else {
        &DIFFERS
    };
    let [one, other] = field.worded();
    let name = field.place.name();
    let hint = comparer.ambiguity(field);
    let message = phrase!(
        "{case}: {name} is {one} in the first extraction, and {other} in the second{hint}",
        "{case} : {name:#} est {one:#} dans la première extraction, et {other:#} dans \
         la seconde{hint:#}"
    );
    Finding::new(rule, message)
}
