use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{Finding, Findings, Highlight, NoEvent, Severity, Table, Verdict};

/// What a gate concluded. It is made from [`Findings`], which set the verdict.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Outcome<E = NoEvent> {
    /// The answer.
    pub verdict: Verdict,
    /// Whether the author of the work could mend this failure and try again.
    pub retryable: bool,
    /// For a failure, what to tell that author; while pending, what is to be decided.
    pub feedback: Option<String>,
    /// The findings in reading order, capped per rule.
    pub findings: Vec<Finding>,
    /// The true totals by rule.
    pub counts: BTreeMap<String, u64>,
    /// How many of those totals are acknowledged.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub acknowledged: BTreeMap<String, u64>,
    /// Figures for a program.
    pub summary: Map<String, Value>,
    /// What happened, for the log.
    pub events: Vec<E>,
    /// Figures for a person.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub highlights: Vec<Highlight>,
    /// Tables for a person.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tables: Vec<Table>,
    /// Images for a person, if the context [wants](crate::Context::wants_pictures) them.
    #[serde(skip)]
    pub pictures: Vec<crate::Picture>,
}

impl<E> From<Findings> for Outcome<E> {
    fn from(findings: Findings) -> Self {
        let verdict = findings.verdict();
        let counts = findings.totals();
        let acknowledged = findings.acknowledged_totals();
        let findings = findings.into_reading_order();
        Self {
            feedback: (verdict == Verdict::Fail).then(|| list_errors(&findings)),
            findings,
            counts,
            acknowledged,
            ..Self::bare(verdict)
        }
    }
}

impl<E> Outcome<E> {
    /// A verdict with nothing beside it.
    pub fn bare(verdict: Verdict) -> Self {
        Self {
            verdict,
            retryable: false,
            feedback: None,
            findings: Vec::new(),
            counts: BTreeMap::new(),
            acknowledged: BTreeMap::new(),
            summary: Map::new(),
            events: Vec::new(),
            highlights: Vec::new(),
            tables: Vec::new(),
            pictures: Vec::new(),
        }
    }

    /// If this is a failure, says that its author could mend it.
    pub fn retryable(self) -> Self {
        Self {
            retryable: self.verdict == Verdict::Fail,
            ..self
        }
    }

    /// Says what to mend, in place of the list of errors, or what a person must decide. It is
    /// dropped if the work proceeds.
    pub fn feedback(self, feedback: impl Into<String>) -> Self {
        Self {
            feedback: (!self.verdict.proceeds()).then(|| feedback.into()),
            ..self
        }
    }

    /// Asks for a person's decision, unless the check has already failed.
    pub fn pending(self) -> Self {
        Self {
            verdict: self.verdict.max(Verdict::Pending),
            ..self
        }
    }

    /// Adds a figure for a program. Keys are camelCase, and money is a decimal string.
    pub fn summary(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.summary.insert(key.to_owned(), value.into());
        self
    }

    /// Adds a figure for a person.
    pub fn highlight(mut self, label: impl Into<String>, value: impl Into<String>) -> Self {
        self.highlights.push(Highlight {
            label: label.into(),
            value: value.into(),
        });
        self
    }

    /// Adds a table.
    pub fn table(mut self, table: Table) -> Self {
        self.tables.push(table);
        self
    }

    /// Adds an event.
    pub fn event(mut self, event: E) -> Self {
        self.events.push(event);
        self
    }

    /// The same outcome, with events of another type.
    pub(crate) fn with_events<T>(self, events: Vec<T>) -> Outcome<T> {
        Outcome {
            verdict: self.verdict,
            retryable: self.retryable,
            feedback: self.feedback,
            findings: self.findings,
            counts: self.counts,
            acknowledged: self.acknowledged,
            summary: self.summary,
            events,
            highlights: self.highlights,
            tables: self.tables,
            pictures: self.pictures,
        }
    }
}

fn list_errors(findings: &[Finding]) -> String {
    // Feedback goes into a model's prompt, where a long list crowds out the task.
    const MOST: usize = 20;

    let errors = findings
        .iter()
        .filter(|finding| finding.severity == Severity::Error);
    let mut lines = Vec::new();
    for finding in errors {
        if lines.len() == MOST {
            lines.push("- …".to_owned());
            break;
        }
        let place = finding.location.to_string();
        if place.is_empty() {
            lines.push(format!("- {}", finding.message));
        } else {
            lines.push(format!("- {place}: {}", finding.message));
        }
    }
    lines.join("\n")
}
