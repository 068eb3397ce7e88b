//! A brief's acceptance criteria, from JSON or Markdown.

mod blocks;
mod fields;
mod front_matter;
mod item;
mod jira;
mod json;
mod sections;
mod struck;
mod table;
mod titles;

use std::ops::Range;

use gate_values::answer;

use crate::compare::Specifics;
pub(crate) use item::sentence;
pub(crate) use json::key_of;
pub(crate) use titles::without_id;

pub(crate) struct Brief {
    pub(crate) criteria: Vec<Criterion>,
    /// All of its text, where files and symbols are looked for.
    pub(crate) prose: String,
}

#[derive(Debug, Clone)]
pub(crate) struct Criterion {
    /// The fair ways to restate it, such as with or without its heading. The first is the one to quote.
    pub(crate) readings: Vec<String>,
    pub(crate) span: Range<usize>,
}

impl Criterion {
    fn new(readings: impl IntoIterator<Item = String>, span: Range<usize>) -> Option<Self> {
        let tidy = |reading: String| reading.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut readings: Vec<String> = readings
            .into_iter()
            .map(tidy)
            .filter(|reading| reading.contains(char::is_alphanumeric))
            .collect();
        readings.dedup();
        (!readings.is_empty()).then_some(Self { readings, span })
    }

    pub(crate) fn text(&self) -> &str {
        self.readings.first().map_or("", String::as_str)
    }
}

/// A title and its text may each stand for both, unless the other has something to get wrong.
fn titled_readings(title: &str, text: &str) -> Vec<String> {
    let (title, text) = (title.trim(), text.trim());
    let is_sentence = title.split_whitespace().count() >= 4;
    if text.is_empty() {
        return vec![title.to_owned()];
    }
    let of_title = Specifics::of(title);
    let is_label =
        !of_title.has_measure() && (!is_sentence || text.to_lowercase().starts_with("given"));
    let text_alone =
        (is_label || !(of_title.is_demand() && of_title.exceed(text))).then(|| text.to_owned());
    let title_alone = (is_sentence && !Specifics::of(text).exceed(title)).then(|| title.to_owned());
    [text_alone, Some(format!("{title}: {text}")), title_alone]
        .into_iter()
        .flatten()
        .collect()
}

pub(crate) fn read(text: &str) -> Brief {
    let analysis = answer::whole(text).map(|value| json::read(&value, text));
    let mut brief = match analysis {
        Some(brief) if !text.contains("```") => brief,
        // A fence may hold the analysis, or only an example in a Markdown brief.
        fenced => match (markdown(text), fenced) {
            (criteria, Some(brief)) if criteria.is_empty() && !brief.criteria.is_empty() => brief,
            (criteria, _) => Brief {
                criteria,
                prose: text.to_owned(),
            },
        },
    };
    let mut seen = std::collections::HashSet::new();
    brief
        .criteria
        .retain(|criterion| seen.insert(criterion.text().to_owned()));
    brief
}

fn markdown(text: &str) -> Vec<Criterion> {
    let (mut criteria, body) = front_matter::read(text);
    let blocks = struck::remove(blocks::parse(
        &jira::to_markdown(text.get(body..).unwrap_or_default()),
        body,
    ));
    criteria.extend(sections::criteria(&blocks, !criteria.is_empty()));
    criteria
}
