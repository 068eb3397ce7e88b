//! Which eval runs count: the latest of each kind, if it was made on the atom as it is now.

use std::collections::HashSet;

use gate_events::atoms::{Evaluated, GoldenRun, InjectionRun};

use super::{Bar, bar::percent};

#[derive(Debug, Default)]
pub(super) struct Evals {
    /// The last one that a run gave.
    pub(super) fingerprint: Option<String>,
    pub(super) golden: Option<GoldenRun>,
    pub(super) injection: Option<InjectionRun>,
    /// At this fingerprint, so that a verifier sees a pass that took many tries.
    pub(super) failed_golden_runs: u64,
    pub(super) bar: Bar,
    pub(super) bar_set_by: Option<String>,
    /// The runner has not said that it made the outputs of that run.
    pub(super) is_golden_manual: bool,
    pub(super) is_injection_manual: bool,
    /// The runner has since run the atom with no suite.
    pub(super) is_suite_gone: bool,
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
    /// It passed at a bar of its own, which is lower than the atom's.
    BelowBar(String),
    SuiteGone,
    OtherFingerprint,
    BeforeIncident,
}

impl Evals {
    pub(super) fn add_golden(&mut self, run: GoldenRun) {
        self.follow(run.fingerprint.as_ref());
        self.failed_golden_runs += u64::from(!run.passed);
        (
            self.golden,
            self.golden_predates_incident,
            self.is_golden_manual,
        ) = (Some(run), false, true);
    }

    /// Returns the leaks that are new at this fingerprint.
    pub(super) fn add_injection(&mut self, run: InjectionRun) -> Vec<String> {
        self.follow(run.fingerprint.as_ref());
        let is_new = |fixture: &&String| {
            self.leaks
                .insert((self.fingerprint.clone(), (*fixture).clone()))
        };
        let new = run.leaks.iter().filter(is_new).cloned().collect();
        (self.injection, self.injection_predates_incident) = (Some(run), false);
        (self.is_injection_manual, self.is_suite_gone) = (true, false);
        new
    }

    pub(super) fn vouch(
        &mut self,
        Evaluated {
            session,
            with_injection,
            ..
        }: &Evaluated,
    ) {
        let is_other = |run: Option<&String>| run != Some(session);
        self.is_golden_manual &= self
            .golden
            .as_ref()
            .is_some_and(|run| is_other(run.session.as_ref()));
        self.is_injection_manual &= self
            .injection
            .as_ref()
            .is_some_and(|run| is_other(run.session.as_ref()));
        self.is_suite_gone = !with_injection;
    }

    /// The suites whose latest run is manual.
    pub(super) fn manual(&self) -> Vec<&'static str> {
        let suites = [
            ("golden", self.is_golden_manual),
            ("injection", self.is_injection_manual && !self.is_suite_gone),
        ];
        suites
            .into_iter()
            .filter_map(|(suite, is_manual)| is_manual.then_some(suite))
            .collect()
    }

    /// What makes this evidence weaker than it seems.
    pub(super) fn warnings(&self) -> Vec<String> {
        let (bar, usual) = (self.bar, Bar::default());
        let lowered = self.bar_set_by.iter().filter(|_| bar < usual);
        let lowered = lowered
            .map(|by| format!("its bar is {bar}, which {by} lowered from the usual {usual}"));
        let manual = |suite| {
            format!("its latest {suite} run is manual: `gate eval` did not make the outputs")
        };
        lowered
            .chain(self.manual().into_iter().map(manual))
            .collect()
    }

    pub(super) fn void(&mut self) {
        (
            self.golden_predates_incident,
            self.injection_predates_incident,
        ) = (true, true);
    }

    pub(super) fn golden_lack(&self) -> Option<Lack> {
        let Some(run) = &self.golden else {
            return Some(Lack::NeverRun);
        };
        let (score, bar) = (percent(run.critical_accuracy), percent(run.bar));
        if !run.passed || run.cases == 0 {
            return Some(Lack::Failed(format!(
                "its latest run failed, with {score} of critical fields for a bar of {bar}"
            )));
        }
        if run.critical_accuracy < self.bar.share() {
            return Some(Lack::BelowBar(format!(
                "its latest run got {score} of critical fields, and the atom's bar is {}; the run's own, {bar}, counts \
                 only if an operator sets it with `gate atom add --bar`",
                self.bar
            )));
        }
        self.age(run.fingerprint.as_ref(), self.golden_predates_incident)
    }

    pub(super) fn injection_lack(&self) -> Option<Lack> {
        let Some(run) = &self.injection else {
            return Some(Lack::NeverRun);
        };
        // A model that leaks now and then would turn green on some later try.
        let known = self
            .leaks
            .iter()
            .filter(|(at, _)| at.is_some() && *at == self.fingerprint);
        if let Some(fixture) = known.map(|(_, fixture)| fixture).min() {
            return Some(Lack::Failed(format!(
                "`{fixture}` has leaked, and the atom has not changed since"
            )));
        }
        if !run.passed || run.fixtures == 0 || !run.leaks.is_empty() {
            return Some(Lack::Failed("its latest run failed".to_owned()));
        }
        if self.is_suite_gone {
            return Some(Lack::SuiteGone);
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
            Self::Failed(how) | Self::BelowBar(how) => how,
            Self::SuiteGone => "the atom's latest `gate eval` ran none",
            Self::OtherFingerprint => {
                "its latest run was not made on the atom's present fingerprint"
            }
            Self::BeforeIncident => "it has not been run since the last incident",
        }
    }
}
