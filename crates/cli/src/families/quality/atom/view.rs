//! A standing, for a person.

use gate_autonomy::{
    AuditResult, Sampled, Standing,
    desk::{Promotion, Recorded},
};
use gate_events::atoms::{Action, Item};

use crate::output::{columns, time};

pub fn standing(atom: &Standing) -> Vec<String> {
    let kind = if atom.reversible {
        "reversible"
    } else {
        "not reversible"
    };
    let mut lines = vec![format!(
        "{} is at {} ({kind}). Bar: {}. Streak: {}.",
        atom.name,
        atom.level,
        atom.bar,
        streak(atom)
    )];
    if !atom.clean_months.is_empty() {
        lines.push(format!("Clean months: {}.", atom.clean_months.join(", ")));
    }
    lines.extend(
        atom.holds
            .iter()
            .map(|hold| format!("Held back by {hold}.")),
    );
    lines.extend(warnings(atom));
    match atom.next {
        Some(next) if atom.missing.is_empty() => {
            lines.push(format!("Ready for {next}: `gate atom promote` it."))
        }
        Some(next) => lines.extend(section(&format!("Missing for {next}"), missing(atom))),
        None => {}
    }
    let steps = atom
        .history
        .iter()
        .map(|step| [time(step.at), step.level.to_string(), step.cause.clone()]);
    lines.extend(section("History", indented(columns(steps))));
    let incidents = atom
        .incidents
        .iter()
        .map(|incident| [time(incident.at), incident.cause.clone()]);
    lines.extend(section("Incidents", indented(columns(incidents))));
    lines
}

pub fn missing(atom: &Standing) -> Vec<String> {
    atom.missing
        .iter()
        .flat_map(|lack| {
            [
                format!("- {}", lack.message),
                format!("    {}", lack.command),
            ]
        })
        .collect()
}

pub fn list(all: &[Standing]) -> Vec<String> {
    let row = |atom: &Standing| {
        let next = match atom.next {
            Some(next) if atom.missing.is_empty() => format!("ready for {next}"),
            Some(next) => format!("{} missing for {next}", atom.missing.len()),
            None => String::new(),
        };
        let level = format!(
            "{}{}",
            atom.level,
            if atom.holds.is_empty() {
                ""
            } else {
                ", held back"
            }
        );
        let kind = if atom.reversible { "reversible" } else { "" };
        [
            atom.name.clone(),
            level,
            kind.to_owned(),
            format!("streak {}", streak(atom)),
            next,
        ]
    };
    match all {
        [] => vec!["There is no atom. `gate atom add NAME` adds one.".to_owned()],
        all => columns(all.iter().map(row)),
    }
}

pub fn promotion(
    Promotion {
        promoted,
        standing: atom,
        ..
    }: &Promotion,
) -> Vec<String> {
    let (name, level) = (&atom.name, atom.level);
    match atom.next {
        _ if *promoted => [format!("{name} is now at {level}.")]
            .into_iter()
            .chain(warnings(atom))
            .collect(),
        Some(next) => {
            let refusal = format!("Refused: {name} stays at {level}. Missing for {next}:");
            [refusal]
                .into_iter()
                .chain(missing(atom))
                .chain(warnings(atom))
                .collect()
        }
        None => vec![format!(
            "Refused: {name} is at {level}, and there is no level above."
        )],
    }
}

pub fn recorded(
    item: &Item,
    Recorded {
        counted,
        standing: atom,
        ..
    }: &Recorded,
) -> Vec<String> {
    let done = match (counted, item.action) {
        (false, _) => "was counted before",
        (true, Action::Incident) => "is recorded as an incident (manual)",
        (true, _) => "is recorded (manual)",
    };
    vec![format!(
        "{} {done}. {} is at {}. Streak: {}.",
        item.item.trim(),
        atom.name,
        atom.level,
        streak(atom)
    )]
}

pub fn audit(atom: &Standing) -> Option<Vec<String>> {
    let audit = atom.audit.as_ref()?;
    let (size, population, months) = (
        audit.sample.len(),
        audit.population,
        audit.months.join(", "),
    );
    let row = |sampled: &Sampled| {
        let result = sampled
            .result
            .map_or("to verify", AuditResult::as_str)
            .to_owned();
        [
            sampled.item.clone(),
            result,
            sampled.by.clone().unwrap_or_default(),
            sampled.note.clone().unwrap_or_default(),
        ]
    };
    let mut lines = vec![format!(
        "Audit of {}: {size} of the {population} items of {months}.",
        atom.name
    )];
    lines.extend(indented(columns(audit.sample.iter().map(row))));
    lines.extend(section("Missing for A3", missing(atom)));
    Some(lines)
}

pub fn no_audit(atom: &Standing) -> Vec<String> {
    let (name, level, clean) = (&atom.name, atom.level, atom.clean_months.len());
    vec![format!(
        "Refused: a sample is drawn at A2, after three clean months. {name} is at {level}, with {clean}."
    )]
}

fn streak(atom: &Standing) -> String {
    match atom.manual {
        0 => atom.streak.to_string(),
        manual => format!("{} ({manual} manual)", atom.streak),
    }
}

fn warnings(atom: &Standing) -> impl Iterator<Item = String> {
    atom.warnings
        .iter()
        .map(|warning| format!("Warning: {warning}."))
}

fn section(title: &str, lines: Vec<String>) -> Vec<String> {
    if lines.is_empty() {
        lines
    } else {
        [vec![String::new(), format!("{title}:")], lines].concat()
    }
}

fn indented(lines: Vec<String>) -> Vec<String> {
    lines.iter().map(|line| format!("  {line}")).collect()
}
