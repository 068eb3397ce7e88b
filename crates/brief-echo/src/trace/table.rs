//! The trace, for a person and for a program.

use gate_core::{ColumnKind, Table};
use serde_json::{Value, json};

use super::Trace;
use crate::{brief::Criterion, coverage::Status};

impl Trace {
    /// A row for each criterion, with the steps that cite it.
    pub(crate) fn table(&self, criteria: &[Criterion]) -> Table {
        let columns = ["Id", "Criterion", "Steps"].map(|name| (name, ColumnKind::Text));
        let mut table = Table::new("Criteria and their steps", columns);
        table.primary = true;

        for (criterion, fate) in criteria.iter().zip(&self.coverage.fates) {
            let steps = fate.steps.iter().filter_map(|step| self.steps.get(*step));
            let mut names: Vec<String> = steps
                .map(|step| match &step.number {
                    Some(number) => number.clone(),
                    None => format!("line {}", step.line),
                })
                .collect();
            match fate.status() {
                Status::Carried => {}
                other => names.push(format!("({})", other.name())),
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
