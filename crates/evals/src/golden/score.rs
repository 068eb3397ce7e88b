//! Counts what is right, one case at a time.

use std::collections::{BTreeMap, BTreeSet};

use gate_core::{Artifact, Context, Findings, GateError, Rule, did_you_mean};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    GoldenInput,
    cases::{Cases, read_json},
    compare::{Comparer, Field, Selection, State},
    words::share,
};

/// How many field names are remembered, to suggest one for a misspelt name.
const MOST_SUGGESTED: usize = 1000;

/// A golden set, with the outputs to score.
pub(crate) struct Set {
    expected: Cases,
    actual: Cases,
    judged: Cases,
}

/// One case, scored.
pub(crate) struct Case<'a> {
    pub(crate) name: &'a str,
    pub(crate) file: &'a Artifact,
    pub(crate) fields: Vec<Field<'a>>,
    pub(crate) fault: Option<Fault>,
}

/// Why a case's fields were not compared.
pub(crate) enum Fault {
    Malformed(String),
    NoOutput(String),
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Tally {
    pub(crate) critical: Count,
    pub(crate) fields: Count,
    pub(crate) documents: Count,
    pub(crate) wrong: u64,
    pub(crate) missing: u64,
    pub(crate) invented: u64,
    pub(crate) no_output: u64,
    pub(crate) malformed: u64,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Count {
    pub(crate) right: u64,
    pub(crate) total: u64,
}

impl Set {
    pub(crate) fn of(input: &GoldenInput) -> Result<Self, GateError> {
        let expected = Cases::of(&input.expected)?.required("expected")?;
        Ok(Self {
            expected,
            actual: Cases::of(&input.actual)?,
            judged: Cases::of(&input.judged)?,
        })
    }

    pub(crate) fn has(&self, case: &str) -> bool {
        self.expected.files.contains_key(case)
    }

    pub(super) fn report_strays(&self, rule: &Rule, findings: &mut Findings) {
        for cases in [&self.expected, &self.actual, &self.judged] {
            cases.report_strays(rule, |name| self.has(name), findings);
        }
    }

    /// Shows each case to `visit`, and keeps none.
    pub(crate) fn score(
        &self,
        comparer: &Comparer,
        cx: &Context,
        mut visit: impl FnMut(&Case<'_>),
    ) -> Result<Tally, GateError> {
        let (mut tally, mut known) = (Tally::default(), BTreeSet::new());
        let mut unseen = comparer.named.names();
        for (name, file) in &self.expected.files {
            cx.checkpoint(tally.documents.total, self.expected.files.len() as u64)?;
            let (expected, actual) = (read_expected(file), self.actual.output(name));
            let fields = expected
                .iter()
                .flat_map(|expected| comparer.fields(expected, actual.as_ref().ok()))
                .collect();
            let mut case = Case {
                name,
                file,
                fields,
                fault: None,
            };
            if !unseen.is_empty() {
                let places = case
                    .fields
                    .iter()
                    .filter(|field| field.expected.is_some())
                    .map(|field| &field.place);
                let unused = comparer.named.unused(places.clone());
                unseen.retain(|name| unused.contains(name));
                let room = MOST_SUGGESTED.saturating_sub(known.len());
                known.extend(places.take(room).map(|place| place.dotted()));
            }
            case.fault = match (&expected, &actual, self.judged.files.get(name)) {
                (Err(why), ..) => Some(Fault::Malformed(why.clone())),
                (_, Err(why), _) => Some(Fault::NoOutput(why.clone())),
                (.., Some(verdicts)) => overrule(&mut case.fields, verdicts).err().map(|why| {
                    Fault::Malformed(format!("the scorer's verdicts cannot be used: {why}"))
                }),
                (.., None) => None,
            };
            tally.add(&case, comparer);
            visit(&case);
        }
        match unseen.first() {
            // A malformed case may be the one that has the field, and fails the set as it is.
            Some(name) if tally.malformed == 0 => {
                let hint = did_you_mean(name, known.iter().map(String::as_str));
                Err(GateError::Setting(format!(
                    "no case has the field `{name}`, which `critical` or `kinds` names; {hint}"
                )))
            }
            _ => Ok(tally),
        }
    }
}

pub(crate) fn read_expected(file: &Artifact) -> Result<Value, String> {
    match read_json(file)? {
        Value::Object(fields) if fields.is_empty() => Err("it has no field".to_owned()),
        value => Ok(value),
    }
}

/// Lets a scorer have the last word on the fields that it names.
fn overrule(fields: &mut Vec<Field<'_>>, verdicts: &Artifact) -> Result<(), String> {
    let verdicts: BTreeMap<String, bool> = serde_json::from_value(read_json(verdicts)?)
        .map_err(|_| "each field needs true or false")?;
    for (name, is_right) in verdicts {
        let named = Selection::new(&[name]);
        if let Some(name) = named
            .unused(fields.iter().map(|field| &field.place))
            .first()
        {
            return Err(format!("neither side has a field `{name}`"));
        }
        // An extra field that the scorer allows is no fault, and earns nothing.
        fields.retain(|field| {
            !(is_right && field.state == State::Invented && named.covers(&field.place))
        });
        for field in fields.iter_mut().filter(|field| named.covers(&field.place)) {
            field.state = match (is_right, field.state) {
                (true, _) => State::Right,
                (false, State::Right) => State::Wrong,
                (false, fault) => fault,
            };
        }
    }
    Ok(())
}

impl Case<'_> {
    pub(super) fn is_right(&self) -> bool {
        self.fault.is_none() && self.fields.iter().all(|field| field.state == State::Right)
    }
}

impl Tally {
    fn add(&mut self, case: &Case<'_>, comparer: &Comparer) {
        self.documents.add(case.is_right());
        self.malformed += u64::from(matches!(case.fault, Some(Fault::Malformed(_))));
        if let Some(Fault::NoOutput(_)) = case.fault {
            self.no_output += 1;
            // A crash is never free.
            self.critical.total +=
                u64::from(!case.fields.iter().any(|field| comparer.is_critical(field)));
        }
        for field in &case.fields {
            self.fields.add(field.state == State::Right);
            if comparer.is_critical(field) {
                self.critical.add(field.state == State::Right);
            }
            self.wrong += u64::from(field.state == State::Wrong);
            self.missing += u64::from(field.state == State::Missing);
            self.invented += u64::from(field.state == State::Invented);
        }
    }

    pub(crate) fn reaches(&self, bar: f64) -> bool {
        self.critical.total > 0 && self.critical.share() >= bar
    }

    pub(crate) fn passes(&self, bar: f64) -> bool {
        self.reaches(bar) && self.malformed == 0
    }

    pub(crate) fn faults(&self) -> String {
        format!(
            "{} wrong, {} missing, {} invented",
            self.wrong, self.missing, self.invented
        )
    }
}

impl Count {
    fn add(&mut self, is_right: bool) {
        self.right += u64::from(is_right);
        self.total += 1;
    }

    pub(crate) fn share(self) -> f64 {
        share(self.right, self.total)
    }
}
