//! Every verdict and admission, and what follows from them.

use std::collections::BTreeMap;

use gate_core::{Context, GateError, Phrase, Timestamp, Verdict, did_you_mean, log::Query, phrase};
use serde::Serialize;

use super::{Admission, Attestation, Conclusion, STREAM, Subject, event::VerificationEvent};

/// A verdict, and what has become of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Verification {
    /// `fail` if it refutes, or if a refutation still blocks what it confirms; `flag` if there is a
    /// warning.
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

impl Verification {
    /// Whether this is a refutation that nobody has resolved.
    pub fn is_unresolved(&self) -> bool {
        self.blocked_by.contains(&self.attestation.id)
    }

    /// What it is about: the atom, or else the names of the artifacts.
    pub fn about(&self) -> String {
        match &self.attestation.atom {
            Some(atom) => atom.clone(),
            None => self.attestation.artifact_names(),
        }
    }
}

/// Every verdict, oldest first.
pub async fn verifications(cx: &Context) -> Result<Vec<Verification>, GateError> {
    let verdicts = Verdicts::read(cx).await?;
    Ok(verdicts
        .given
        .iter()
        .map(|(at, verdict)| verdicts.describe(*at, verdict))
        .collect())
}

/// The latest test of each runtime, by name.
pub async fn admissions(cx: &Context) -> Result<Vec<Admission>, GateError> {
    Ok(Verdicts::read(cx).await?.admissions.into_values().collect())
}

#[derive(Debug, Default)]
pub(crate) struct Verdicts {
    /// Oldest first.
    pub(super) given: Vec<(Timestamp, Attestation)>,
    pub(super) admissions: BTreeMap<String, Admission>,
}

/// What the verdicts say of one subject.
pub(crate) struct Status<'a> {
    pub(crate) confirmed: Option<&'a Attestation>,
    pub(crate) unresolved: Vec<&'a Attestation>,
}

impl Verdicts {
    pub(crate) async fn read(cx: &Context) -> Result<Self, GateError> {
        let mut verdicts = Self::default();
        for stored in cx.read(Query::stream(STREAM)).await? {
            match stored.event.into_typed()? {
                VerificationEvent::Verdict(verdict) => verdicts.given.push((stored.at, *verdict)),
                VerificationEvent::Tested(admission) => {
                    verdicts
                        .admissions
                        .insert(admission.runtime.name.clone(), admission);
                }
                VerificationEvent::Unknown => {}
            }
        }
        Ok(verdicts)
    }

    /// A confirmation stands if it `counts`, and these contents have not been refuted since.
    pub(crate) fn status(
        &self,
        subject: &Subject,
        counts: impl Fn(&Attestation) -> bool,
    ) -> Status<'_> {
        let exact: Vec<&Attestation> = self
            .all()
            .filter(|given| given.resolves.is_none() && subject.is_exactly(given))
            .collect();

        // Of the confirmations since the last refutation, the latest that raises no warning is
        // best.
        let confirmed = exact
            .iter()
            .copied()
            .rev()
            .take_while(|given| given.conclusion == Conclusion::Confirmed)
            .filter(|given| counts(given))
            .min_by_key(|given| self.same_family(given).is_some());

        // The paths at which these contents were verified bring the refutations of their other
        // versions.
        let mut with_paths = Subject {
            atom: subject.atom.clone(),
            artifacts: subject.artifacts.clone(),
        };
        for given in exact {
            with_paths.artifacts.extend_from_slice(&given.artifacts);
        }
        let unresolved = self
            .refutations()
            .filter(|given| subject.is_exactly(given) || with_paths.overlaps(given))
            .filter(|given| self.resolution(&given.id).is_none())
            .collect();

        Status {
            confirmed,
            unresolved,
        }
    }

    /// The warning, if a runtime of another family than the builder's is admitted and this verdict
    /// is not from one.
    pub(crate) fn same_family(&self, verdict: &Attestation) -> Option<Phrase> {
        let builder = verdict.builder.as_deref();
        if verdict.runtime.is_of_other_family(builder) {
            return None;
        }
        let mut admitted = self.admissions.values().filter(|tested| tested.admitted);
        // With no builder named, it is taken to be of the baseline's family.
        let better = admitted.find(|tested| {
            let builder = builder.or(tested.baseline.family.as_deref());
            tested.runtime.is_of_other_family(builder)
                && !verdict.runtime.is_of_other_family(builder)
        })?;
        let family = if verdict.runtime.family.is_some() {
            phrase!("the builder's own", "de la famille de l'auteur")
        } else {
            phrase!("an unknown", "d'une famille inconnue")
        };
        Some(phrase!(
            "verdict {} comes from {family} model family, and `{}`, of another, is admitted",
            "le verdict {} vient d'un modèle {family:#}, alors que `{}`, d'une autre \
             famille, est admis",
            verdict.id,
            better.runtime.name
        ))
    }

    pub(super) fn describe(&self, at: Timestamp, given: &Attestation) -> Verification {
        let blocked_by = self.blocked_by(given);
        let same_family = self.same_family(given).map(|warning| warning.to_string());
        let verdict = if given.conclusion == Conclusion::Refuted || !blocked_by.is_empty() {
            Verdict::Fail
        } else if same_family.is_some() {
            Verdict::Flag
        } else {
            Verdict::Pass
        };
        Verification {
            verdict,
            at,
            attestation: given.clone(),
            resolved_by: self
                .resolution(&given.id)
                .map(|accepted| accepted.id.clone()),
            blocked_by,
            same_family,
        }
    }

    /// The ids of the unresolved refutations of what a verdict is about.
    fn blocked_by(&self, given: &Attestation) -> Vec<String> {
        if let Some(refutation) = &given.resolves {
            return match self.resolution(refutation) {
                Some(_) => Vec::new(),
                None => vec![refutation.clone()],
            };
        }
        let subject = Subject {
            atom: given.atom.clone(),
            artifacts: given.artifacts.clone(),
        };
        let unresolved = self.status(&subject, |_| true).unresolved;
        unresolved
            .iter()
            .map(|refuted| refuted.id.clone())
            .collect()
    }

    /// The refutation with this id, if it is still unresolved.
    pub(super) fn refutation(&self, id: &str) -> Result<&Attestation, GateError> {
        let Some(refuted) = self.refutations().find(|given| given.id == id) else {
            return Err(self.no_such_refutation(id));
        };
        match self.resolution(id) {
            None => Ok(refuted),
            Some(accepted) => Err(GateError::Input(format!(
                "`{id}` is resolved, by {}",
                accepted.id
            ))),
        }
    }

    fn no_such_refutation(&self, id: &str) -> GateError {
        let open: Vec<&str> = self
            .refutations()
            .map(|given| given.id.as_str())
            .filter(|id| self.resolution(id).is_none())
            .collect();
        let hint = if open.is_empty() {
            "none is unresolved".to_owned()
        } else {
            did_you_mean(id, open)
        };
        GateError::Input(format!("there is no refutation `{id}`; {hint}"))
    }

    fn refutations(&self) -> impl Iterator<Item = &Attestation> {
        self.all().filter(|given| given.is_refutation())
    }

    pub(super) fn answers_to<'a>(&'a self, id: &str) -> impl Iterator<Item = &'a Attestation> {
        self.all()
            .filter(move |given| given.resolves.as_deref() == Some(id))
    }

    fn resolution(&self, id: &str) -> Option<&Attestation> {
        self.answers_to(id)
            .find(|given| given.conclusion == Conclusion::Confirmed)
    }

    fn all(&self) -> impl Iterator<Item = &Attestation> {
        self.given.iter().map(|(_, given)| given)
    }
}
