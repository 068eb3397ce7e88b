//! The ladder's table: what each promotion rests on.

use gate_core::{Lang, Phrase, phrase};
use serde::Serialize;

use super::{
    Audit, Level,
    months::{CLEAN_MONTHS, CleanMonths},
    state::AtomState,
};
use crate::name::quoted;

pub(super) const STREAK: usize = 20;

/// Something that stands between an atom and its next level.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Missing {
    /// The condition that is not met.
    pub need: Need,
    /// What is lacking.
    pub message: String,
    /// The command that supplies it.
    pub command: String,
    #[serde(skip)]
    wording: Phrase,
}

/// A condition of a promotion.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Need {
    /// The atom was added.
    Added,
    /// Its golden set passes.
    Golden,
    /// Its injection suite is green.
    Injection,
    /// Twenty items in a row were approved as they were.
    Streak,
    /// It is read-only or reversible.
    Reversible,
    /// It has had three clean months at A2.
    CleanMonths,
    /// A tenth of those months' items were verified again.
    Audit,
    /// No parity investigation is open that names it, or that names no atom.
    Investigation,
    /// No refutation of it is unresolved.
    Refutation,
    /// Another session has confirmed its dossier.
    Verdict,
}

impl Missing {
    pub(super) fn new(need: Need, wording: Phrase, command: String) -> Self {
        Self {
            need,
            message: wording.to_string(),
            command,
            wording,
        }
    }

    pub(super) fn word_in(&mut self, lang: Lang) {
        self.message = self.wording.get(lang).to_owned();
    }
}

/// The evidence that is lacking for a level. The evals of the levels below must still hold.
pub(super) fn evidence(state: &AtomState, months: &CleanMonths, to: Level) -> Vec<Missing> {
    let mut checks = vec![added(state), golden(state)];
    match to {
        Level::A0 | Level::A1 => {}
        Level::A2 => checks.extend([injection(state), streak(state)]),
        Level::A3 => checks.extend([
            injection(state),
            reversible(state),
            clean_months(state, months),
            audit(state, months),
        ]),
    }
    checks.into_iter().flatten().collect()
}

fn added(state: &AtomState) -> Option<Missing> {
    if state.added {
        return None;
    }
    let command = format!("gate atom add {}", quoted(&state.name));
    Some(Missing::new(
        Need::Added,
        phrase!("the atom has not been added", "l'atome n'a pas été ajouté"),
        command,
    ))
}

fn golden(state: &AtomState) -> Option<Missing> {
    let shortfall = state.runs.golden_shortfall()?;
    let message = phrase!(
        "a passing golden set: {}",
        "un jeu de référence réussi : {:#}",
        shortfall.reason()
    );
    Some(Missing::new(Need::Golden, message, eval_command(state)))
}

fn injection(state: &AtomState) -> Option<Missing> {
    let shortfall = state.runs.injection_shortfall()?;
    let message = phrase!(
        "a green injection suite: {}",
        "des pièces piégées toutes déjouées : {:#}",
        shortfall.reason()
    );
    Some(Missing::new(Need::Injection, message, eval_command(state)))
}

fn streak(state: &AtomState) -> Option<Missing> {
    let length = state.streak.len();
    if length >= STREAK {
        return None;
    }
    let message = phrase!(
        "{STREAK} items in a row approved as they were: it has {length}",
        "{STREAK} éléments d'affilée approuvés tels quels : il en a {length}"
    );
    Some(Missing::new(Need::Streak, message, record_command(state)))
}

fn reversible(state: &AtomState) -> Option<Missing> {
    if state.reversible {
        return None;
    }
    let message = phrase!(
        "only a read-only or reversible atom may reach A3",
        "seul un atome en lecture seule ou réversible peut atteindre A3"
    );
    let command = format!("gate atom add {} --reversible", quoted(&state.name));
    Some(Missing::new(Need::Reversible, message, command))
}

fn clean_months(state: &AtomState, months: &CleanMonths) -> Option<Missing> {
    if months.is_complete() {
        return None;
    }
    let message = phrase!(
        "{CLEAN_MONTHS} clean months in a row at A2, with work in each: it has {}, and could have \
         them on {}",
        "{CLEAN_MONTHS} mois d'affilée sans incident en A2, tous avec du travail : il \
         en a {}, et pourrait les avoir le {}",
        months.items().len(),
        months.earliest()
    );
    Some(Missing::new(
        Need::CleanMonths,
        message,
        record_command(state),
    ))
}

fn audit(state: &AtomState, months: &CleanMonths) -> Option<Missing> {
    let command = format!("gate atom audit {}", quoted(&state.name));
    let Some(audit) = Audit::current(state, months) else {
        let message = phrase!(
            "an audit of a tenth of the clean months' items: no sample is drawn",
            "l'audit d'un dixième des éléments de ces mois : aucun échantillon n'est tiré"
        );
        return Some(Missing::new(Need::Audit, message, command));
    };

    let next = audit.pending().next()?;
    let count = audit.pending().count();
    let message = phrase!(
        "the audit's results: its sample has {count} left to verify",
        "les résultats de l'audit : il en reste {count} à vérifier dans l'échantillon"
    );
    let command = format!("{command} clean|minor|material --item {}", quoted(next));
    Some(Missing::new(Need::Audit, message, command))
}

fn eval_command(state: &AtomState) -> String {
    format!("gate eval {}", quoted(&state.name))
}

fn record_command(state: &AtomState) -> String {
    format!(
        "gate atom record {} approved --item ID",
        quoted(&state.name)
    )
}
