//! A feature file: each scenario is a criterion, with its tables and examples.

use std::ops::Range;

use gate_values::{WordList, fold};

use super::{Criterion, Group, ids, split_leading};

static FEATURES: WordList = WordList::new(include_str!("../../data/gherkin/features.txt"));
static RULES: WordList = WordList::new(include_str!("../../data/gherkin/rules.txt"));
static BACKGROUNDS: WordList = WordList::new(include_str!("../../data/gherkin/backgrounds.txt"));
static SCENARIOS: WordList = WordList::new(include_str!("../../data/gherkin/scenarios.txt"));
static STEPS: WordList = WordList::new(include_str!("../../data/gherkin/steps.txt"));

/// A rule, a background or a scenario, with the lines below it.
struct Part<'a> {
    keyword: Keyword,
    name: &'a str,
    lines: Vec<&'a str>,
    span: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Keyword {
    Feature,
    Rule,
    Background,
    Scenario,
}

/// Empty if the text is no feature file.
pub(super) fn criteria(text: &str) -> Vec<Criterion> {
    let first = text.lines().map(str::trim).find(|line| !is_ignored(line));
    if !matches!(first.and_then(heading), Some((Keyword::Feature, _))) {
        return Vec::new();
    }

    let parts = parts(text);
    let mut criteria = Vec::new();
    let mut rule = None;
    for (index, part) in parts.iter().enumerate() {
        match part.keyword {
            Keyword::Feature => rule = None,
            Keyword::Background => {}
            Keyword::Rule => {
                rule = Some(Group {
                    id: part.name.to_owned(),
                    title: String::new(),
                });
                // A rule that no scenario illustrates is a criterion by itself.
                let next = parts.get(index + 1);
                if next.is_none_or(|next| next.keyword == Keyword::Rule) {
                    criteria.extend(criterion(part));
                }
            }
            Keyword::Scenario => {
                if let Some(mut scenario) = criterion(part) {
                    scenario.group.clone_from(&rule);
                    criteria.push(scenario);
                }
            }
        }
    }
    criteria
}

fn parts(text: &str) -> Vec<Part<'_>> {
    let mut parts: Vec<Part> = Vec::new();
    let mut open_fence = None;
    let mut end = 0;

    for whole_line in text.split_inclusive('\n') {
        end += whole_line.len();
        let start = end - whole_line.trim_start().len();
        let line = whole_line.trim();

        // A doc string may hold anything, another feature file included.
        let fence = ["\"\"\"", "```"]
            .into_iter()
            .find(|fence| line.starts_with(fence));
        if fence.is_some() && (open_fence.is_none() || open_fence == fence) {
            open_fence = open_fence.xor(fence);
            continue;
        }
        if open_fence.is_none() {
            if is_ignored(line) {
                continue;
            }
            if let Some((keyword, name)) = heading(line) {
                parts.push(Part {
                    keyword,
                    name,
                    lines: Vec::new(),
                    span: start..start + line.len(),
                });
                continue;
            }
        }

        if let Some(part) = parts.last_mut() {
            part.lines.push(line);
            part.span.end = start + line.len();
        }
    }
    parts
}

/// A quote needs the steps, and may have the name. The description above the steps is optional too.
fn criterion(part: &Part) -> Option<Criterion> {
    let (id, name) = ids::split(part.name);
    let first_step = part.lines.iter().position(|line| is_step(line));
    let steps = part.lines.get(first_step.unwrap_or(0)..)?.join(" ");

    let readings = if name.is_empty() || steps.is_empty() {
        vec![format!("{name}{steps}")]
    } else {
        let described = format!("{name}: {}", part.lines.join(" "));
        vec![format!("{name}: {steps}"), described, steps]
    };
    Some(Criterion::new(readings, &part.span)?.with_id(id))
}

/// `Plan du scénario : Retards` gives a scenario named `Retards`.
fn heading(line: &str) -> Option<(Keyword, &str)> {
    let (word, name) = line.split_once(':')?;
    let word = fold::text(word.trim_end());
    let lists = [
        (&SCENARIOS, Keyword::Scenario),
        (&RULES, Keyword::Rule),
        (&BACKGROUNDS, Keyword::Background),
        (&FEATURES, Keyword::Feature),
    ];
    let (_, keyword) = lists.iter().find(|(list, _)| list.contains(&word))?;
    Some((*keyword, name.trim()))
}

fn is_step(line: &str) -> bool {
    let (word, _) = split_leading(line, char::is_alphabetic);
    line.starts_with("* ") || STEPS.contains(&fold::text(word))
}

/// A blank line, a comment, or tags.
fn is_ignored(line: &str) -> bool {
    line.is_empty() || line.starts_with(['#', '@'])
}
