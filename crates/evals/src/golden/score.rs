//! Counts what is right, one case at a time.

use std::collections::{BTreeMap, BTreeSet};

use gate_core::{Artifact, Context, Findings, GateError, Phrase, Rule, did_you_mean, phrase};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    GoldenInput,
    cases::{Cases, read_json},
    compare::{Comparer, Field, Selection, State},
    display::share,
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
    Malformed(Phrase),
    NoOutput(Phrase),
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

    /// Scores each case and shows it to `visit`. No case is kept, so memory does not grow with the
    /// set.
    pub(crate) fn score(
        &self,
        comparer: &Comparer,
        cx: &Context,
        mut visit: impl FnMut(&Case<'_>),
    ) -> Result<Tally, GateError> {
        let mut tally = Tally::default();
        let mut spelling = SpellCheck::new(&comparer.named);
        for (name, file) in &self.expected.files {
            cx.checkpoint(tally.documents.total, self.expected.files.len() as u64)?;
            let expected = read_expected(file);
            let actual = self.actual.output(name);
            let mut fields = match &expected {
                Ok(expected) => comparer.fields(expected, actual.as_ref().ok()),
                Err(_) => Vec::new(),
            };
            spelling.see(&fields);

            let fault = match (&expected, &actual) {
                (Err(why), _) => Some(Fault::Malformed(why.clone())),
                (_, Err(why)) => Some(Fault::NoOutput(why.clone())),
                _ => self.apply_scorer(name, &mut fields).err(),
            };
            let case = Case {
                name,
                file,
                fields,
                fault,
            };
            tally.add(&case, comparer);
            visit(&case);
        }

        // A malformed case may be the one that has the field, and fails the set as it is.
        if tally.malformed == 0 {
            spelling.finish()?;
        }
        Ok(tally)
    }

    fn apply_scorer(&self, case: &str, fields: &mut Vec<Field<'_>>) -> Result<(), Fault> {
        let Some(verdicts) = self.judged.files.get(case) else {
            return Ok(());
        };
        apply_verdicts(fields, verdicts).map_err(|why| {
            Fault::Malformed(phrase!(
                "the scorer's verdicts cannot be used: {why}",
                "les verdicts du correcteur sont inutilisables : {why:#}"
            ))
        })
    }
}

/// Finds a field that the settings name and no right answer has, such as `totl`.
struct SpellCheck<'a> {
    named: &'a Selection,
    never_seen: Vec<&'a str>,
    suggestions: BTreeSet<String>,
}

impl<'a> SpellCheck<'a> {
    fn new(named: &'a Selection) -> Self {
        Self {
            named,
            never_seen: named.names(),
            suggestions: BTreeSet::new(),
        }
    }

    fn see(&mut self, fields: &[Field<'_>]) {
        if self.never_seen.is_empty() {
            return;
        }
        let places = fields
            .iter()
            .filter(|field| field.expected.is_some())
            .map(|field| &field.place);
        let absent = self.named.unused(places.clone());
        self.never_seen.retain(|name| absent.contains(name));

        let room = MOST_SUGGESTED.saturating_sub(self.suggestions.len());
        self.suggestions
            .extend(places.take(room).map(|place| place.dotted()));
    }

    fn finish(self) -> Result<(), GateError> {
        let Some(name) = self.never_seen.first() else {
            return Ok(());
        };
        let hint = did_you_mean(name, self.suggestions.iter().map(String::as_str));
        Err(GateError::Setting(format!(
            "no case has the field `{name}`, which `critical` or `kinds` names; {hint}"
        )))
    }
}

pub(crate) fn read_expected(file: &Artifact) -> Result<Value, Phrase> {
    match read_json(file)? {
        Value::Object(fields) if fields.is_empty() => {
            Err(phrase!("it has no field", "il n'a aucun champ"))
        }
        value => Ok(value),
    }
}

/// Lets a scorer have the last word on the fields that it names.
fn apply_verdicts(fields: &mut Vec<Field<'_>>, verdicts: &Artifact) -> Result<(), Phrase> {
    let verdicts: BTreeMap<String, bool> =
        serde_json::from_value(read_json(verdicts)?).map_err(|_| {
            phrase!(
                "each field needs true or false",
                "chaque champ doit valoir `true` ou `false`"
            )
        })?;
    for (name, is_right) in verdicts {
        let named = Selection::new([&name]);
        if !fields.iter().any(|field| named.covers(&field.place)) {
            return Err(phrase!(
                "neither side has a field `{name}`",
                "aucun des deux côtés n'a de champ `{name}`"
            ));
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
        match case.fault {
            Some(Fault::Malformed(_)) => self.malformed += 1,
            Some(Fault::NoOutput(_)) => {
                self.no_output += 1;
                // A crash costs a critical field even in a case that has none.
                if !case.fields.iter().any(|field| comparer.is_critical(field)) {
                    self.critical.add(false);
                }
            }
            None => {}
        }

        for field in &case.fields {
            let is_right = field.state == State::Right;
            self.fields.add(is_right);
            if comparer.is_critical(field) {
                self.critical.add(is_right);
            }
            match field.state {
                State::Right => {}
                State::Wrong => self.wrong += 1,
                State::Missing => self.missing += 1,
                State::Invented => self.invented += 1,
            }
        }
    }

    pub(crate) fn reaches(&self, bar: f64) -> bool {
        self.critical.total > 0 && self.critical.share() >= bar
    }

    pub(crate) fn passes(&self, bar: f64) -> bool {
        self.reaches(bar) && self.malformed == 0
    }

    pub(crate) fn faults(&self) -> Phrase {
        phrase!(
            "{} wrong, {} missing, {} invented",
            "faux : {}, manquants : {}, inventés : {}",
            self.wrong,
            self.missing,
            self.invented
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
