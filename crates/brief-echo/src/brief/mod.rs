//! A brief's acceptance criteria, from Markdown, Gherkin, JSON or YAML.

mod blocks;
mod criterion;
mod demands;
mod fields;
mod front_matter;
mod gherkin;
mod ids;
mod item;
mod jira;
mod json;
mod lines;
mod lists;
mod markdown;
mod openspec;
mod outline;
mod sections;
mod spacing;
mod struck;
mod table;
mod titles;
mod yaml;

use std::collections::HashSet;

use gate_values::answer;

pub use criterion::{Criterion, Format, Group};
pub(crate) use ids::without_id;
pub(crate) use item::sentence;
pub(crate) use json::{as_list, bare_key};

pub(crate) struct Brief {
    pub(crate) format: Format,
    pub(crate) criteria: Vec<Criterion>,
    /// All of its text, where files and symbols are looked for.
    pub(crate) prose: String,
}

/// The criteria are in YAML or TOML that does not parse.
#[derive(Debug, thiserror::Error)]
#[error("line {line} is not valid {language}: {cause}; a text with marks in it needs quotes")]
pub(crate) struct Malformed {
    language: &'static str,
    line: usize,
    cause: String,
}

pub(crate) fn read(original: &str) -> Result<Brief, Malformed> {
    let plain = spacing::Plain::of(original);
    let text = plain.text.as_ref();

    let from_json = answer::whole(text).map(|value| json::read(&value, text));
    let mut brief = match from_json {
        Some(brief) if !text.contains("```") => brief,
        _ if front_matter::is_all_yaml(text) => json::read(&yaml::read(text)?, text),
        fenced => from_text(text, fenced)?,
    };

    remove_repeats(&mut brief.criteria);
    ids::complete(&mut brief.criteria, brief.format);
    number_lines(&mut brief.criteria, text);
    for criterion in &mut brief.criteria {
        criterion.span = plain.original_span(&criterion.span);
    }
    Ok(brief)
}

/// Fenced JSON may be the analysis itself, or only an example in a Markdown brief. It counts if it
/// has criteria and the Markdown has none.
fn from_text(text: &str, fenced: Option<Brief>) -> Result<Brief, Malformed> {
    let (format, criteria) = text_criteria(text)?;
    Ok(match fenced {
        Some(brief) if criteria.is_empty() && !brief.criteria.is_empty() => brief,
        _ => Brief {
            format,
            criteria,
            prose: text.to_owned(),
        },
    })
}

fn text_criteria(text: &str) -> Result<(Format, Vec<Criterion>), Malformed> {
    let scenarios = gherkin::criteria(text);
    if let Some(first) = scenarios.first() {
        // The feature's description is free text, and may list criteria of its own.
        let description = text.get(..first.span.start).unwrap_or_default();
        let (_, mut criteria) = markdown::read(description, 0, false);
        criteria.extend(scenarios);
        return Ok((Format::Gherkin, criteria));
    }

    let (mut criteria, body_offset) = front_matter::read(text)?;
    let body = text.get(body_offset..).unwrap_or_default();
    let (format, in_body) = markdown::read(body, body_offset, !criteria.is_empty());
    criteria.extend(in_body);
    Ok((format, criteria))
}

/// The same words count twice only under two ids, or in two groups.
fn remove_repeats(criteria: &mut Vec<Criterion>) {
    let mut seen = HashSet::with_capacity(criteria.len());
    let are_new = Vec::from_iter(criteria.iter().map(|one| {
        let group = one.group.as_ref().map(|group| &group.id);
        seen.insert((one.text(), &one.id, group))
    }));

    let mut are_new = are_new.into_iter();
    criteria.retain(|_| are_new.next().unwrap_or(true));
}

/// Criteria are nearly always in the order of the text, which is then gone through once.
fn number_lines(criteria: &mut [Criterion], text: &str) {
    let mut offset = 0;
    let mut line = 1;
    for criterion in criteria {
        let start = criterion.span.start;
        line = match text.get(offset..start) {
            Some(between) => line + line_of(between, between.len()) - 1,
            None => line_of(text, start),
        };
        offset = start;
        criterion.line = line;
    }
}

fn line_of(text: &str, offset: usize) -> usize {
    let before = text.bytes().take(offset);
    1 + before.filter(|byte| *byte == b'\n').count()
}

/// A title may be left out of a quote, unless it asks for something itself. `Speed` over `It
/// answers in 2 s` may, and `At most 3 retries` over `Each one is logged` may not.
fn titled_readings(title: &str, text: &str) -> Vec<String> {
    let title = title.trim().trim_end_matches(':');
    let text = text.trim();
    if text.is_empty() || title.is_empty() {
        return vec![format!("{title}{text}")];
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

/// The leading characters that pass the test, and the rest.
fn split_leading(text: &str, test: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !test(c)).unwrap_or(text.len()))
}
