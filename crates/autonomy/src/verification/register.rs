//! Every verdict and admission, and what follows from them.

use std::collections::BTreeMap;

use gate_core::{Context, GateError, Timestamp, Verdict, did_you_mean, log::Query};
use serde::Serialize;

use super::{Admission, Attestation, Ruling, STREAM, Subject, event::VerificationEvent};

/// A verdict, and what has become of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Verification {
    /// `fail` if it refutes, or if a refutation still blocks what it confirms; `flag` if there is a warning.
    pub verdict: Verdict,
    /// When it was given.
    pub at: Timestamp,
    /// What the verifier said, and of what.
    #[serde(flatten)]
    pub attestation: Attestation,
    /// For a refutation, the verdict that accepted its resolution.
    pub resolved_by: Option<String>,
    /// The unresolved refutations that block what it is about, itself included.
    pub blocked_by: Vec<String>,
    /// Why another verifier would have been better.
    pub same_family: Option<String>,
}

/// Every verdict, oldest first.
pub async fn verifications(cx: &Context) -> Result<Vec<Verification>, GateError> {
    let register = Register::read(cx).await?;
    Ok(register
        .verdicts
        .iter()
        .map(|(at, verdict)| register.describe(*at, verdict))
        .collect())
}

/// The latest test of each runtime, by name.
pub async fn admissions(cx: &Context) -> Result<Vec<Admission>, GateError> {
    Ok(Register::read(cx).await?.admissions.into_values().collect())
}

#[derive(Debug, Default)]
pub(crate) struct Register {
    pub(super) verdicts: Vec<(Timestamp, Attestation)>,
    pub(super) admissions: BTreeMap<String, Admission>,
}

/// What the verdicts say of one subject.
pub(crate) struct Opinion<'a> {
    pub(crate) confirmed: Option<&'a Attestation>,
    pub(crate) unresolved: Vec<&'a Attestation>,
}

impl Register {
    pub(crate) async fn read(cx: &Context) -> Result<Self, GateError> {
        let mut register = Self::default();
        for stored in cx.read(Query::stream(STREAM)).await? {
            match stored.event.into_typed()? {
                VerificationEvent::Verdict(verdict) => {
                    register.verdicts.push((stored.at, *verdict))
                }
                VerificationEvent::Tested(admission) => {
                    register
                        .admissions
                        .insert(admission.runtime.name.clone(), admission);
                }
                VerificationEvent::Unknown => {}
            }
        }
        Ok(register)
    }

    /// A confirmation stands if it `counts`, and these contents have not been refuted since.
    pub(crate) fn opinion(
        &self,
        subject: &Subject,
        counts: impl Fn(&Attestation) -> bool,
    ) -> Opinion<'_> {
        let exact = Vec::from_iter(
            self.all()
                .filter(|given| given.resolves.is_none() && subject.is_that_of(given)),
        );
        let standing = exact
            .iter()
            .copied()
            .rev()
            .take_while(|given| given.ruling == Ruling::Confirmed);
        let confirmed = standing
            .filter(|given| counts(given))
            .min_by_key(|given| self.same_family(given).is_some());
        // The files that these contents were verified in bring the refutations of their other versions.
        let places = exact
            .iter()
            .flat_map(|given| &given.artifacts)
            .chain(&subject.artifacts)
            .cloned()
            .collect();
        let wider = Subject {
            atom: subject.atom.clone(),
            artifacts: places,
        };
        let blocks = |given: &&Attestation| {
            given.is_refutation()
                && (subject.is_that_of(given) || wider.is_touched_by(given))
                && self.resolution(&given.id).is_none()
        };
        Opinion {
            confirmed,
            unresolved: self.all().filter(blocks).collect(),
        }
    }

    /// The warning, if a runtime of another family than the builder's is admitted and this verdict is not from one.
    pub(crate) fn same_family(&self, verdict: &Attestation) -> Option<String> {
        let builder = verdict.builder.as_deref();
        if verdict.runtime.is_foreign_to(builder) {
            return None;
        }
        let mut admitted = self.admissions.values().filter(|tested| tested.admitted);
        // With no builder named, it is taken to be of the baseline's family.
        let better = admitted.find(|tested| {
            let builder = builder.or(tested.baseline.family.as_deref());
            tested.runtime.is_foreign_to(builder) && !verdict.runtime.is_foreign_to(builder)
        })?;
        let family = if verdict.runtime.family.is_some() {
            "the builder's own"
        } else {
            "an unknown"
        };
        Some(format!(
            "verdict {} comes from {family} model family, and `{}`, of another, is admitted",
            verdict.id, better.runtime.name
        ))
    }

    pub(super) fn describe(&self, at: Timestamp, given: &Attestation) -> Verification {
        let subject = Subject {
            atom: given.atom.clone(),
            artifacts: given.artifacts.clone(),
        };
        let blocked_by: Vec<String> = match &given.resolves {
            Some(id) => self
                .resolution(id)
                .is_none()
                .then(|| id.clone())
                .into_iter()
                .collect(),
            None => self
                .opinion(&subject, |_| true)
                .unresolved
                .iter()
                .map(|refuted| refuted.id.clone())
                .collect(),
        };
        let same_family = self.same_family(given);
        let verdict = match given.ruling {
            Ruling::Confirmed if blocked_by.is_empty() => same_family
                .as_ref()
                .map_or(Verdict::Pass, |_| Verdict::Flag),
            _ => Verdict::Fail,
        };
        let resolved_by = self
            .resolution(&given.id)
            .map(|accepted| accepted.id.clone());
        Verification {
            verdict,
            at,
            attestation: given.clone(),
            resolved_by,
            blocked_by,
            same_family,
        }
    }

    /// The refutation with this id, if it is still unresolved.
    pub(super) fn refutation(&self, id: &str) -> Result<&Attestation, GateError> {
        let refutations = || self.all().filter(|given| given.is_refutation());
        match (
            refutations().find(|given| given.id == id),
            self.resolution(id),
        ) {
            (Some(refuted), None) => Ok(refuted),
            (Some(_), Some(accepted)) => Err(GateError::Input(format!(
                "`{id}` is resolved, by {}",
                accepted.id
            ))),
            (None, _) => {
                let open = refutations()
                    .map(|given| given.id.as_str())
                    .filter(|id| self.resolution(id).is_none());
                let open = Vec::from_iter(open);
                let hint = if open.is_empty() {
                    "none is unresolved".to_owned()
                } else {
                    did_you_mean(id, open)
                };
                Err(GateError::Input(format!(
                    "there is no refutation `{id}`; {hint}"
                )))
            }
        }
    }

    pub(super) fn answers_to<'a>(&'a self, id: &str) -> impl Iterator<Item = &'a Attestation> {
        self.all()
            .filter(move |given| given.resolves.as_deref() == Some(id))
    }

    fn resolution(&self, id: &str) -> Option<&Attestation> {
        self.answers_to(id)
            .find(|given| given.ruling == Ruling::Confirmed)
    }

    fn all(&self) -> impl Iterator<Item = &Attestation> {
        self.verdicts.iter().map(|(_, given)| given)
    }
}
