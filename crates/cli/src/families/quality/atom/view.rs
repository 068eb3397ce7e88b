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
    for hold in &atom.holds {
        lines.push(format!("Held back by {hold}."));
    }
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
    let mut lines = Vec::new();
    for missing in &atom.missing {
        lines.push(format!("- {}", missing.message));
        lines.push(format!("    {}", missing.command));
    }
    lines
}

pub fn list(all: &[Standing]) -> Vec<String> {
    if all.is_empty() {
        return vec!["There is no atom. `gate atom add NAME` adds one.".to_owned()];
    }
    columns(all.iter().map(list_row))
}

fn list_row(atom: &Standing) -> [String; 5] {
    let held = if atom.holds.is_empty() {
        ""
    } else {
        ", held back"
    };
    let kind = if atom.reversible { "reversible" } else { "" };
    let next = match atom.next {
        Some(next) if atom.missing.is_empty() => format!("ready for {next}"),
        Some(next) => format!("{} missing for {next}", atom.missing.len()),
        None => String::new(),
    };
    [
        atom.name.clone(),
        format!("{}{held}", atom.level),
        kind.to_owned(),
        format!("streak {}", streak(atom)),
        next,
    ]
}

pub fn promotion(promotion: &Promotion) -> Vec<String> {
    let atom = &promotion.standing;
    let Standing { name, level, .. } = atom;
    let mut lines = Vec::new();
    if promotion.promoted {
        lines.push(format!("{name} is now at {level}."));
    } else if let Some(next) = atom.next {
        lines.push(format!(
            "Refused: {name} stays at {level}. Missing for {next}:"
        ));
        lines.extend(missing(atom));
    } else {
        return vec![format!(
            "Refused: {name} is at {level}, and there is no level above."
        )];
    }
    lines.extend(warnings(atom));
    lines
}

pub fn recorded(item: &Item, recorded: &Recorded) -> Vec<String> {
    let atom = &recorded.standing;
    let done = match (recorded.counted, item.action) {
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
    let mut lines = vec![format!(
        "Audit of {}: {} of the {} items of {}.",
        atom.name,
        audit.sample.len(),
        audit.population,
        audit.months.join(", ")
    )];
    lines.extend(indented(columns(audit.sample.iter().map(audit_row))));
    lines.extend(section("Missing for A3", missing(atom)));
    Some(lines)
}

fn audit_row(sampled: &Sampled) -> [String; 4] {
    let result = sampled.result.map_or("to verify", AuditResult::as_str);
    [
        sampled.item.clone(),
        result.to_owned(),
        sampled.by.clone().unwrap_or_default(),
        sampled.note.clone().unwrap_or_default(),
    ]
}

pub fn no_audit(atom: &Standing) -> Vec<String> {
    let Standing { name, level, .. } = atom;
    let clean = atom.clean_months.len();
    vec![format!(
        "Refused: a sample is drawn at A2, after three clean months. {name} is at {level}, with \
         {clean}."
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
