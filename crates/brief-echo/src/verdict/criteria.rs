//! The findings and the feedback for what a plan does with each criterion.

use std::collections::BTreeSet;

use gate_core::phrase;

use super::{Comparison, Plan};
use crate::{
    Alteration,
    brief::{Brief, Criterion, Format},
    coverage::{Coverage, Status, Written},
    file::File,
    quote::word_diff,
    rules::*,
};

/// Feedback goes into a prompt, and one unknown id often comes with many.
const MOST_UNKNOWN_IDS: usize = 20;

impl Comparison {
    pub(super) fn check_criteria(
        &mut self,
        brief: &Brief,
        brief_file: &File,
        plan: &Plan,
        coverage: &Coverage,
    ) {
        let mut unnamed = Vec::new();
        for (criterion, fate) in brief.criteria.iter().zip(&coverage.fates) {
            let id = &criterion.id;
            match fate.status() {
                Status::Carried => self.carried += 1,
                Status::Unnamed => unnamed.push(criterion),
                Status::Altered(words) => self.add_altered(criterion, words, plan),
                Status::Deferred(passage) => {
                    let message = phrase!(
                        "criterion {id} is deferred: {}",
                        "le critère {id} est remis à plus tard : {}",
                        passage.text
                    );
                    self.findings
                        .push(plan.finding_at(&DEFERRED, message, passage));
                }
                Status::DeferredWithoutReason(passage) => {
                    let message = phrase!(
                        "criterion {id} is deferred with no reason",
                        "le critère {id} est remis à plus tard sans motif"
                    );
                    self.findings
                        .push(plan.finding_at(&DROPPED, message, passage));
                    let citation = citation(criterion, brief.format);
                    self.add_dropped(criterion, &format!("Say why you defer {citation}"));
                }
                Status::Dropped => {
                    let (fault, advice) = match plan.block {
                        Some(_) => (
                            phrase!("not restated", "non repris"),
                            "Dropped acceptance criterion".to_owned(),
                        ),
                        None => (
                            phrase!(
                                "no step cites criterion {id}",
                                "aucune étape ne cite le critère {id}"
                            ),
                            format!("No step cites {}", citation(criterion, brief.format)),
                        ),
                    };
                    let message =
                        phrase!("{fault}: \"{}\"", "{fault:#} : « {} »", criterion.text());
                    let span = criterion.span.clone();
                    self.findings
                        .push(brief_file.finding(&DROPPED, message, span));
                    self.add_dropped(criterion, &advice);
                }
            }
        }

        if let Some(first) = unnamed.first() {
            let ids = Vec::from_iter(unnamed.iter().map(|criterion| criterion.id.as_str()));
            let message = phrase!(
                "no step names {}",
                "aucune étape ne nomme {}",
                ids.join(", ")
            );
            self.findings
                .push(brief_file.finding(&UNNAMED, message, first.span.clone()));
        }
        self.add_unknown_ids(&coverage.unknown, &brief.criteria, plan);
    }

    fn add_dropped(&mut self, criterion: &Criterion, advice: &str) {
        self.feedback
            .push(format!("- {advice}: {}", criterion.text()));
        self.dropped.push(criterion.text().to_owned());
    }

    fn add_altered(&mut self, criterion: &Criterion, words: &Written, plan: &Plan) {
        let text = criterion.text();
        let change = word_diff(text, &words.text);
        let message = phrase!(
            "criterion {} is altered: {change}",
            "le critère {} est modifié : {change}",
            criterion.id
        );
        self.findings
            .push(plan.finding_at(&ALTERED, message, words));

        self.feedback.push(format!(
            "- Altered acceptance criterion. Its exact words: {text}"
        ));
        self.altered.push(Alteration {
            criterion: text.to_owned(),
            echoed: words.text.clone(),
            change,
        });
    }

    fn add_unknown_ids(&mut self, unknown: &[Written], criteria: &[Criterion], plan: &Plan) {
        let mut seen = BTreeSet::new();
        for id in unknown
            .iter()
            .filter(|id| seen.insert(&id.text))
            .take(MOST_UNKNOWN_IDS)
        {
            let message = phrase!(
                "the brief has no criterion \"{}\"",
                "la consigne n'a pas de critère « {} »",
                id.text
            );
            self.findings
                .push(plan.finding_at(&UNKNOWN_ID, message, id));
            self.unknown_ids.push(id.text.clone());
        }

        if !self.unknown_ids.is_empty() {
            let known = Vec::from_iter(criteria.iter().map(|criterion| criterion.id.as_str()));
            self.feedback.push(format!(
                "- Ids that the brief lacks: {}. It has: {}",
                self.unknown_ids.join("; "),
                known.join(", ")
            ));
        }
    }
}

/// How a step of this tool's plan cites the criterion.
pub(super) fn citation(criterion: &Criterion, format: Format) -> String {
    let id = &criterion.id;
    match format {
        Format::Kiro => format!("_Requirements: {id}_"),
        Format::OpenSpec => format!("(Requirement: {id})"),
        _ if id.starts_with(|c: char| c.is_ascii_digit()) => format!("(AC: {id})"),
        _ => format!("({id})"),
    }
}
