//! Decides which citations are a step's, and which are deferred.

use std::iter;

use super::{
    cited::{Cited, deferred, own_deferrals},
    deferral,
    headings::{self, Section},
    outline::{Outline, Passage},
    quoting,
};
use crate::{
    brief::{Brief, Format},
    cite::{Citation, Ids},
    coverage::{Coverage, Deferred},
    quote::Quotes,
};

/// A criterion's further steps are not listed.
const MOST_STEPS: usize = 50;

pub(super) fn coverage(brief: &Brief, brief_text: &str, outline: &Outline, plan: &str) -> Coverage {
    let mut tracer = Tracer {
        brief,
        outline,
        ids: Ids::of(brief),
        quotes: Quotes::of(brief.criteria.iter().enumerate(), brief_text),
        is_own_plan: brief_text == plan,
        coverage: Coverage::new(brief.criteria.len()),
    };
    tracer.trace();
    tracer.coverage
}

/// What a step's passages say of it as a whole.
#[derive(Clone, Default)]
struct StepFacts {
    /// Whether it says what is to be done, where a bare list of ids does not.
    has_words: bool,
    deferred: Option<Deferred>,
}

struct Tracer<'a> {
    brief: &'a Brief,
    outline: &'a Outline,
    ids: Ids<'a>,
    quotes: Quotes,
    /// Whether the brief and the plan are one file, as a BMAD story is.
    is_own_plan: bool,
    coverage: Coverage,
}

impl<'a> Tracer<'a> {
    fn trace(&mut self) {
        let passages = self.outline.passages.iter();
        let all: Vec<Cited<'a>> = passages.map(|passage| self.cited(passage)).collect();
        let facts = self.step_facts(&all);

        // These tools' tasks are checkboxes, and their templates also name ids in other lists.
        let is_by_tool = matches!(
            self.brief.format,
            Format::Kiro | Format::SpecKit | Format::Bmad
        );
        let only_tasks = is_by_tool
            && all
                .iter()
                .any(|cited| !cited.citations.is_empty() && self.step_of(cited, true).is_some());

        for (index, cited) in all
            .iter()
            .enumerate()
            .filter(|(_, cited)| !cited.citations.is_empty())
        {
            let of_step = cited.passage.step.and_then(|step| facts.get(step));
            let has_words = of_step.is_some_and(|facts| facts.has_words);
            let step = self.step_of(cited, only_tasks).filter(|_| has_words);

            let deferrals = own_deferrals(cited, all.get(index + 1));
            for (citation, deferred) in cited.citations.iter().zip(deferrals) {
                let deferred = deferred.or_else(|| of_step?.deferred.clone());
                self.record(cited.passage, citation, step, deferred);
            }
            // A story's later sections, such as its review, abridge its criteria.
            if !cited.is_quote && (step.is_some() || !self.is_own_plan) {
                self.check_quotes(cited);
            }
        }
    }

    fn cited(&self, passage: &'a Passage) -> Cited<'a> {
        let mut cited = Cited {
            passage,
            citations: Vec::new(),
            is_quote: false,
            deferrals: Vec::new(),
        };
        let step = passage.step.and_then(|step| self.outline.steps.get(step));
        if step.is_some_and(|step| step.is_struck) || self.is_criterion(passage) {
            return cited;
        }

        cited.citations = self.ids.citations(&passage.text);
        if cited.citations.is_empty()
            && let Some((span, criteria)) = quoting::find(&passage.text, &self.quotes)
        {
            let targets = criteria
                .iter()
                .filter_map(|index| self.ids.target_of(*index));
            cited.is_quote = true;
            cited.citations.push(Citation {
                span,
                targets: targets.collect(),
                unknown: Vec::new(),
            });
        }

        cited.deferrals = deferral::find(&passage.text, &cited.citations);
        if passage.section == Section::Steps {
            cited.add_refusals();
        }
        if passage.section == Section::Deferred {
            let end = cited.citations.first().map_or(0, |first| first.span.end);
            cited.deferrals.push(deferral::Deferral {
                citation: None,
                end,
            });
        }
        cited
    }

    /// Whether the passage is the brief's own statement of a criterion.
    fn is_criterion(&self, passage: &Passage) -> bool {
        let mut criteria = self.brief.criteria.iter();
        self.is_own_plan && criteria.any(|criterion| criterion.span.contains(&passage.span.start))
    }

    /// A deferral is the whole step's if it is in its first passage, or in one that cites nothing.
    fn step_facts(&self, all: &[Cited<'_>]) -> Vec<StepFacts> {
        let steps = &self.outline.steps;
        let mut facts = vec![StepFacts::default(); steps.len()];

        for (index, cited) in all.iter().enumerate() {
            let Some(step) = cited.passage.step else {
                continue;
            };
            let (Some(facts), Some(step)) = (facts.get_mut(step), steps.get(step)) else {
                continue;
            };
            facts.has_words |= step.has_body || cited.is_quote || cited.names_work();

            let of_passage = cited
                .deferrals
                .iter()
                .find(|deferral| deferral.citation.is_none());
            if let Some(deferral) = of_passage
                && (index == step.head || cited.citations.is_empty())
            {
                facts
                    .deferred
                    .get_or_insert_with(|| deferred(cited, deferral, all.get(index + 1)));
            }
        }

        for (index, step) in steps.iter().enumerate() {
            if let Some(above) = step.parent.and_then(|parent| facts.get(parent)).cloned()
                && let Some(own) = facts.get_mut(index)
            {
                own.deferred = own.deferred.take().or(above.deferred);
            }
        }
        facts
    }

    fn step_of(&self, cited: &Cited<'_>, only_tasks: bool) -> Option<usize> {
        let index = cited.passage.step?;
        let step = self.outline.steps.get(index)?;
        let counts = step.is_task || !(only_tasks || self.is_in_remark(index));
        (cited.passage.section == Section::Steps && counts).then_some(index)
    }

    /// Whether a list's item is a remark, or is under one.
    fn is_in_remark(&self, index: usize) -> bool {
        let steps = &self.outline.steps;
        iter::successors(steps.get(index), |step| steps.get(step.parent?))
            .filter_map(|step| self.outline.passages.get(step.head))
            .any(|head| headings::is_remark(&head.text))
    }

    fn record(
        &mut self,
        passage: &Passage,
        citation: &Citation,
        step: Option<usize>,
        deferred: Option<Deferred>,
    ) {
        if step.is_none() && deferred.is_none() {
            return;
        }
        self.coverage.add_unknown(citation, Some(&passage.span));
        if deferred.is_none() {
            self.coverage.cite(citation, &self.ids);
        }

        for index in citation
            .targets
            .iter()
            .flat_map(|target| self.ids.criteria(target))
        {
            let Some(fate) = self.coverage.fates.get_mut(*index) else {
                continue;
            };
            if let Some(deferred) = &deferred {
                let is_better = |known: &Deferred| deferred.has_reason && !known.has_reason;
                if fate.deferred.as_ref().is_none_or(is_better) {
                    fate.deferred = Some(deferred.clone());
                }
            } else if fate.steps.last() != step.as_ref() && fate.steps.len() < MOST_STEPS {
                fate.steps.extend(step);
            }
        }
    }

    /// An id beside nearly its criterion's words alters it.
    fn check_quotes(&mut self, cited: &Cited<'_>) {
        let Passage { text, span, .. } = cited.passage;
        let ends = cited.citations.iter().skip(1).map(|next| next.span.start);

        if let [citation] = cited.citations.as_slice()
            && let [target] = citation.targets.as_slice()
            && let [index] = *self.ids.criteria(target)
            && let Some(criterion) = self.brief.criteria.get(index)
            && let Some(before_id) = text.get(..citation.span.start)
            && let Some(words) = quoting::misquote_before(before_id, criterion.text(), &self.quotes)
        {
            self.coverage.alter(index, words, Some(span));
        }

        for (citation, end) in cited.citations.iter().zip(ends.chain([text.len()])) {
            if cited.deferrals.is_empty()
                && let [target] = citation.targets.as_slice()
                && let [index] = *self.ids.criteria(target)
                && let Some(criterion) = self.brief.criteria.get(index)
                && let Some(after_id) = text.get(citation.span.end..end)
                && !is_task_label(text, citation)
                && let Some(words) = quoting::misquote(after_id, criterion.text(), &self.quotes)
            {
                self.coverage.alter(index, words, Some(span));
            }
        }
    }
}

/// In `Task 1 (AC: 1): …`, the words that follow are the task's. In `(AC-1) …`, they may be a
/// quote.
fn is_task_label(text: &str, citation: &Citation) -> bool {
    let before = text.get(..citation.span.start).unwrap_or_default();
    let after = text.get(citation.span.end..).unwrap_or_default();
    after.starts_with([')', ']']) && before.contains(char::is_alphabetic)
}
