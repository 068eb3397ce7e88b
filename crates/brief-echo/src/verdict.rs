//! Sets the echo against the brief, and words what differs.

use std::{cell::LazyCell, ops::Range};

use gate_core::{Context, Finding, Findings, GateError, Location, Outcome, Rule, Source};
use gate_events::summaries::{Parsed, SummaryPart};

use crate::{
    Alteration, BriefEchoEvent,
    brief::{self, Brief},
    compare::{self, Fate},
    echo::{self, Echo},
    paths::{Grounding, Mentions},
    rules::*,
};

const MOST_CRITERIA: usize = 1000;

pub(crate) struct Judged {
    pub(crate) findings: Findings,
    /// What the brief does not spell out, each with the warning to raise if the project lacks it too.
    pub(crate) unconfirmed: Vec<(String, Finding)>,
    feedback: Vec<String>,
    event: Option<BriefEchoEvent>,
    is_parseable: bool,
    criteria: usize,
    restated: usize,
}

/// Each text comes after its artifact's name.
pub(crate) fn judge(
    (brief_name, brief_text): (&str, &str),
    (plan_name, plan): (&str, &str),
    cx: &Context,
) -> Result<Judged, GateError> {
    let brief = brief::read(brief_text);
    if brief.criteria.len() > MOST_CRITERIA {
        return Err(GateError::Limit(format!(
            "{brief_name} has more than {MOST_CRITERIA} criteria"
        )));
    }
    let (findings, criteria) = (cx.findings(), brief.criteria.len());
    let mut judged = Judged {
        findings,
        unconfirmed: Vec::new(),
        feedback: Vec::new(),
        event: None,
        is_parseable: false,
        criteria,
        restated: 0,
    };
    let echo = match echo::read(plan) {
        Ok(echo) => echo,
        Err(missing) => {
            judged.findings.push(
                Finding::new(
                    &MISSING_BLOCK,
                    format!("the plan {MUST_RESTATE}: {missing}"),
                )
                .at(Location::new(plan_name)),
            );
            judged.feedback = vec![format!(
                "You {MUST_RESTATE}: {missing}. {}",
                MISSING_BLOCK.help.get(gate_core::Lang::En)
            )];
            return Ok(judged);
        }
    };
    echo.within_limits(plan_name)?;
    judged.is_parseable = true;
    let (brief_source, plan_source) = (
        LazyCell::new(|| Source::new(brief_name, brief_text)),
        LazyCell::new(|| Source::new(plan_name, plan)),
    );
    let in_plan = |rule: &Rule, message: String, item: &str| {
        Finding::new(rule, message).spanning(&plan_source, locate(plan, &echo, item))
    };
    if brief.criteria.is_empty() {
        judged.findings.push(
            Finding::new(
                &NO_CRITERIA,
                "no acceptance criteria were found in the brief",
            )
            .at(Location::new(brief_name)),
        );
    }

    let (mut dropped, mut altered) = (Vec::new(), Vec::new());
    for (criterion, fate) in brief
        .criteria
        .iter()
        .zip(compare::fates(&brief.criteria, &echo.criteria))
    {
        let text = criterion.text();
        judged.restated += usize::from(matches!(fate, Fate::Kept | Fate::Loose { .. }));
        match fate {
            Fate::Kept => {}
            Fate::Loose { echoed } => judged.findings.push(in_plan(
                &LOOSE,
                format!("\"{text}\" is restated as \"{echoed}\""),
                &echoed,
            )),
            Fate::Dropped => {
                judged.findings.push(
                    Finding::new(&DROPPED, format!("not restated: \"{text}\""))
                        .spanning(&brief_source, criterion.span.clone()),
                );
                judged
                    .feedback
                    .push(format!("- Dropped acceptance criterion: {text}"));
                dropped.push(text.to_owned());
            }
            Fate::Altered { echoed, change } => {
                judged.findings.push(in_plan(
                    &ALTERED,
                    format!("{change}; the brief says \"{text}\""),
                    &echoed,
                ));
                judged.feedback.push(format!(
                    "- Altered acceptance criterion ({change}). The brief says: {text}"
                ));
                altered.push(Alteration {
                    criterion: text.to_owned(),
                    echoed,
                    change,
                });
            }
        }
    }
    let invented = judged.ground(&brief, &echo, cx, &in_plan);
    if !judged.feedback.is_empty() {
        judged.feedback.insert(
            0,
            "Your brief_echo diverges from the brief. Correct it, and plan from the corrected one."
                .to_owned(),
        );
        judged.event = Some(BriefEchoEvent::BriefEchoMismatchEvent {
            session_id: cx.scope().session.clone(),
            stage_id: cx.scope().stage.clone(),
            dropped_acceptance_criteria: dropped,
            altered_acceptance_criteria: altered,
            invented_files: invented,
        });
    }
    Ok(judged)
}

impl Judged {
    /// Returns the invented files.
    fn ground(
        &mut self,
        brief: &Brief,
        echo: &Echo,
        cx: &Context,
        in_plan: &dyn Fn(&Rule, String, &str) -> Finding,
    ) -> Vec<String> {
        let (mentions, workspace) = (Mentions::of(&brief.prose), cx.scope().workspace.as_deref());
        let mut invented = Vec::new();
        for file in &echo.files {
            let (path, grounding) = mentions.ground(file, workspace);
            if grounding == Grounding::Absent && !invented.contains(file) {
                self.findings.push(in_plan(
                    &INVENTED,
                    format!("the brief does not name {file}"),
                    file,
                ));
                self.feedback.push(format!(
                    "- Invented file, which the brief does not name: {file}"
                ));
                invented.push(file.clone());
            }
            if grounding != Grounding::Named && workspace.is_some() {
                self.unconfirmed.push((
                    path,
                    in_plan(&UNKNOWN_FILE, format!("the project has no {file}"), file),
                ));
            }
        }
        for symbol in echo.symbols.iter().filter(|_| workspace.is_some()) {
            let name = symbol.split(['(', '<']).next().unwrap_or(symbol);
            if let Some(word) = words(name)
                .next_back()
                .filter(|word| words(&brief.prose).all(|known| known != *word))
            {
                let warning = in_plan(
                    &UNKNOWN_SYMBOL,
                    format!("neither the brief nor the project has {symbol}"),
                    symbol,
                );
                self.unconfirmed.push((word.to_owned(), warning));
            }
        }
        invented
    }

    pub(crate) fn into_outcome(self) -> Outcome<BriefEchoEvent> {
        let mut outcome = Outcome::from(self.findings).retryable();
        if !self.feedback.is_empty() {
            outcome = outcome.feedback(self.feedback.join("\n"));
        }
        outcome.events.extend(self.event);
        let parsed = Parsed {
            parseable: self.is_parseable,
        };
        parsed
            .add_to(outcome)
            .summary("criteria", self.criteria)
            .summary("restated", self.restated)
    }
}

/// The runs of characters that an identifier can hold.
pub(crate) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !(c.is_alphanumeric() || c == '_'))
        .filter(|word| !word.is_empty())
}

/// An item of the block, or the block's start if the item is escaped there.
fn locate(plan: &str, echo: &Echo, item: &str) -> Range<usize> {
    const NEAR: usize = 64 << 10;
    let block = plan
        .get(echo.offset..plan.floor_char_boundary(echo.offset + NEAR))
        .unwrap_or_default();
    let (at, length) = block
        .find(item)
        .map_or((0, echo::KEY.len()), |at| (at, item.len()));
    echo.offset + at..echo.offset + at + length
}
