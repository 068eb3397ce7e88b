//! Counts where two extractions differ.

use std::collections::BTreeSet;

use gate_core::{Context, Finding, Findings, GateError};
use gate_events::atoms::DisagreementRun;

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
        let (first, second) = (
            Cases::of(&input.first)?.required("first")?,
            Cases::of(&input.second)?.required("second")?,
        );
        let names = BTreeSet::from_iter(first.files.keys().chain(second.files.keys()));
        let comparer = Comparer::new(comparison);
        let mut tally = Self {
            run: Default::default(),
            squares: 0,
            escalated: Vec::new(),
            findings: cx.findings(),
        };
        [&first, &second]
            .iter()
            .for_each(|side| side.report_strays(&STRAY, |_| true, &mut tally.findings));
        let mut unseen = comparer.critical.names();
        for name in &names {
            cx.checkpoint(tally.run.documents, names.len() as u64)?;
            let file = first.files.get(*name).or(second.files.get(*name));
            let at = file.map(|file| file.location()).unwrap_or_default();
            let outputs = [first.output(name), second.output(name)];
            let (mut fields, lost) = match &outputs {
                [Ok(one), Ok(other)] => (comparer.fields(one, Some(other)), None),
                [Ok(one), Err(why)] => (
                    comparer.fields(one, None),
                    Some(format!("in the second extraction, {why}")),
                ),
                [Err(why), other] => {
                    let fields = other
                        .iter()
                        .flat_map(|other| comparer.fields(other, None))
                        .collect();
                    (fields, Some(format!("in the first extraction, {why}")))
                }
            };
            let unused = comparer
                .critical
                .unused(fields.iter().map(|field| &field.place));
            unseen.retain(|name| unused.contains(name));
            fields.retain(|field| !field.is_blank());
            let lost = lost.or_else(|| {
                fields
                    .is_empty()
                    .then(|| "neither extraction has a value".to_owned())
            });
            let differing =
                Vec::from_iter(fields.iter().filter(|field| field.state != State::Right));
            let is_escalated =
                lost.is_some() || differing.iter().any(|field| comparer.is_critical(field));
            tally.count(
                name,
                fields.len() as u64,
                differing.len() as u64,
                is_escalated,
            );
            match lost {
                Some(why) => tally
                    .findings
                    .push(Finding::new(&ESCALATED, format!("{name}: {why}")).at(at)),
                None => differing.iter().for_each(|field| {
                    tally.findings.push(
                        difference(name, field, &comparer)
                            .at(at.clone().pointer(&field.place.pointer)),
                    );
                }),
            }
        }
        for name in unseen {
            tally.findings.push(Finding::new(
                &UNKNOWN_FIELD,
                format!("no document has the critical field `{name}`"),
            ));
        }
        Ok(tally)
    }

    fn count(&mut self, name: &str, fields: u64, disagreements: u64, is_escalated: bool) {
        self.run.documents += 1;
        self.run.escalations += u64::from(is_escalated);
        self.run.fields += fields;
        self.run.disagreements += disagreements;
        self.squares += disagreements * disagreements;
        if is_escalated && self.escalated.len() < MOST_NAMED {
            self.escalated.push(name.to_owned());
        }
    }
}

fn difference(name: &str, field: &Field<'_>, comparer: &Comparer) -> Finding {
    let (rule, [one, other]) = (
        if comparer.is_critical(field) {
            &ESCALATED
        } else {
            &DIFFERS
        },
        field.shown(),
    );
    let (field, doubt) = (field.place.name(), comparer.doubt(field));
    Finding::new(
        rule,
        format!(
            "{name}: {field} is {one} in the first extraction, and {other} in the second{doubt}"
        ),
    )
}
