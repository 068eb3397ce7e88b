//! A brief's acceptance criteria, from JSON or Markdown.

mod blocks;
mod fields;
mod front_matter;
mod item;
mod jira;
mod json;
mod lines;
mod lists;
mod sections;
mod struck;
mod table;
mod titles;

use std::{collections::HashSet, ops::Range};

use gate_values::answer;

use crate::compare::Specifics;
pub(crate) use item::sentence;
pub(crate) use json::{as_list, bare_key};
pub(crate) use lines::without_id;

pub(crate) struct Brief {
    pub(crate) criteria: Vec<Criterion>,
    /// All of its text, where files and symbols are looked for.
    pub(crate) prose: String,
}

#[derive(Debug, Clone)]
pub(crate) struct Criterion {
    /// The fair ways to restate it, such as with or without its heading. The first is the one to
    /// quote.
    pub(crate) readings: Vec<String>,
    pub(crate) span: Range<usize>,
}

impl Criterion {
    /// `None` if no reading has a letter or a digit.
    fn new(
        readings: impl IntoIterator<Item = impl AsRef<str>>,
        span: &Range<usize>,
    ) -> Option<Self> {
        let mut readings: Vec<String> = readings
            .into_iter()
            .map(|reading| Vec::from_iter(reading.as_ref().split_whitespace()).join(" "))
            .filter(|reading| reading.contains(char::is_alphanumeric))
            .collect();
        readings.dedup();

        let span = span.clone();
        (!readings.is_empty()).then_some(Self { readings, span })
    }

    pub(crate) fn text(&self) -> &str {
        self.readings.first().map_or("", String::as_str)
    }
}

pub(crate) fn read(text: &str) -> Brief {
    let from_json = answer::whole(text).map(|value| json::read(&value, text));
    let mut brief = match from_json {
        Some(brief) if !text.contains("```") => brief,
        fenced => from_markdown(text, fenced),
    };

    let mut seen = HashSet::new();
    let is_new = |criterion: &Criterion| seen.insert(criterion.text().to_owned());
    brief.criteria.retain(is_new);
    brief
}

/// Fenced JSON may be the analysis itself, or only an example in a Markdown brief. It counts if it
/// has criteria and the Markdown has none.
fn from_markdown(text: &str, fenced: Option<Brief>) -> Brief {
    let criteria = markdown_criteria(text);
    match fenced {
        Some(brief) if criteria.is_empty() && !brief.criteria.is_empty() => brief,
        _ => Brief {
            criteria,
            prose: text.to_owned(),
        },
    }
}

fn markdown_criteria(text: &str) -> Vec<Criterion> {
    let (mut criteria, body_offset) = front_matter::read(text);
    let body = jira::to_markdown(text.get(body_offset..).unwrap_or_default());
    let blocks = struck::remove(blocks::parse(&body, body_offset));

    criteria.extend(sections::announced(&blocks));
    if criteria.is_empty() {
        criteria = sections::unannounced(&blocks);
    }
    criteria
}

/// A title and its text may each stand for both, unless the other has something to get wrong.
/// `Speed` over `It answers in 2 s` may be restated without its title, and `At most 3 retries` over
/// `Each one is logged` may not.
fn titled_readings(title: &str, text: &str) -> Vec<String> {
    let title = title.trim();
    let text = text.trim();
    if text.is_empty() {
        return vec![title.to_owned()];
    }

    let in_title = Specifics::of(title);
    let is_sentence = word_count(title) >= 4;
    let is_label = !in_title.has_measure() && (!is_sentence || lines::opens_scenario(text));
    let title_demands_more = || in_title.is_demand() && in_title.exceed(text);

    let mut readings = Vec::new();
    if is_label || !title_demands_more() {
        readings.push(text.to_owned());
    }
    readings.push(format!("{title}: {text}"));
    if is_sentence && !Specifics::of(text).exceed(title) {
        readings.push(title.to_owned());
    }
    readings
}

fn word_count(text: &str) -> usize {
    text.split_whitespace().count()
}

/// The runs of letters: `definition-of done 2` gives `definition`, `of` and `done`.
fn letter_runs(text: &str) -> Vec<&str> {
    let runs = text.split(|c: char| !c.is_alphabetic());
    runs.filter(|run| !run.is_empty()).collect()
}
