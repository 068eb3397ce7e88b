//! What is read from a brief.

use std::ops::Range;

use serde::Serialize;

/// The tool whose layout a brief has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Format {
    /// `FR-001`, `SC-001`, and scenarios under user stories.
    SpecKit,
    /// Named requirements, each with its scenarios.
    OpenSpec,
    /// Numbered criteria under numbered requirements.
    Kiro,
    /// A story with numbered criteria, and its own tasks.
    Bmad,
    /// A Backlog.md task, whose criteria begin with `#1`.
    Backlog,
    /// A feature file.
    Gherkin,
    /// An issue, any other Markdown, JSON or YAML.
    Other,
}

/// One thing that a brief asks for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Criterion {
    /// What a plan cites. No other criterion of the brief has it.
    pub id: String,
    /// Whether the id is the author's, and not the criterion's position.
    pub has_own_id: bool,
    /// Where it begins, from 1.
    pub line: usize,
    /// The story or the requirement that it belongs to.
    pub group: Option<Group>,
    /// The ways to quote it, such as with or without its heading.
    pub(crate) readings: Vec<String>,
    pub(crate) span: Range<usize>,
}

/// A user story, a requirement or a rule, which holds criteria.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// Such as `US1`.
    pub id: String,
    /// The rest of its heading, which may be empty.
    pub title: String,
}

impl Criterion {
    /// `None` if no reading has a letter or a digit.
    pub(super) fn new(
        readings: impl IntoIterator<Item = impl AsRef<str>>,
        span: &Range<usize>,
    ) -> Option<Self> {
        let mut readings: Vec<String> = readings
            .into_iter()
            .map(|reading| Vec::from_iter(reading.as_ref().split_whitespace()).join(" "))
            .filter(|reading| reading.contains(char::is_alphanumeric))
            .collect();
        readings.dedup();

        (!readings.is_empty()).then(|| Self {
            id: String::new(),
            has_own_id: false,
            line: 0,
            group: None,
            readings,
            span: span.clone(),
        })
    }

    /// Its words, without its id.
    pub fn text(&self) -> &str {
        self.readings.first().map_or("", String::as_str)
    }
}
