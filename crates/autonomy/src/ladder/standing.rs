//! Where an atom stands, and what it lacks for the next level.

use gate_core::{Context, GateError, Timestamp};
use serde::Serialize;

use super::{
    Audit, Bar, Incident, Level, Missing, Need, Step,
    career::{self, Career},
    dossier,
    investigations::Investigations,
    months::Window,
    needs,
};
use crate::{
    name::quoted,
    verification::{Register, Subject},
};

/// Where an atom stands.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Standing {
    /// The atom.
    pub name: String,
    /// Its level.
    pub level: Level,
    /// Whether it is read-only or reversible.
    pub reversible: bool,
    /// The last one that an eval run gave.
    pub fingerprint: Option<String>,
    /// The share of critical fields that its golden set must get right.
    pub bar: Bar,
    /// `golden` and `injection`, if the outputs of that suite's latest run were not made by `gate eval`.
    pub manual_runs: Vec<&'static str>,
    /// How many distinct items in a row were approved as they were, at any level.
    pub streak: usize,
    /// How many of them an operator entered.
    pub manual: usize,
    /// The clean months that count towards A3, as in `2026-03`.
    pub clean_months: Vec<String>,
    /// The audit of those months, once it is drawn.
    pub audit: Option<Audit>,
    /// The level above, if there is one.
    pub next: Option<Level>,
    /// What that level still needs.
    pub missing: Vec<Missing>,
    /// Why the `autonomy` gate refuses it its own level for now.
    pub holds: Vec<String>,
    /// What blocks nothing, and should be known.
    pub warnings: Vec<String>,
    /// The id of the verdict that stands on its dossier.
    pub verification: Option<String>,
    /// Its levels, oldest first.
    pub history: Vec<Step>,
    /// Its incidents, oldest first.
    pub incidents: Vec<Incident>,
}

/// Where one atom stands. It is an error if the log has never heard of it.
pub async fn standing(cx: &Context, atom: &str) -> Result<Standing, GateError> {
    Surroundings::read(cx)
        .await?
        .standing(&Career::read(cx, atom).await?)
}

/// Where every atom stands, by name: those that were added, and those that only have evidence.
pub async fn list(cx: &Context) -> Result<Vec<Standing>, GateError> {
    let (surroundings, mut all) = (Surroundings::read(cx).await?, Vec::new());
    for atom in career::names(cx).await? {
        all.push(surroundings.standing(&Career::read(cx, &atom).await?)?);
    }
    Ok(all)
}

/// What bears on an atom from outside its own events.
pub(super) struct Surroundings {
    now: Timestamp,
    investigations: Investigations,
    register: Register,
}

impl Surroundings {
    pub(super) async fn read(cx: &Context) -> Result<Self, GateError> {
        Ok(Self {
            now: cx.now(),
            investigations: Investigations::read(cx).await?,
            register: Register::read(cx).await?,
        })
    }

    pub(super) fn standing(&self, career: &Career) -> Result<Standing, GateError> {
        let window = Window::of(career, self.now);
        let holds = super::gate::holds(career, &self.investigations, career.level);
        let mut standing = Standing {
            name: career.name.clone(),
            level: career.level,
            reversible: career.reversible,
            fingerprint: career.evals.fingerprint.clone(),
            bar: career.evals.bar,
            manual_runs: career.evals.manual(),
            streak: career.streak.len(),
            manual: career
                .streak
                .iter()
                .filter(|approved| approved.manual)
                .count(),
            clean_months: window.names(),
            audit: Audit::current(career, &window).cloned(),
            next: career.level.above(),
            missing: Vec::new(),
            holds: holds.into_iter().map(|finding| finding.message).collect(),
            warnings: career.evals.warnings(),
            verification: None,
            history: career.history.clone(),
            incidents: career.incidents.clone(),
        };
        if let Some(to) = standing.next {
            standing.missing = needs::evidence(career, &window, to);
            // One that names no atom may be about any.
            let own = self
                .investigations
                .of(Some(&career.name))
                .map(|id| (id, ""));
            let unowned = self
                .investigations
                .of(None)
                .map(|id| (id, ", which names no atom"));
            standing
                .missing
                .extend(own.chain(unowned).map(|(id, whose)| {
                    let command = format!("gate investigation close {id} --cause books|atom");
                    Missing::new(
                        Need::Investigation,
                        format!("the cause of parity investigation {id}{whose}"),
                        command,
                    )
                }));
            self.add_verdict(&mut standing, career, &dossier::write(career, &window, to)?);
        } else {
            let unowned = |id| format!("parity investigation {id} is open, and names no atom");
            standing
                .warnings
                .extend(self.investigations.of(None).map(unowned));
        }
        Ok(standing)
    }

    fn add_verdict(&self, standing: &mut Standing, career: &Career, dossier: &str) {
        let subject = Subject::dossier(&career.name, dossier);
        let opinion = self.register.opinion(&subject, |verdict| {
            !career.authors.contains(&verdict.session)
        });
        standing
            .missing
            .extend(opinion.unresolved.iter().map(|refuted| {
                let message = format!(
                    "an answer to refutation {}: {}",
                    refuted.id,
                    refuted.reasons.join("; ")
                );
                Missing::new(Need::Refutation, message, refuted.resolving_command())
            }));
        match opinion.confirmed {
            Some(verdict) => {
                standing.verification = Some(verdict.id.clone());
                standing.warnings.extend(self.register.same_family(verdict));
            }
            None => standing.missing.push(Missing::new(
                Need::Verdict,
                "another session's verdict on its dossier as it is now",
                format!("gate verify --atom {}", quoted(&career.name)),
            )),
        }
    }
}
