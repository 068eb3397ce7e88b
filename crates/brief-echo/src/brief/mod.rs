//! A brief's acceptance criteria, from JSON or Markdown.

mod blocks;
mod front_matter;
mod json;
mod sections;
mod table;
mod titles;

use std::ops::Range;

use gate_values::answer;

pub(crate) use json::{key_of, sentence};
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
        let mut readings: Vec<String> =
            readings.into_iter().map(tidy).filter(|reading| reading.contains(char::is_alphanumeric)).collect();
        readings.dedup();
        (!readings.is_empty()).then_some(Self { readings, span })
    }

    pub(crate) fn text(&self) -> &str {
        self.readings.first().map_or("", String::as_str)
    }
}

pub(crate) fn read(text: &str) -> Brief {
    let analysis = answer::whole(text).map(|value| json::read(&value, text));
    let mut brief = match analysis {
        Some(brief) if !text.contains("```") => brief,
        // A fence may hold the analysis, or only an example in a Markdown brief.
        fenced => match (markdown(text), fenced) {
            (criteria, Some(brief)) if criteria.is_empty() && !brief.criteria.is_empty() => brief,
            (criteria, _) => Brief { criteria, prose: text.to_owned() },
        },
    };
    let mut seen = std::collections::HashSet::new();
    brief.criteria.retain(|criterion| seen.insert(criterion.text().to_lowercase()));
    brief
}

fn markdown(text: &str) -> Vec<Criterion> {
    let (mut criteria, body) = front_matter::read(text);
    let blocks = blocks::parse(text.get(body..).unwrap_or_default(), body);
    criteria.extend(sections::criteria(&blocks, !criteria.is_empty()));
    criteria
}
