//! What is read from a brief.

use std::{fmt, ops::Range};

use serde::Serialize;

use super::ids;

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

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::SpecKit => "a spec-kit specification",
            Self::OpenSpec => "an OpenSpec specification",
            Self::Kiro => "Kiro requirements",
            Self::Bmad => "a BMAD story",
            Self::Backlog => "a Backlog.md task",
            Self::Gherkin => "a Gherkin feature",
            Self::Other => "a plain brief",
        })
    }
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
    /// An id that a reading begins with becomes the criterion's. `None` if no reading has a letter
    /// or a digit.
    pub(super) fn new(
        readings: impl IntoIterator<Item = impl AsRef<str>>,
        span: &Range<usize>,
    ) -> Option<Self> {
        let mut criterion = Self {
            id: String::new(),
            has_own_id: false,
            line: 0,
            group: None,
            readings: Vec::new(),
            span: span.clone(),
        };

        for reading in readings {
            let reading = reading.as_ref();
            let (id, text) = match ids::split(reading) {
                (_, "") => (None, reading),
                parts => parts,
            };
            criterion = criterion.or_id(id);

            let text = single_spaced(text);
            if text.contains(char::is_alphanumeric) && !criterion.readings.contains(&text) {
                criterion.readings.push(text);
            }
        }
        (!criterion.readings.is_empty()).then_some(criterion)
    }

    /// With this id, if there is one.
    pub(super) fn with_id(mut self, id: Option<&str>) -> Self {
        if let Some(id) = id {
            id.clone_into(&mut self.id);
        }
        self
    }

    /// With this id, unless it has one already.
    pub(super) fn or_id(self, id: Option<&str>) -> Self {
        if self.id.is_empty() {
            self.with_id(id)
        } else {
            self
        }
    }

    /// Its words, without its id.
    pub fn text(&self) -> &str {
        self.readings.first().map_or("", String::as_str)
    }
}

fn single_spaced(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !spaced.is_empty() {
            spaced.push(' ');
        }
        spaced.push_str(word);
    }
    spaced
}
