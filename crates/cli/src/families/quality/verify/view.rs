//! Verdicts and admissions, for a person.

use gate_autonomy::{
    Standing,
    verification::{Admission, Attestation, Conclusion, Runtime, Verification},
};

use crate::{
    families::quality::atom,
    output::{columns, time},
};

pub fn verification(given: &Verification) -> Vec<String> {
    let mut lines = vec![headline(&given.attestation)];
    for reason in &given.attestation.reasons {
        lines.push(format!("- {reason}"));
    }
    if let Some(warning) = &given.same_family {
        lines.push(format!("Warning: {warning}."));
    }
    for id in &given.blocked_by {
        lines.push(format!(
            "Blocked until it is resolved: gate verify resolve {id} --evidence FILE --note TEXT"
        ));
    }
    lines
}

fn headline(verdict: &Attestation) -> String {
    let runtime = name_and_family(&verdict.runtime);
    let by = format!(
        "{}, by {runtime} in session {}",
        verdict.id, verdict.session
    );
    match (&verdict.resolves, verdict.conclusion) {
        (Some(refutation), Conclusion::Confirmed) => {
            format!("Resolved: {refutation} ({by}). Verify the work again.")
        }
        (Some(refutation), Conclusion::Refuted) => format!("Not resolved: {refutation} ({by})."),
        (None, Conclusion::Confirmed) => format!("Confirmed: {} ({by}).", subject(verdict)),
        (None, Conclusion::Refuted) => format!("Refuted: {} ({by}).", subject(verdict)),
    }
}

pub fn not_ready(standing: &Standing) -> Vec<String> {
    let mut lines = vec![format!(
        "Refused: the dossier of {} is not ready. Missing:",
        standing.name
    )];
    lines.extend(atom::view::missing(standing));
    lines
}

pub fn list(all: &[Verification]) -> Vec<String> {
    if all.is_empty() {
        return vec!["Nothing has been verified.".to_owned()];
    }
    columns(all.iter().map(list_row))
}

fn list_row(given: &Verification) -> [String; 6] {
    let verdict = &given.attestation;
    let state = match &given.resolved_by {
        Some(accepted) => format!("refuted, resolved by {accepted}"),
        None if given.is_unresolved() => "refuted, unresolved".to_owned(),
        None => verdict.conclusion.to_string(),
    };
    let mut by = name_and_family(&verdict.runtime);
    if given.same_family.is_some() {
        by.push_str(", flagged for its family");
    }
    [
        verdict.id.clone(),
        time(given.at),
        state,
        subject(verdict),
        by,
        verdict.session.clone(),
    ]
}

pub fn admissions(all: &[Admission]) -> Vec<String> {
    if all.is_empty() {
        return vec!["No runtime has been tested.".to_owned()];
    }
    all.iter().map(admission_summary).collect()
}

pub fn admission(tested: &Admission) -> Vec<String> {
    let header = [
        "case",
        "expected",
        &tested.baseline.name,
        &tested.runtime.name,
        "",
    ];
    let mut rows = vec![header.map(str::to_owned)];
    for trial in &tested.trials {
        let mark = if trial.baseline == trial.runtime {
            ""
        } else {
            "differs"
        };
        rows.push([
            trial.case.clone(),
            trial.expected.to_string(),
            trial.baseline.to_string(),
            trial.runtime.to_string(),
            mark.to_owned(),
        ]);
    }

    let mut lines = columns(rows);
    lines.push(String::new());
    lines.push(admission_summary(tested));
    lines
}

fn admission_summary(tested: &Admission) -> String {
    let runtime = name_and_family(&tested.runtime);
    let state = if tested.admitted {
        "admitted"
    } else {
        "not admitted"
    };
    let same = tested
        .trials
        .iter()
        .filter(|trial| trial.baseline == trial.runtime)
        .count();
    let cases = tested.trials.len();
    format!("{runtime} is {state}: it gave the baseline's verdict on {same} of {cases} cases.")
}

fn subject(verdict: &Attestation) -> String {
    if let Some(refutation) = &verdict.resolves {
        return format!("resolution of {refutation}");
    }
    if let Some(atom) = &verdict.atom {
        return format!("promotion of {atom}");
    }
    match verdict.artifacts.split_first() {
        Some((first, rest)) if rest.len() >= 3 => format!("{} and {} more", first.name, rest.len()),
        _ => verdict.artifact_names(),
    }
}

fn name_and_family(runtime: &Runtime) -> String {
    match &runtime.family {
        Some(family) => format!("{} of family {family}", runtime.name),
        None => runtime.name.clone(),
    }
}
