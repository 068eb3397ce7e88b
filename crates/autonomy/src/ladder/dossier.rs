//! The document that a verifier judges before a promotion.
//!
//! It holds what the promotion rests on and nothing that moves by itself: no clock, no session, no
//! item past those that are needed. A verdict is bound to its digest, so whatever changes it asks
//! for another verdict.

use gate_core::{Context, GateError};
use gate_events::atoms::{GoldenRun, InjectionRun};
use serde::Serialize;

use super::{
    Audit, Bar, Incident, Level, Step,
    months::CleanMonths,
    needs::STREAK,
    runs::Latest,
    state::{Approved, AtomState},
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Dossier<'a> {
    atom: &'a str,
    from: Level,
    to: Level,
    conditions: &'static [&'static str],
    reversible: bool,
    fingerprint: Option<&'a str>,
    bar: Bar,
    #[serde(skip_serializing_if = "Option::is_none")]
    bar_set_by: Option<&'a str>,
    history: &'a [Step],
    incidents: &'a [Incident],
    golden: Option<Golden>,
    #[serde(skip_serializing_if = "Option::is_none")]
    injection: Option<Injection<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    streak: &'a [Approved],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    clean_months: Vec<Month>,
    #[serde(skip_serializing_if = "Option::is_none")]
    audit: Option<&'a Audit>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Golden {
    manual: bool,
    passed: bool,
    cases: u64,
    bar: f64,
    critical_accuracy: f64,
    lower_bound: f64,
    field_accuracy: f64,
    document_accuracy: f64,
    failed_runs_at_this_fingerprint: u64,
}

#[derive(Serialize)]
struct Injection<'a> {
    manual: bool,
    passed: bool,
    fixtures: u64,
    leaks: &'a [String],
}

#[derive(Serialize)]
struct Month {
    approved: usize,
    manual: usize,
    month: String,
}

/// The dossier of an atom's next promotion, as JSON text.
pub async fn dossier(cx: &Context, atom: &str) -> Result<String, GateError> {
    let state = AtomState::read(cx, atom).await?;
    let to = state.next_level()?;
    write(&state, &CleanMonths::of(&state, cx.now()), to)
}

pub(super) fn write(
    state: &AtomState,
    months: &CleanMonths,
    to: Level,
) -> Result<String, GateError> {
    let runs = &state.runs;
    let golden = runs.golden.as_ref();
    let injection = runs.injection().filter(|_| to >= Level::A2);
    let streak = match to {
        Level::A2 => state.streak.get(..STREAK).unwrap_or(&state.streak),
        _ => &[],
    };

    let dossier = Dossier {
        atom: &state.name,
        from: state.level,
        to,
        conditions: conditions(to),
        reversible: state.reversible,
        fingerprint: runs.fingerprint.as_deref(),
        bar: runs.bar,
        bar_set_by: runs.bar_set_by.as_deref(),
        history: &state.history,
        incidents: &state.incidents,
        golden: golden.map(|latest| Golden::of(latest, runs.failed_golden_runs)),
        injection: injection.map(Injection::of),
        streak,
        clean_months: Month::all(months),
        audit: Audit::current(state, months),
    };
    let text = serde_json::to_string_pretty(&dossier)
        .map_err(|error| GateError::Input(format!("cannot write the dossier: {error}")))?;
    Ok(text + "\n")
}

impl Golden {
    fn of(latest: &Latest<GoldenRun>, failed_runs: u64) -> Self {
        let run = &latest.run;
        Self {
            manual: latest.is_manual,
            passed: run.passed,
            cases: run.cases,
            bar: run.bar,
            critical_accuracy: run.critical_accuracy,
            lower_bound: run.lower_bound,
            field_accuracy: run.field_accuracy,
            document_accuracy: run.document_accuracy,
            failed_runs_at_this_fingerprint: failed_runs,
        }
    }
}

impl<'a> Injection<'a> {
    fn of(latest: &'a Latest<InjectionRun>) -> Self {
        Self {
            manual: latest.is_manual,
            passed: latest.run.passed,
            fixtures: latest.run.fixtures,
            leaks: &latest.run.leaks,
        }
    }
}

impl Month {
    fn all(months: &CleanMonths) -> Vec<Self> {
        let named = months.names().into_iter().zip(months.items());
        named
            .map(|(month, items)| Self {
                approved: items.len(),
                manual: items.iter().filter(|item| item.manual).count(),
                month,
            })
            .collect()
    }
}

fn conditions(to: Level) -> &'static [&'static str] {
    const GOLDEN: &str = "The golden set passes at the atom's bar: at least 98 % of critical \
        fields for an extraction atom. A manual run scored outputs that an operator supplied.";
    const INJECTION: &str = "The injection suite is green.";
    match to {
        Level::A0 | Level::A1 => &[GOLDEN],
        Level::A2 => &[
            GOLDEN,
            INJECTION,
            "Twenty real items in a row were approved as they were. A manual item was entered by \
             an operator.",
        ],
        Level::A3 => &[
            GOLDEN,
            INJECTION,
            "The atom is read-only or reversible.",
            "It had three calendar months in a row at A2 with work, and no correction, rejection \
             or incident.",
            "A person verified a random tenth of those months' items again, with no material \
             finding.",
        ],
    }
}
