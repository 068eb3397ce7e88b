//! A brief's acceptance criteria, from JSON or Markdown.

mod blocks;
mod criterion;
mod demands;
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

use std::collections::HashSet;

use gate_values::answer;

pub use criterion::{Criterion, Format, Group};
pub(crate) use item::sentence;
pub(crate) use json::{as_list, bare_key};
pub(crate) use lines::without_id;

pub(crate) struct Brief {
    #[allow(dead_code, reason = "for the reader of plans")]
    pub(crate) format: Format,
    pub(crate) criteria: Vec<Criterion>,
    /// All of its text, where files and symbols are looked for.
    pub(crate) prose: String,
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
    for (index, criterion) in brief.criteria.iter_mut().enumerate() {
        let before = text.get(..criterion.span.start).unwrap_or_default();
        criterion.id = (index + 1).to_string();
        criterion.line = before.matches('\n').count() + 1;
    }
    brief
}

/// Fenced JSON may be the analysis itself, or only an example in a Markdown brief. It counts if it
/// has criteria and the Markdown has none.
fn from_markdown(text: &str, fenced: Option<Brief>) -> Brief {
    let criteria = markdown_criteria(text);
    match fenced {
        Some(brief) if criteria.is_empty() && !brief.criteria.is_empty() => brief,
        _ => Brief {
            format: Format::Other,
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

/// A title may be left out of a quote, unless it asks for something itself. `Speed` over `It
/// answers in 2 s` may, and `At most 3 retries` over `Each one is logged` may not.
fn titled_readings(title: &str, text: &str) -> Vec<String> {
    let title = title.trim().trim_end_matches(':');
    let text = text.trim();
    if text.is_empty() {
        return vec![title.to_owned()];
    }

    let whole = format!("{title}: {text}");
    let is_label = word_count(title) < 4 && !demands::is_demand(title);
    if is_label || lines::opens_scenario(text) {
        vec![text.to_owned(), whole]
    } else {
        vec![whole]
    }
}

fn word_count(text: &str) -> usize {
    text.split_whitespace().count()
}

/// The runs of letters: `definition-of done 2` gives `definition`, `of` and `done`.
fn letter_runs(text: &str) -> Vec<&str> {
    let runs = text.split(|c: char| !c.is_alphabetic());
    runs.filter(|run| !run.is_empty()).collect()
}
