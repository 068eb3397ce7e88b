//! The document that a verifier judges before a promotion.
//!
//! It holds what the promotion rests on and nothing that moves by itself: no clock, no session, no item past those that
//! are needed. A verdict is bound to its digest, so whatever changes it asks for another verdict.

use gate_core::{Context, GateError};
use gate_events::atoms::{GoldenRun, InjectionRun};
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    Audit, Bar, Incident, Level, Step,
    career::{Approved, Career},
    months::Window,
    needs::STREAK,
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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    streak: Vec<&'a Approved>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    clean_months: Vec<Value>,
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

/// The dossier of an atom's next promotion, as JSON text.
pub async fn dossier(cx: &Context, atom: &str) -> Result<String, GateError> {
    let career = Career::read(cx, atom).await?;
    let to = career.level.above().ok_or_else(|| at_the_top(&career))?;
    write(&career, &Window::of(&career, cx.now()), to)
}

pub(super) fn at_the_top(career: &Career) -> GateError {
    GateError::Input(format!(
        "`{}` is at A3, and there is no level above",
        career.name
    ))
}

pub(super) fn write(career: &Career, window: &Window, to: Level) -> Result<String, GateError> {
    let golden = |run: &GoldenRun| Golden {
        manual: career.evals.is_golden_manual,
        passed: run.passed,
        cases: run.cases,
        bar: run.bar,
        critical_accuracy: run.critical_accuracy,
        lower_bound: run.lower_bound,
        field_accuracy: run.field_accuracy,
        document_accuracy: run.document_accuracy,
        failed_runs_at_this_fingerprint: career.evals.failed_golden_runs,
    };
    let month = |(month, items): (String, &Vec<&Approved>)| {
        let manual = items.iter().filter(|approved| approved.manual).count();
        json!({"approved": items.len(), "manual": manual, "month": month})
    };
    let injection = career
        .evals
        .injection
        .as_ref()
        .filter(|_| to >= Level::A2 && !career.evals.is_suite_gone);
    let dossier = Dossier {
        atom: &career.name,
        from: career.level,
        to,
        conditions: conditions(to),
        reversible: career.reversible,
        fingerprint: career.evals.fingerprint.as_deref(),
        bar: career.evals.bar,
        bar_set_by: career.evals.bar_set_by.as_deref(),
        history: &career.history,
        incidents: &career.incidents,
        golden: career.evals.golden.as_ref().map(golden),
        injection: injection.map(|run| Injection::of(run, career.evals.is_injection_manual)),
        streak: career
            .streak
            .iter()
            .take(if to == Level::A2 { STREAK } else { 0 })
            .collect(),
        clean_months: window
            .names()
            .into_iter()
            .zip(window.months())
            .map(month)
            .collect(),
        audit: Audit::current(career, window),
    };
    let text = serde_json::to_string_pretty(&dossier);
    Ok(
        text.map_err(|error| GateError::Input(format!("cannot write the dossier: {error}")))?
            + "\n",
    )
}

impl<'a> Injection<'a> {
    fn of(run: &'a InjectionRun, manual: bool) -> Self {
        Self {
            manual,
            passed: run.passed,
            fixtures: run.fixtures,
            leaks: &run.leaks,
        }
    }
}

fn conditions(to: Level) -> &'static [&'static str] {
    const GOLDEN: &str = "The golden set passes at the atom's bar: at least 98 % of critical fields for an extraction \
        atom. A manual run scored outputs that an operator supplied.";
    const INJECTION: &str = "The injection suite is green.";
    match to {
        Level::A0 | Level::A1 => &[GOLDEN],
        Level::A2 => &[
            GOLDEN,
            INJECTION,
            "Twenty real items in a row were approved as they were. A manual item was entered by an operator.",
        ],
        Level::A3 => &[
            GOLDEN,
            INJECTION,
            "The atom is read-only or reversible.",
            "It had three calendar months in a row at A2 with work, and no correction, rejection or incident.",
            "A person verified a random tenth of those months' items again, with no material finding.",
        ],
    }
}
