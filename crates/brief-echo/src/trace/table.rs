//! The trace, for a person and for a program.

use gate_core::{ColumnKind, Lang, Table, Text, say};
use serde_json::{Value, json};

use super::Trace;
use crate::{brief::Criterion, coverage::Status};

const COLUMNS: [Text; 3] = [
    Text::new("Id", "Identifiant"),
    Text::new("Criterion", "Critère"),
    Text::new("Steps", "Étapes"),
];

impl Trace {
    /// A row for each criterion, with the steps that cite it.
    pub(crate) fn table(&self, criteria: &[Criterion], lang: Lang) -> Table {
        let columns = COLUMNS.map(|name| (name.get(lang), ColumnKind::Text));
        let mut table = Table::new(
            say!(
                lang,
                "Criteria and their steps",
                "Les critères et leurs étapes"
            ),
            columns,
        );
        table.primary = true;

        for (criterion, fate) in criteria.iter().zip(&self.coverage.fates) {
            let steps = fate.steps.iter().filter_map(|step| self.steps.get(*step));
            let mut names: Vec<String> = steps
                .map(|step| match &step.number {
                    Some(number) => number.clone(),
                    None => say!(lang, "line {}", "ligne {}", step.line),
                })
                .collect();
            match fate.status() {
                Status::Carried => {}
                other => names.push(format!("({})", status_in_words(&other, lang))),
            }

            let row = [
                criterion.id.clone(),
                criterion.text().to_owned(),
                names.join(", "),
            ];
            table.rows.push(row.into());
        }
        table
    }

    /// `[{"id": "1.2", "status": "carried", "lines": [3, 9]}]`, with the first line of each step.
    pub(crate) fn summary(&self, criteria: &[Criterion]) -> Value {
        let rows = criteria
            .iter()
            .zip(&self.coverage.fates)
            .map(|(criterion, fate)| {
                let steps = fate.steps.iter().filter_map(|step| self.steps.get(*step));
                let lines = Vec::from_iter(steps.map(|step| step.line));
                json!({"id": criterion.id, "status": fate.status().name(), "lines": lines})
            });
        rows.collect()
    }
}

fn status_in_words(status: &Status, lang: Lang) -> &'static str {
    let french = match status {
        Status::Carried => "repris",
        Status::Unnamed => "non nommé",
        Status::Deferred(_) => "remis à plus tard",
        Status::Altered(_) => "modifié",
        Status::Dropped | Status::DeferredWithoutReason(_) => "omis",
    };
    Text::new(status.name(), french).get(lang)
}
