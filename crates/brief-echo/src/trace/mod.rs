//! Traces a brief's criteria to the steps of a Markdown plan that cite them.

mod cited;
mod deferral;
mod headings;
mod outline;
mod quoting;
mod refusal;
mod table;
mod tracer;

use std::ops::Range;

use gate_values::answer;

use crate::{
    brief::{Brief, Format},
    coverage::{Coverage, Mention},
};
use outline::Outline;

pub(crate) struct Trace {
    pub(crate) coverage: Coverage,
    /// What [`Fate::steps`](crate::coverage::Fate::steps) points into.
    steps: Vec<StepName>,
}

struct StepName {
    /// Its own number, such as `2.1` or `T012`.
    number: Option<String>,
    line: usize,
}

/// `None` if the plan cites nothing. `brief_text` is what the brief was read from.
pub(crate) fn read(brief: &Brief, brief_text: &str, plan: &str) -> Option<Trace> {
    let answer = markdown_of(plan);
    let outline = outline::read(plan.get(answer.clone())?, answer.start);
    let mut coverage = tracer::coverage(brief, brief_text, &outline, plan);

    let cites_nothing = coverage.fates.iter().all(|fate| {
        fate.mention == Mention::None && fate.altered.is_none() && fate.deferred.is_none()
    });
    if cites_nothing && coverage.unknown.is_empty() {
        return None;
    }
    if brief.format == Format::SpecKit {
        excuse_requirements(brief, &mut coverage);
    }

    let steps = step_names(&outline, plan);
    Some(Trace { coverage, steps })
}

fn step_names(outline: &Outline, plan: &str) -> Vec<StepName> {
    let line_ends = Vec::from_iter(plan.match_indices('\n').map(|(at, _)| at));
    let heads = outline
        .steps
        .iter()
        .filter_map(|step| outline.passages.get(step.head));
    let names = heads.map(|head| StepName {
        number: headings::name(&head.text),
        line: line_ends.partition_point(|end| *end < head.span.start) + 1,
    });
    names.collect()
}

/// The answer, without a model's reasoning, nor the fence that it may put around it all.
fn markdown_of(plan: &str) -> Range<usize> {
    let answer = answer::without_reasoning(plan);
    let text = plan.get(answer.clone()).unwrap_or_default().trim_start();
    let inside = text
        .strip_prefix("```markdown")
        .or(text.strip_prefix("```md"));
    match inside {
        Some(inside) => answer.end - inside.len()..answer.end,
        None => answer,
    }
}

/// spec-kit's tasks cite user stories, and seldom `FR-001`. A requirement that no step names is
/// then no proof of a gap.
fn excuse_requirements(brief: &Brief, coverage: &mut Coverage) {
    let fates = || brief.criteria.iter().zip(&coverage.fates);
    let cites_story = fates()
        .any(|(criterion, fate)| criterion.group.is_some() && fate.mention == Mention::Named);
    if !cites_story {
        return;
    }
    for (criterion, fate) in brief.criteria.iter().zip(&mut coverage.fates) {
        if criterion.group.is_none() && fate.deferred.is_none() {
            fate.mention = fate.mention.max(Mention::Vague);
        }
    }
}
