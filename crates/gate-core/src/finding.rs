use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Digest, Excerpt, Lang, Location, Phrase, Rule, Severity};

/// One thing found, and where.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// `gate/rule:digest`. It depends on what was found and not on its line, so it names the same
    /// finding in next month's export. [`Findings::push`](crate::Findings::push) sets it.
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
    #[serde(skip)]
    french: Translation,
}

/// What replaces a finding's English for a French reader, once its id is set.
#[derive(Debug, Clone, Default, PartialEq)]
struct Translation {
    message: Option<Box<str>>,
    help: Option<Box<str>>,
}

const ID_DIGITS: usize = 16;
const CHECK_DIGITS: usize = 2;

impl Finding {
    /// A finding of this rule. If the message is a [`Phrase`], it is reported in the reader's
    /// language, as the rule's help is.
    pub fn new(rule: &Rule, message: impl Into<Phrase>) -> Self {
        let Phrase { english, french } = message.into();
        let mut finding = Self::worded(rule, english, Lang::En);
        finding.french = Translation {
            message: french.map(Box::from),
            help: Some(rule.help.get(Lang::Fr).into()),
        };
        finding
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
            french: Translation::default(),
        }
    }

    /// Says where it is.
    pub fn at(self, location: Location) -> Self {
        Self { location, ..self }
    }

    /// Replaces the rule's help.
    pub fn help(mut self, help: impl Into<Phrase>) -> Self {
        let Phrase { english, french } = help.into();
        self.help = english;
        self.french.help = french.map(Box::from);
        self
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
    pub fn identified_by(mut self, content: impl AsRef<[u8]>) -> Self {
        self.id = id_of(&self.rule, content.as_ref());
        self
    }

    /// The rule of a finding's id, or `None` if the id is mistyped: its last digits check the
    /// others.
    pub fn rule_of_id(id: &str) -> Option<&str> {
        let (rule, digits) = id.rsplit_once(':')?;
        if digits.len() != ID_DIGITS + CHECK_DIGITS {
            return None;
        }
        let (body, check) = id.split_at_checked(id.len() - CHECK_DIGITS)?;
        (check_digits(body) == check).then_some(rule)
    }

    pub(crate) fn with_id(self) -> Self {
        if !self.id.is_empty() {
            return self;
        }
        let artifact = self.location.artifact.as_deref().unwrap_or_default();
        let file_name = artifact.rsplit(['/', '\\']).next().unwrap_or_default();
        let pointer = self.location.pointer.as_deref().unwrap_or_default();
        let content = [file_name, pointer, &self.message].join("\0");
        self.identified_by(content)
    }

    pub(crate) fn in_language(mut self, lang: Lang) -> Self {
        let french = std::mem::take(&mut self.french);
        if lang == Lang::Fr {
            self.message = french.message.map_or(self.message, String::from);
            self.help = french.help.map_or(self.help, String::from);
        }
        self
    }
}

fn id_of(rule: &str, content: &[u8]) -> String {
    let digits = Digest::of(rule).chain(content).short(ID_DIGITS);
    let body = format!("{rule}:{digits}");
    let check = check_digits(&body);
    body + &check
}

fn check_digits(body: &str) -> String {
    Digest::of(body).short(CHECK_DIGITS)
}

fn one() -> u64 {
    1
}

fn is_one(count: &u64) -> bool {
    *count == 1
}
