//! The ladder's table: what each promotion rests on.

use serde::Serialize;

use super::{
    Audit, Level,
    career::Career,
    months::{CLEAN_MONTHS, Window},
};
use crate::name::quoted;

pub(super) const STREAK: usize = 20;

/// Something that stands between an atom and its next level.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Missing {
    /// Its kind.
    pub need: Need,
    /// What is lacking.
    pub message: String,
    /// The command that supplies it.
    pub command: String,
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
    pub(super) fn new(need: Need, message: impl Into<String>, command: String) -> Self {
        Self {
            need,
            message: message.into(),
            command,
        }
    }
}

/// The evidence that is lacking for a level. The evals of the levels below must still hold.
pub(super) fn evidence(career: &Career, window: &Window, to: Level) -> Vec<Missing> {
    let atom = quoted(&career.name);
    let (eval, record) = (
        format!("gate eval {atom}"),
        format!("gate atom record {atom} approved --item ID"),
    );
    let mut missing = Vec::new();
    let mut lacks =
        |need, message: String, command| missing.push(Missing::new(need, message, command));
    if !career.added {
        lacks(
            Need::Added,
            "the atom has not been added".to_owned(),
            format!("gate atom add {atom}"),
        );
    }
    if let Some(lack) = career.evals.golden_lack() {
        lacks(
            Need::Golden,
            format!("a passing golden set: {}", lack.reason()),
            eval.clone(),
        );
    }
    if let Some(lack) = career.evals.injection_lack().filter(|_| to >= Level::A2) {
        lacks(
            Need::Injection,
            format!("a green injection suite: {}", lack.reason()),
            eval,
        );
    }
    if to == Level::A2 && career.streak.len() < STREAK {
        let message = format!(
            "{STREAK} items in a row approved as they were: it has {}",
            career.streak.len()
        );
        lacks(Need::Streak, message, record.clone());
    }
    if to < Level::A3 {
        return missing;
    }
    if !career.reversible {
        let message = "only a read-only or reversible atom may reach A3".to_owned();
        lacks(
            Need::Reversible,
            message,
            format!("gate atom add {atom} --reversible"),
        );
    }
    if !window.is_complete() {
        let (clean, earliest) = (window.months().len(), window.earliest());
        let message = format!(
            "{CLEAN_MONTHS} clean months in a row at A2, with work in each: it has {clean}, and could have them on {earliest}"
        );
        lacks(Need::CleanMonths, message, record);
    }
    match Audit::current(career, window)
        .map(|audit| (audit.pending().count(), audit.pending().next()))
    {
        None => {
            let message =
                "an audit of a tenth of the clean months' items: no sample is drawn".to_owned();
            lacks(Need::Audit, message, format!("gate atom audit {atom}"));
        }
        Some((count, Some(item))) => lacks(
            Need::Audit,
            format!("the audit's results: its sample has {count} left to verify"),
            format!(
                "gate atom audit {atom} clean|minor|material --item {}",
                quoted(item)
            ),
        ),
        Some((_, None)) => {}
    }
    missing
}
