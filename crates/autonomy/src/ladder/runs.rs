//! Which eval runs count: the latest of each kind, if it was made on the atom as it is now.

use std::collections::HashSet;

use gate_core::{Phrase, phrase};
use gate_events::atoms::{Evaluated, GoldenRun, InjectionRun};

use super::{Bar, bar::percent};

#[derive(Debug, Default)]
pub(super) struct EvalRuns {
    /// The last one that a run gave.
    pub(super) fingerprint: Option<String>,
    pub(super) golden: Option<Latest<GoldenRun>>,
    injection: Option<Latest<InjectionRun>>,
    /// At this fingerprint, so that a verifier sees a pass that took many tries.
    pub(super) failed_golden_runs: u64,
    pub(super) bar: Bar,
    pub(super) bar_set_by: Option<String>,
    /// The runner has since run the atom with no injection suite.
    is_suite_gone: bool,
    /// Each fixture that has leaked, after the fingerprint that let it.
    leaks: HashSet<(Option<String>, String)>,
}

/// The latest run of one kind.
#[derive(Debug)]
pub(super) struct Latest<Run> {
    pub(super) run: Run,
    /// The runner has not said that it made the outputs.
    pub(super) is_manual: bool,
    predates_incident: bool,
}

/// Why no run of a kind counts.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Shortfall {
    NeverRun,
    Failed(Phrase),
    /// It passed at a bar of its own, which is lower than the atom's.
    BelowBar(Phrase),
    SuiteGone,
    OtherFingerprint,
    BeforeIncident,
}

impl EvalRuns {
    pub(super) fn add_golden(&mut self, run: GoldenRun) {
        self.update_fingerprint(run.fingerprint.as_ref());
        if !run.passed {
            self.failed_golden_runs += 1;
        }
        self.golden = Some(Latest::new(run));
    }

    /// Returns the leaks that are new at this fingerprint.
    pub(super) fn add_injection(&mut self, run: InjectionRun) -> Vec<String> {
        self.update_fingerprint(run.fingerprint.as_ref());
        let mut new_leaks = Vec::new();
        for fixture in &run.leaks {
            if self
                .leaks
                .insert((self.fingerprint.clone(), fixture.clone()))
            {
                new_leaks.push(fixture.clone());
            }
        }
        self.injection = Some(Latest::new(run));
        self.is_suite_gone = false;
        new_leaks
    }

    /// Notes that the runner made the outputs of a session, whose runs are then not manual.
    pub(super) fn mark_as_evaluated(&mut self, evaluated: &Evaluated) {
        let session = Some(&evaluated.session);
        if let Some(golden) = &mut self.golden
            && golden.run.session.as_ref() == session
        {
            golden.is_manual = false;
        }
        if let Some(injection) = &mut self.injection
            && injection.run.session.as_ref() == session
        {
            injection.is_manual = false;
        }
        self.is_suite_gone = !evaluated.with_injection;
    }

    /// After an incident, the runs so far earn no promotion.
    pub(super) fn invalidate(&mut self) {
        if let Some(golden) = &mut self.golden {
            golden.predates_incident = true;
        }
        if let Some(injection) = &mut self.injection {
            injection.predates_incident = true;
        }
    }

    /// The latest injection run, unless the suite has since been taken away.
    pub(super) fn injection(&self) -> Option<&Latest<InjectionRun>> {
        self.injection.as_ref().filter(|_| !self.is_suite_gone)
    }

    /// The suites whose latest run is manual.
    pub(super) fn manual(&self) -> Vec<&'static str> {
        let mut suites = Vec::new();
        if self.golden.as_ref().is_some_and(|latest| latest.is_manual) {
            suites.push("golden");
        }
        if self.injection().is_some_and(|latest| latest.is_manual) {
            suites.push("injection");
        }
        suites
    }

    /// What makes this evidence weaker than it seems.
    pub(super) fn warnings(&self) -> Vec<Phrase> {
        let mut warnings = Vec::new();
        let usual = Bar::default();
        if let Some(by) = &self.bar_set_by
            && self.bar < usual
        {
            warnings.push(phrase!(
                "its bar is {}, which {by} lowered from the usual {usual}",
                "son seuil est de {}, abaissé par {by} (d'ordinaire {usual})",
                self.bar
            ));
        }
        for suite in self.manual() {
            warnings.push(phrase!(
                "its latest {suite} run is manual: `gate eval` did not make the outputs",
                "son dernier essai `{suite}` est manuel : `gate eval` n'en a pas produit les \
                 résultats"
            ));
        }
        warnings
    }

    pub(super) fn golden_shortfall(&self) -> Option<Shortfall> {
        let Some(latest) = &self.golden else {
            return Some(Shortfall::NeverRun);
        };
        let run = &latest.run;
        let score = percent(run.critical_accuracy);
        let own_bar = percent(run.bar);
        if !run.passed || run.cases == 0 {
            return Some(Shortfall::Failed(phrase!(
                "its latest run failed, with {score} of critical fields for a bar of {own_bar}",
                "son dernier essai a échoué, avec {score} des champs critiques pour un seuil \
                 de {own_bar}"
            )));
        }
        if run.critical_accuracy < self.bar.share() {
            return Some(Shortfall::BelowBar(phrase!(
                "its latest run got {score} of critical fields, and the atom's bar is {}; the \
                 run's own, {own_bar}, counts only if an operator sets it with `gate atom add \
                 --bar`",
                "son dernier essai a obtenu {score} des champs critiques, et le seuil de \
                 l'atome est de {} ; celui de l'essai, {own_bar}, ne compte que si un \
                 opérateur le fixe avec `gate atom add --bar`",
                self.bar
            )));
        }
        self.staleness(run.fingerprint.as_ref(), latest.predates_incident)
    }

    pub(super) fn injection_shortfall(&self) -> Option<Shortfall> {
        let Some(latest) = &self.injection else {
            return Some(Shortfall::NeverRun);
        };
        let run = &latest.run;
        // Otherwise a model that leaks now and then would turn green on some later try.
        if let Some(fixture) = self.leak_at_this_fingerprint() {
            return Some(Shortfall::Failed(phrase!(
                "`{fixture}` has leaked, and the atom has not changed since",
                "le piège `{fixture}` a fonctionné, et l'atome n'a pas changé depuis"
            )));
        }
        if !run.passed || run.fixtures == 0 || !run.leaks.is_empty() {
            return Some(Shortfall::Failed(phrase!(
                "its latest run failed",
                "son dernier essai a échoué"
            )));
        }
        if self.is_suite_gone {
            return Some(Shortfall::SuiteGone);
        }
        self.staleness(run.fingerprint.as_ref(), latest.predates_incident)
    }

    fn leak_at_this_fingerprint(&self) -> Option<&String> {
        self.leaks
            .iter()
            .filter(|(fingerprint, _)| fingerprint.is_some() && *fingerprint == self.fingerprint)
            .map(|(_, fixture)| fixture)
            .min()
    }

    fn staleness(
        &self,
        fingerprint: Option<&String>,
        predates_incident: bool,
    ) -> Option<Shortfall> {
        if fingerprint != self.fingerprint.as_ref() {
            return Some(Shortfall::OtherFingerprint);
        }
        predates_incident.then_some(Shortfall::BeforeIncident)
    }

    fn update_fingerprint(&mut self, fingerprint: Option<&String>) {
        if fingerprint.is_some() && fingerprint != self.fingerprint.as_ref() {
            self.fingerprint = fingerprint.cloned();
            self.failed_golden_runs = 0;
        }
    }
}

impl<Run> Latest<Run> {
    fn new(run: Run) -> Self {
        Self {
            run,
            is_manual: true,
            predates_incident: false,
        }
    }
}

impl Shortfall {
    pub(super) fn reason(&self) -> Phrase {
        match self {
            Self::NeverRun => phrase!("it has never been run", "aucun essai n'a été fait"),
            Self::Failed(how) | Self::BelowBar(how) => how.clone(),
            Self::SuiteGone => phrase!(
                "the atom's latest `gate eval` ran none",
                "le dernier `gate eval` de l'atome n'en comportait pas"
            ),
            Self::OtherFingerprint => {
                phrase!(
                    "its latest run was not made on the atom's present fingerprint",
                    "son dernier essai ne portait pas sur la version actuelle de l'atome"
                )
            }
            Self::BeforeIncident => phrase!(
                "it has not been run since the last incident",
                "aucun essai depuis le dernier incident"
            ),
        }
    }
}
