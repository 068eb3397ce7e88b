use std::{fmt, ops::Range};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Digest, Lang, Rule, Severity};

/// One thing found, and where.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// `gate/rule:digest`. It depends on what was found and not on its line, so it names the same finding in next
    /// month's export. [`Findings::push`](crate::Findings::push) sets it.
    #[serde(default)]
    pub id: String,
    /// `gate/rule`.
    pub rule: String,
    /// Its weight in the verdict. An acknowledged finding has `info`.
    pub severity: Severity,
    /// What is wrong, with the values concerned.
    pub message: String,
    /// How to mend it.
    #[serde(default)]
    pub help: String,
    /// Where it is.
    #[serde(default)]
    pub location: Location,
    /// The text at that place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<Excerpt>,
    /// How many faults with one cause it stands for.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub occurrences: u64,
    /// The reason given by whoever acknowledged it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub acknowledged: Option<String>,
}

const ID_DIGITS: usize = 16;
const CHECK_DIGITS: usize = 2;

impl Finding {
    /// A finding of this rule, with the rule's help in English.
    pub fn new(rule: &Rule, message: impl Into<String>) -> Self {
        Self::worded(rule, message, Lang::En)
    }

    /// A finding whose message is in this language, as its help will be.
    pub fn worded(rule: &Rule, message: impl Into<String>, lang: Lang) -> Self {
        Self {
            id: String::new(),
            rule: rule.id.to_owned(),
            severity: rule.severity,
            message: message.into(),
            help: rule.help.get(lang).to_owned(),
            location: Location::default(),
            excerpt: None,
            occurrences: 1,
            acknowledged: None,
        }
    }

    /// Says where it is.
    pub fn at(self, location: Location) -> Self {
        Self { location, ..self }
    }

    /// Replaces the rule's help.
    pub fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: help.into(),
            ..self
        }
    }

    /// Adds the text at that place.
    pub fn excerpt(self, excerpt: Excerpt) -> Self {
        Self {
            excerpt: Some(excerpt),
            ..self
        }
    }

    /// Makes it stand for several faults with one cause.
    pub fn occurrences(self, occurrences: u64) -> Self {
        Self {
            occurrences,
            ..self
        }
    }

    /// Bases the id on `content`, which should hold no line number and no translated word.
    ///
    /// By default the id rests on the artifact's file name, the pointer and the message.
    pub fn identified_by(self, content: impl AsRef<[u8]>) -> Self {
        let body = format!(
            "{}:{}",
            self.rule,
            Digest::of(&self.rule).chain(content).short(ID_DIGITS)
        );
        Self {
            id: format!("{body}{}", Digest::of(&body).short(CHECK_DIGITS)),
            ..self
        }
    }

    /// The rule of a finding's id, or `None` if the id is mistyped: its last digits check the others.
    pub fn rule_of_id(id: &str) -> Option<&str> {
        let (rule, digits) = id.rsplit_once(':')?;
        let (body, check) = id.split_at_checked(id.len().checked_sub(CHECK_DIGITS)?)?;
        (digits.len() == ID_DIGITS + CHECK_DIGITS && Digest::of(body).short(CHECK_DIGITS) == check)
            .then_some(rule)
    }

    pub(crate) fn with_id(self) -> Self {
        if !self.id.is_empty() {
            return self;
        }
        let file_name = self
            .location
            .artifact
            .as_deref()
            .and_then(|name| name.rsplit(['/', '\\']).next());
        let content = [
            file_name,
            self.location.pointer.as_deref(),
            Some(&self.message),
        ];
        let content = content.map(Option::unwrap_or_default).join("\0");
        self.identified_by(content)
    }
}

fn one() -> u64 {
    1
}

fn is_one(count: &u64) -> bool {
    *count == 1
}

/// The place of a finding: whatever applies of these fields.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Location {
    /// The artifact's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub artifact: Option<String>,
    /// The line, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// The character in the line, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub column: Option<u64>,
    /// The name of a table's column.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// A JSON pointer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pointer: Option<String>,
    /// The page, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<u32>,
    /// Left, top, right and bottom on the page, in points.
    #[serde(rename = "box", skip_serializing_if = "Option::is_none")]
    pub bounds: Option<[f64; 4]>,
}

impl Location {
    /// An artifact as a whole.
    pub fn new(artifact: impl Into<String>) -> Self {
        Self {
            artifact: Some(artifact.into()),
            ..Self::default()
        }
    }

    /// Narrows it to a line.
    pub fn line(self, line: u64) -> Self {
        Self {
            line: Some(line),
            ..self
        }
    }

    /// Narrows it to a character of the line.
    pub fn column(self, column: u64) -> Self {
        Self {
            column: Some(column),
            ..self
        }
    }

    /// Narrows it to a JSON value.
    pub fn pointer(self, pointer: impl Into<String>) -> Self {
        Self {
            pointer: Some(pointer.into()),
            ..self
        }
    }
}

/// `file:line:column`, as editors read it, then the page and pointer.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.artifact.as_deref().unwrap_or_default())?;
        for number in self.line.iter().chain(self.line.and(self.column).iter()) {
            write!(f, ":{number}")?;
        }
        if let Some(page) = self.page {
            write!(f, " (page {page})")?;
        }
        match self.pointer.as_deref() {
            Some(pointer) if !pointer.is_empty() => write!(f, " ({pointer})"),
            _ => Ok(()),
        }
    }
}

/// A line of an artifact, so that a report can show it without opening the artifact again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Excerpt {
    /// The line, cut with `…` if it is long.
    pub text: String,
    /// The characters of `text` that the finding is about, from 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<Range<usize>>,
}

impl Excerpt {
    const BEFORE_MARK: usize = 240;
    const LONGEST: usize = 480;

    /// A line, and the byte range in it to mark.
    pub fn new(line: &str, mark: Option<Range<usize>>) -> Self {
        let marked = mark.clone().unwrap_or(0..0);
        let from = line.floor_char_boundary(marked.start.saturating_sub(Self::BEFORE_MARK));
        let to = line.floor_char_boundary(from + Self::LONGEST);
        let (lead, tail) = (
            if from > 0 { "…" } else { "" },
            if to < line.len() { "…" } else { "" },
        );
        let characters = |byte: usize| {
            let shown = line
                .get(from..line.floor_char_boundary(byte.clamp(from, to)))
                .unwrap_or_default();
            lead.chars().chain(shown.chars()).count()
        };
        Self {
            text: format!("{lead}{}{tail}", line.get(from..to).unwrap_or_default()),
            mark: mark.map(|mark| characters(mark.start)..characters(mark.end)),
        }
    }

    /// The text before the mark, under it and after it. With no mark, all is before.
    pub fn parts(&self) -> [&str; 3] {
        let byte = |character: usize| {
            self.text
                .char_indices()
                .nth(character)
                .map_or(self.text.len(), |(at, _)| at)
        };
        let mark = self.mark.clone().unwrap_or(usize::MAX..usize::MAX);
        let (head, after) = self.text.split_at(byte(mark.end.max(mark.start)));
        let (before, marked) = head.split_at(byte(mark.start));
        [before, marked, after]
    }
}
