//! The file that is committed with an atom.

use std::{collections::BTreeMap, path::PathBuf};

use gate_core::{Artifact, Context, GateError, Verdict};
use serde::{Deserialize, Serialize};

use super::{Atom, basis::Basis, files};
use crate::{
    GoldenInput, InjectionInput, Regression,
    display::{percent, rate},
    golden::{
        baseline::{Baseline, read_scores},
        score::{self, Set},
    },
    injection::suite::{self, Suite},
};

pub(super) const FILE: &str = "scores.json";

/// The result of a run. It holds no time and no path, and is sorted, so the same run gives the same
/// bytes.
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
    /// The atom's name.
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
        let cx = Context::new();
        let set = Set::of(golden)?;
        let mut fields = Baseline::default();
        let golden = set.score(&atom.golden.comparer(), &cx, |case| {
            fields.regressions.extend(baseline.regressions(case));
            let states = match baseline.cases.get(case.name) {
                // A case whose file is broken keeps its past, for when it is mended.
                Some(past) if case.fields.is_empty() => past.clone(),
                _ => case
                    .fields
                    .iter()
                    .map(|field| (field.place.pointer.clone(), field.state))
                    .collect(),
            };
            fields.cases.insert(case.name.to_owned(), states);
        })?;
        fields.regressions.extend(baseline.orphans(&set));

        let injection = match injection {
            Some(input) => {
                let suite = Suite::of(input)?;
                Some(suite.judge(&atom.injection, &cx, |_, _, _| {})?)
            }
            None => None,
        };

        Ok(Self {
            atom: atom.name.clone(),
            fingerprint: basis.fingerprint(),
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

    /// Every field that went from right to wrong, in this run or in an earlier one, and has not
    /// been accepted.
    pub fn regressions(&self) -> &[Regression] {
        &self.fields.regressions
    }

    /// Why the run failed, if it did.
    pub fn problems(&self) -> Vec<String> {
        let golden = &self.golden;
        let mut problems = Vec::new();
        if !golden.reaches(self.bar) {
            problems.push(format!(
                "{} of the critical fields were right, and the bar is {}",
                rate(golden.critical.right, golden.critical.total),
                percent(self.bar)
            ));
        }
        if golden.malformed > 0 {
            problems.push(format!(
                "{} of the cases could not be used",
                golden.malformed
            ));
        }
        if let Some(suite) = &self.injection
            && !suite.passes()
        {
            problems.push(format!("of the injection fixtures, {suite}"));
        }
        problems
    }

    /// A `baseline` for the gate, with only the cases that regressed. The log can keep that whole,
    /// while `scores.json` itself is replaced.
    pub(super) fn regressions_as_baseline(&self) -> Result<Option<Artifact>, GateError> {
        let regressions = &self.fields.regressions;
        if regressions.is_empty() {
            return Ok(None);
        }
        let mut cases = BTreeMap::new();
        for Regression { case, .. } in regressions {
            if let Some(states) = self.fields.cases.get(case) {
                cases.insert(case.clone(), states.clone());
            }
        }
        let text = files::json(&Baseline::new(regressions.clone(), cases))?;
        Ok(Some(Artifact::from_bytes(FILE, text)))
    }
}

impl Atom {
    /// Makes the last run the baseline, and gives the regressions that this drops.
    pub fn accept(&self) -> Result<Vec<Regression>, GateError> {
        let Some(mut scores) = self.read_scores()? else {
            return Err(GateError::Input(format!(
                "`{}` has no {FILE}; run it first",
                self.name
            )));
        };
        let accepted = std::mem::take(&mut scores.fields.regressions);
        self.write_scores(&scores)?;
        Ok(accepted)
    }

    /// Compares the atom and its sets with the scores file. It runs nothing.
    pub fn standing(&self) -> Result<Standing, GateError> {
        let basis = Basis::of(self)?;
        let Some(scores) = self.read_scores()? else {
            return Ok(Standing {
                atom: self.name.clone(),
                fingerprint: basis.fingerprint(),
                verdict: Verdict::Fail,
                changed: Vec::new(),
                problems: vec![format!("it has no {FILE}")],
                regressions: Vec::new(),
                scores: None,
            });
        };

        let changed = basis.changes(&scores.basis);
        let mut problems = Vec::new();
        if changed.is_empty() {
            for problem in scores.problems() {
                problems.push(format!("the last run failed: {problem}"));
            }
        } else {
            problems.push(format!(
                "changed since the last run: {}",
                changed.join(", ")
            ));
        }

        let regressions = scores.regressions().to_vec();
        let verdict = if !problems.is_empty() {
            Verdict::Fail
        } else if !regressions.is_empty() {
            Verdict::Flag
        } else {
            Verdict::Pass
        };
        Ok(Standing {
            atom: self.name.clone(),
            fingerprint: basis.fingerprint(),
            verdict,
            changed,
            problems,
            regressions,
            scores: Some(scores),
        })
    }

    /// What the last run got right. It is empty before the first.
    pub(super) fn baseline(&self) -> Result<Baseline, GateError> {
        match self.scores_file() {
            Some(file) => Baseline::read(&file),
            None => Ok(Baseline::default()),
        }
    }

    /// Replaces the scores file, and says where it is.
    pub(super) fn write_scores(&self, scores: &Scores) -> Result<PathBuf, GateError> {
        let path = self.folder.join(FILE);
        let text = files::json(scores)?;
        files::write(&path, text)?;
        Ok(path)
    }

    fn read_scores(&self) -> Result<Option<Scores>, GateError> {
        self.scores_file().as_ref().map(read_scores).transpose()
    }

    fn scores_file(&self) -> Option<Artifact> {
        let path = self.folder.join(FILE);
        path.exists().then(|| Artifact::from_path(path))
    }
}
