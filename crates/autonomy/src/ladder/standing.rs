//! Where an atom stands, and what it lacks for the next level.

use gate_core::{Context, GateError, Lang, Phrase, Timestamp, phrase, say};
use serde::Serialize;

use super::{
    Audit, Bar, Incident, Level, Missing, Need, Step, dossier,
    investigations::Investigations,
    months::CleanMonths,
    needs,
    state::{self, AtomState},
};
use crate::{
    name::quoted,
    verification::{Subject, Verdicts},
};

/// Where an atom stands.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Standing {
    /// The atom's name.
    pub name: String,
    /// The level that it has earned, whatever holds it back for now.
    pub level: Level,
    /// Whether it is read-only or reversible.
    pub reversible: bool,
    /// The last one that an eval run gave.
    pub fingerprint: Option<String>,
    /// The share of critical fields that its golden set must get right.
    pub bar: Bar,
    /// `golden` and `injection`, if the outputs of that suite's latest run were not made by `gate
    /// eval`.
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
    let shared = SharedState::read(cx).await?;
    let state = AtomState::read(cx, atom).await?;
    shared.standing(&state)
}

/// Where every atom stands, by name: those that were added, and those that only have evidence.
pub async fn list(cx: &Context) -> Result<Vec<Standing>, GateError> {
    let shared = SharedState::read(cx).await?;
    let mut all = Vec::new();
    for atom in state::names(cx).await? {
        let state = AtomState::read(cx, &atom).await?;
        all.push(shared.standing(&state)?);
    }
    Ok(all)
}

/// What bears on an atom from outside its own events.
pub(super) struct SharedState {
    now: Timestamp,
    lang: Lang,
    investigations: Investigations,
    verdicts: Verdicts,
}

impl SharedState {
    pub(super) async fn read(cx: &Context) -> Result<Self, GateError> {
        Ok(Self {
            now: cx.now(),
            lang: cx.scope().lang,
            investigations: Investigations::read(cx).await?,
            verdicts: Verdicts::read(cx).await?,
        })
    }

    pub(super) fn standing(&self, state: &AtomState) -> Result<Standing, GateError> {
        let months = CleanMonths::of(state, self.now);
        let holds = super::gate::holds(state, &self.investigations, state.level);
        let warnings = state.runs.warnings();
        let mut standing = Standing {
            name: state.name.clone(),
            level: state.level,
            reversible: state.reversible,
            fingerprint: state.runs.fingerprint.clone(),
            bar: state.runs.bar,
            manual_runs: state.runs.manual(),
            streak: state.streak.len(),
            manual: state
                .streak
                .iter()
                .filter(|approved| approved.manual)
                .count(),
            clean_months: months.names(),
            audit: Audit::current(state, &months).cloned(),
            next: state.level.above(),
            missing: Vec::new(),
            holds: holds.iter().map(|(_, why)| self.word(why)).collect(),
            warnings: warnings.iter().map(|why| self.word(why)).collect(),
            verification: None,
            history: state.history.clone(),
            incidents: state.incidents.clone(),
        };

        if let Some(to) = standing.next {
            standing.missing = needs::evidence(state, &months, to);
            standing.missing.extend(self.open_investigations(state));
            let dossier = dossier::write(state, &months, to)?;
            self.add_verdict(&mut standing, state, &dossier);
        } else {
            for id in self.investigations.of(None) {
                let warning = say!(
                    self.lang,
                    "parity investigation {id} is open, and names no atom",
                    "l'enquête {id} est ouverte, et ne désigne aucun atome"
                );
                standing.warnings.push(warning);
            }
        }

        for missing in &mut standing.missing {
            missing.word_in(self.lang);
        }
        for step in &mut standing.history {
            step.word_in(self.lang);
        }
        for incident in &mut standing.incidents {
            incident.word_in(self.lang);
        }
        Ok(standing)
    }

    fn word(&self, phrase: &Phrase) -> String {
        phrase.get(self.lang).to_owned()
    }

    /// An investigation that names no atom may be about any, so it blocks every promotion.
    fn open_investigations(&self, state: &AtomState) -> Vec<Missing> {
        let mut missing = Vec::new();
        for (atom, remark) in [
            (Some(state.name.as_str()), Phrase::default()),
            (
                None,
                phrase!(", which names no atom", ", qui ne désigne aucun atome"),
            ),
        ] {
            for id in self.investigations.of(atom) {
                let message = phrase!(
                    "the cause of parity investigation {id}{remark}",
                    "la cause de l'écart de l'enquête {id}{remark:#}"
                );
                let command = format!("gate investigation close {id} --cause books|atom");
                missing.push(Missing::new(Need::Investigation, message, command));
            }
        }
        missing
    }

    fn add_verdict(&self, standing: &mut Standing, state: &AtomState, dossier: &str) {
        let subject = Subject::dossier(&state.name, dossier);
        let status = self.verdicts.status(&subject, |verdict| {
            !state.authors.contains(&verdict.session)
        });

        for refuted in status.unresolved {
            let reasons = refuted.reasons.join("; ");
            let message = phrase!(
                "an answer to refutation {}: {reasons}",
                "une réponse à la réfutation {} : {reasons}",
                refuted.id
            );
            let missing = Missing::new(Need::Refutation, message, refuted.resolving_command());
            standing.missing.push(missing);
        }
        match status.confirmed {
            Some(verdict) => {
                standing.verification = Some(verdict.id.clone());
                if let Some(warning) = self.verdicts.same_family(verdict) {
                    standing.warnings.push(self.word(&warning));
                }
            }
            None => standing.missing.push(Missing::new(
                Need::Verdict,
                phrase!(
                    "another session's verdict on its dossier as it is now",
                    "le verdict d'une autre session sur son dossier actuel"
                ),
                format!("gate verify --atom {}", quoted(&state.name)),
            )),
        }
    }
}
