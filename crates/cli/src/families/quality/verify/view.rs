//! Verdicts and admissions, for a person.

use gate_autonomy::verification::{Admission, Attestation, Ruling, Runtime, Trial, Verification};

use crate::output::{columns, time};

pub fn verification(given: &Verification) -> Vec<String> {
    let Attestation {
        id,
        ruling,
        reasons,
        runtime,
        session,
        resolves,
        ..
    } = &given.attestation;
    let by = format!("{id}, by {} in session {session}", named(runtime));
    let mut lines = vec![match (resolves, ruling) {
        (Some(refutation), Ruling::Confirmed) => {
            format!("Resolved: {refutation} ({by}). Verify the work again.")
        }
        (Some(refutation), Ruling::Refuted) => format!("Not resolved: {refutation} ({by})."),
        (None, Ruling::Confirmed) => format!("Confirmed: {} ({by}).", subject(&given.attestation)),
        (None, Ruling::Refuted) => format!("Refuted: {} ({by}).", subject(&given.attestation)),
    }];
    lines.extend(reasons.iter().map(|reason| format!("- {reason}")));
    lines.extend(
        given
            .same_family
            .iter()
            .map(|warning| format!("Warning: {warning}.")),
    );
    let blocked = |id| {
        format!(
            "Blocked until it is resolved: gate verify resolve {id} --evidence FILE --note TEXT"
        )
    };
    lines.extend(given.blocked_by.iter().map(blocked));
    lines
}

pub fn list(all: &[Verification]) -> Vec<String> {
    let row = |given: &Verification| {
        let verdict = &given.attestation;
        let state = match (&given.resolved_by, verdict.ruling) {
            (Some(accepted), _) => format!("refuted, resolved by {accepted}"),
            (None, Ruling::Refuted) if verdict.resolves.is_none() => {
                "refuted, unresolved".to_owned()
            }
            (None, ruling) => ruling.to_string(),
        };
        let flag = given
            .same_family
            .as_ref()
            .map_or("", |_| ", flagged for its family");
        let by = format!("{}{flag}", named(&verdict.runtime));
        [
            verdict.id.clone(),
            time(given.at),
            state,
            subject(verdict),
            by,
            verdict.session.clone(),
        ]
    };
    match all {
        [] => vec!["Nothing has been verified.".to_owned()],
        all => columns(all.iter().map(row)),
    }
}

pub fn admission(tested: &Admission) -> Vec<String> {
    let row = |trial: &Trial| {
        let mark = if trial.baseline == trial.runtime {
            ""
        } else {
            "differs"
        };
        let Trial {
            case,
            expected,
            baseline,
            runtime,
            ..
        } = trial;
        [
            case.clone(),
            expected.to_string(),
            baseline.to_string(),
            runtime.to_string(),
            mark.to_owned(),
        ]
    };
    let header = [
        "case",
        "expected",
        &tested.baseline.name,
        &tested.runtime.name,
        "",
    ]
    .map(str::to_owned);
    let mut lines = columns(std::iter::once(header).chain(tested.trials.iter().map(row)));
    lines.extend([String::new(), conclusion(tested)]);
    lines
}

pub fn conclusion(tested: &Admission) -> String {
    let same = tested
        .trials
        .iter()
        .filter(|trial| trial.baseline == trial.runtime)
        .count();
    let (state, cases) = (
        if tested.admitted {
            "admitted"
        } else {
            "not admitted"
        },
        tested.trials.len(),
    );
    format!(
        "{} is {state}: it gave the baseline's verdict on {same} of {cases} cases.",
        named(&tested.runtime)
    )
}

fn subject(verdict: &Attestation) -> String {
    match (
        &verdict.resolves,
        &verdict.atom,
        verdict.artifacts.as_slice(),
    ) {
        (Some(refutation), ..) => format!("resolution of {refutation}"),
        (None, Some(atom), _) => format!("promotion of {atom}"),
        (None, None, [first, _, _, _, ..]) => {
            format!("{} and {} more", first.name, verdict.artifacts.len() - 1)
        }
        (None, None, few) => Vec::from_iter(few.iter().map(|seen| seen.name.as_str())).join(", "),
    }
}

fn named(runtime: &Runtime) -> String {
    runtime
        .family
        .iter()
        .fold(runtime.name.clone(), |name, family| {
            format!("{name} of family {family}")
        })
}
