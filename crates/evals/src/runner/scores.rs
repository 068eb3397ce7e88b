//! The file that is committed with an atom.

use std::path::PathBuf;

use gate_core::{Artifact, Context, GateError, Verdict};
use serde::{Deserialize, Serialize};

use super::{Atom, basis::Basis, files};
use crate::{
    GoldenInput, InjectionInput, Regression,
    golden::{
        baseline::{Baseline, read_scores},
        score::{self, Set},
    },
    injection::suite::{self, Suite},
    words::{percent, rate},
};

pub(super) const FILE: &str = "scores.json";

/// The result of a run. It holds no time and no path, and is sorted, so the same run gives the same bytes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Scores {
    pub(super) atom: String,
    pub(super) fingerprint: String,
    pub(super) bar: f64,
    basis: Basis,
    pub(super) golden: score::Tally,
    pub(super) injection: Option<suite::Tally>,
    #[serde(flatten)]
    fields: Baseline,
}

/// Whether an atom's committed scores still speak for it.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// The atom.
    pub atom: String,
    /// Its present fingerprint.
    pub fingerprint: String,
    /// `fail` if there is a problem, else `flag` if there is a regression.
    pub verdict: Verdict,
    /// What differs from the run that was scored, such as `prompt` or `golden set`.
    pub changed: Vec<String>,
    /// Why it fails, in words.
    pub problems: Vec<String>,
    /// The regressions that have not been accepted.
    pub regressions: Vec<Regression>,
    /// The committed scores, if there are any.
    #[serde(skip)]
    pub scores: Option<Scores>,
}

impl Scores {
    pub(super) fn measure(
        atom: &Atom,
        basis: Basis,
        golden: &GoldenInput,
        injection: Option<&InjectionInput>,
        baseline: &Baseline,
    ) -> Result<Self, GateError> {
        let (cx, set, mut fields) = (Context::new(), Set::of(golden)?, Baseline::default());
        let golden = set.score(&atom.golden.comparer(), &cx, |case| {
            fields.regressions.extend(baseline.regressions(case));
            let states = case
                .fields
                .iter()
                .map(|field| (field.place.pointer.clone(), field.state));
            // A case whose file is broken keeps its past, for when it is mended.
            let past = baseline
                .cases
                .get(case.name)
                .filter(|_| case.fields.is_empty())
                .cloned();
            fields.cases.insert(
                case.name.to_owned(),
                past.unwrap_or_else(|| states.collect()),
            );
        })?;
        fields.regressions.extend(baseline.orphans(&set));
        let injection = injection
            .map(|input| Suite::of(input)?.judge(&atom.injection, &cx, |_, _, _| {}))
            .transpose()?;
        let (name, fingerprint) = (atom.name.clone(), basis.fingerprint());
        Ok(Self {
            atom: name,
            fingerprint,
            bar: atom.golden.bar,
            basis,
            golden,
            injection,
            fields,
        })
    }

    /// The digest of the atom's command, model, prompt, version and files.
    pub fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    /// Every field that went from right to wrong, in this run or in an earlier one, and has not been accepted.
    pub fn regressions(&self) -> &[Regression] {
        &self.fields.regressions
    }

    /// Why the run failed, if it did.
    pub fn problems(&self) -> Vec<String> {
        let (critical, malformed) = (self.golden.critical, self.golden.malformed);
        let score = format!(
            "{} of the critical fields were right",
            rate(critical.right, critical.total)
        );
        let problems = [
            (!self.golden.reaches(self.bar))
                .then(|| format!("{score}, and the bar is {}", percent(self.bar))),
            (malformed > 0).then(|| format!("{malformed} of the cases could not be used")),
            self.injection
                .as_ref()
                .filter(|suite| !suite.passes())
                .map(|suite| format!("of the injection fixtures, {suite}")),
        ];
        problems.into_iter().flatten().collect()
    }

    /// Only the cases that regressed, so that the log can keep it whole, while the file itself is replaced.
    pub(super) fn baseline(&self) -> Result<Option<Artifact>, GateError> {
        let regressions = self.fields.regressions.clone();
        let cases = regressions
            .iter()
            .filter_map(|lost| self.fields.cases.get_key_value(&lost.case));
        let cases = cases
            .map(|(name, states)| (name.clone(), states.clone()))
            .collect();
        let text = (!regressions.is_empty())
            .then(|| files::json(&Baseline::new(regressions, cases)))
            .transpose()?;
        Ok(text.map(|text| Artifact::from_bytes(FILE, text)))
    }
}

impl Atom {
    /// Replaces the scores file, and says where it is.
    pub fn keep(&self, scores: &Scores) -> Result<PathBuf, GateError> {
        let path = self.folder.join(FILE);
        files::write(&path, files::json(scores)?).map(|()| path)
    }

    /// Makes the last run the baseline, and gives the regressions that this drops.
    pub fn accept(&self) -> Result<Vec<Regression>, GateError> {
        let never_run = || GateError::Input(format!("`{}` has no {FILE}; run it first", self.name));
        let mut scores = self.scores()?.ok_or_else(never_run)?;
        let accepted = std::mem::take(&mut scores.fields.regressions);
        self.keep(&scores).map(|_| accepted)
    }

    /// Compares the atom and its sets with the scores file. It runs nothing.
    pub fn standing(&self) -> Result<Standing, GateError> {
        let (basis, scores) = (Basis::of(self)?, self.scores()?);
        let changed = scores
            .as_ref()
            .map(|scores| basis.changes(&scores.basis))
            .unwrap_or_default();
        let problems = match &scores {
            None => vec![format!("it has no {FILE}")],
            Some(_) if !changed.is_empty() => vec![format!(
                "changed since the last run: {}",
                changed.join(", ")
            )],
            Some(scores) => scores
                .problems()
                .iter()
                .map(|problem| format!("the last run failed: {problem}"))
                .collect(),
        };
        let regressions = scores
            .as_ref()
            .map(|scores| scores.regressions().to_vec())
            .unwrap_or_default();
        let verdict = match (problems.as_slice(), regressions.as_slice()) {
            ([], []) => Verdict::Pass,
            ([], _) => Verdict::Flag,
            _ => Verdict::Fail,
        };
        let (atom, fingerprint) = (self.name.clone(), basis.fingerprint());
        Ok(Standing {
            atom,
            fingerprint,
            verdict,
            changed,
            problems,
            regressions,
            scores,
        })
    }

    fn scores(&self) -> Result<Option<Scores>, GateError> {
        let path = self.folder.join(FILE);
        path.exists()
            .then(|| read_scores(&Artifact::from_path(path)))
            .transpose()
    }
}
