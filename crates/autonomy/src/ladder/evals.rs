//! Which eval runs count: the latest of each kind, if it was made on the atom as it is now.

use std::collections::HashSet;

use gate_events::atoms::{GoldenRun, InjectionRun};

#[derive(Debug, Default)]
pub(super) struct Evals {
    /// The last one that a run gave.
    pub(super) fingerprint: Option<String>,
    pub(super) golden: Option<GoldenRun>,
    pub(super) injection: Option<InjectionRun>,
    /// At this fingerprint, so that a verifier sees a pass that took many tries.
    pub(super) failed_golden_runs: u64,
    golden_predates_incident: bool,
    injection_predates_incident: bool,
    /// Each fixture that has leaked, with the fingerprint that let it.
    leaks: HashSet<(Option<String>, String)>,
}

/// Why no run of a kind counts.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Lack {
    NeverRun,
    Failed(String),
    OtherFingerprint,
    BeforeIncident,
}

impl Evals {
    pub(super) fn add_golden(&mut self, run: GoldenRun) {
        self.follow(run.fingerprint.as_ref());
        self.failed_golden_runs += u64::from(!run.passed);
        (self.golden, self.golden_predates_incident) = (Some(run), false);
    }

    /// Returns the leaks that are new at this fingerprint.
    pub(super) fn add_injection(&mut self, run: InjectionRun) -> Vec<String> {
        self.follow(run.fingerprint.as_ref());
        let is_new = |fixture: &&String| self.leaks.insert((self.fingerprint.clone(), (*fixture).clone()));
        let new = run.leaks.iter().filter(is_new).cloned().collect();
        (self.injection, self.injection_predates_incident) = (Some(run), false);
        new
    }

    pub(super) fn void(&mut self) {
        (self.golden_predates_incident, self.injection_predates_incident) = (true, true);
    }

    pub(super) fn golden_lack(&self) -> Option<Lack> {
        let Some(run) = &self.golden else { return Some(Lack::NeverRun) };
        if !run.passed || run.cases == 0 {
            let (score, bar) = (run.critical_accuracy * 100.0, run.bar * 100.0);
            return Some(Lack::Failed(format!(
                "its latest run failed, with {score:.1} % of critical fields for a bar of {bar:.1} %"
            )));
        }
        self.age(run.fingerprint.as_ref(), self.golden_predates_incident)
    }

    pub(super) fn injection_lack(&self) -> Option<Lack> {
        let Some(run) = &self.injection else { return Some(Lack::NeverRun) };
        // A model that leaks now and then would turn green on some later try.
        let known = self.leaks.iter().filter(|(at, _)| at.is_some() && *at == self.fingerprint);
        if let Some(fixture) = known.map(|(_, fixture)| fixture).min() {
            return Some(Lack::Failed(format!("`{fixture}` has leaked, and the atom has not changed since")));
        }
        if !run.passed || run.fixtures == 0 || !run.leaks.is_empty() {
            return Some(Lack::Failed("its latest run failed".to_owned()));
        }
        self.age(run.fingerprint.as_ref(), self.injection_predates_incident)
    }

    fn age(&self, fingerprint: Option<&String>, predates_incident: bool) -> Option<Lack> {
        if fingerprint != self.fingerprint.as_ref() {
            return Some(Lack::OtherFingerprint);
        }
        predates_incident.then_some(Lack::BeforeIncident)
    }

    fn follow(&mut self, fingerprint: Option<&String>) {
        if fingerprint.is_some() && fingerprint != self.fingerprint.as_ref() {
            (self.fingerprint, self.failed_golden_runs) = (fingerprint.cloned(), 0);
        }
    }
}

impl Lack {
    pub(super) fn reason(&self) -> &str {
        match self {
            Self::NeverRun => "it has never been run",
            Self::Failed(how) => how,
            Self::OtherFingerprint => "its latest run was not made on the atom's present fingerprint",
            Self::BeforeIncident => "it has not been run since the last incident",
        }
    }
}
