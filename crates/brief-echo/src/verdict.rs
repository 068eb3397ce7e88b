//! Sets the echo against the brief, and words what differs.

use std::{cell::OnceCell, fmt::Display, ops::Range};

use gate_core::{Context, Finding, Findings, GateError, Lang, Location, Outcome, Rule, Source};
use gate_events::summaries::{Parsed, SummaryPart};
use gate_values::text::NotText;

use crate::{
    Alteration, BriefEchoEvent,
    brief::{self, Criterion},
    compare::{self, Fate},
    echo::{self, Echo},
    paths::{Grounding, Mentions},
    rules::*,
};

const DIVERGES: &str =
    "Your brief_echo diverges from the brief. Correct it, and plan from the corrected one.";
const MOST_CRITERIA: usize = 1000;
/// An item is looked for within so many bytes of its block's start.
const LONGEST_BLOCK: usize = 64 << 10;

/// An artifact's text. Its lines are indexed only if a finding points into it.
pub(crate) struct File<'a> {
    name: &'a str,
    text: &'a str,
    source: OnceCell<Source<'a>>,
}

impl<'a> File<'a> {
    pub(crate) fn new(name: &'a str, text: &'a str) -> Self {
        Self {
            name,
            text,
            source: OnceCell::new(),
        }
    }

    fn finding(&self, rule: &Rule, message: String, span: Range<usize>) -> Finding {
        let source = self
            .source
            .get_or_init(|| Source::new(self.name, self.text));
        Finding::new(rule, message).spanning(source, span)
    }
}

/// A plan that has its block.
struct Plan<'a> {
    file: File<'a>,
    echo: Echo,
}

impl Plan<'_> {
    /// A finding at an item of the block, or at the block's start if the item is escaped there.
    fn finding(&self, rule: &Rule, message: String, item: &str) -> Finding {
        let text = self.file.text;
        let start = self.echo.offset;
        let end = text.floor_char_boundary(start + LONGEST_BLOCK);

        let span = match text.get(start..end).and_then(|block| block.find(item)) {
            Some(offset) => start + offset..start + offset + item.len(),
            None => start..start + echo::KEY.len(),
        };
        self.file.finding(rule, message, span)
    }
}

/// A file or a symbol that the brief does not spell out.
#[cfg_attr(
    not(feature = "workspace"),
    expect(dead_code, reason = "only the search of the project reads it")
)]
pub(crate) struct Unconfirmed {
    pub(crate) name: String,
    /// What to raise if the project lacks it too.
    pub(crate) warning: Finding,
}

/// All that is known before the project's folder is searched.
pub(crate) struct Comparison {
    pub(crate) findings: Findings,
    pub(crate) unconfirmed: Vec<Unconfirmed>,
    /// Lines for the planner.
    feedback: Vec<String>,
    has_block: bool,
    criteria: usize,
    dropped: Vec<String>,
    altered: Vec<Alteration>,
    invented: Vec<String>,
}

/// `undecodable` is why the plan's bytes are not valid text, if they are not.
pub(crate) fn compare(
    brief_file: &File,
    plan_file: File,
    undecodable: Option<NotText>,
    cx: &Context,
) -> Result<Comparison, GateError> {
    let brief = brief::read(brief_file.text);
    if brief.criteria.len() > MOST_CRITERIA {
        let message = format!("{} has more than {MOST_CRITERIA} criteria", brief_file.name);
        return Err(GateError::Limit(message));
    }

    let mut comparison = Comparison {
        findings: cx.findings(),
        unconfirmed: Vec::new(),
        feedback: Vec::new(),
        has_block: false,
        criteria: brief.criteria.len(),
        dropped: Vec::new(),
        altered: Vec::new(),
        invented: Vec::new(),
    };
    if let Some(why) = undecodable {
        return Ok(comparison.without_block(plan_file.name, why));
    }
    let echo = match Echo::read(plan_file.text) {
        Ok(echo) => echo,
        Err(why) => return Ok(comparison.without_block(plan_file.name, why)),
    };
    echo.check_limits(plan_file.name)?;
    comparison.has_block = true;

    let plan = Plan {
        file: plan_file,
        echo,
    };
    comparison.check_criteria(&brief.criteria, brief_file, &plan);
    comparison.check_files(&brief.prose, &plan, cx);
    if cx.scope().workspace.is_some() {
        comparison.check_symbols(&brief.prose, &plan);
    }
    Ok(comparison)
}

impl Comparison {
    fn without_block(mut self, plan_name: &str, why: impl Display) -> Self {
        let finding = Finding::new(&MISSING_BLOCK, format!("the plan {MUST_RESTATE}: {why}"));
        self.findings.push(finding.at(Location::new(plan_name)));

        let help = MISSING_BLOCK.help.get(Lang::En);
        self.feedback = vec![format!("You {MUST_RESTATE}: {why}. {help}")];
        self
    }

    fn check_criteria(&mut self, criteria: &[Criterion], brief: &File, plan: &Plan) {
        if criteria.is_empty() {
            let message = "no acceptance criteria were found in the brief";
            let finding = Finding::new(&NO_CRITERIA, message).at(Location::new(brief.name));
            self.findings.push(finding);
        }

        let fates = compare::fates(criteria, &plan.echo.criteria);
        for (criterion, fate) in criteria.iter().zip(fates) {
            let text = criterion.text();
            match fate {
                Fate::Kept => {}
                Fate::Loose { echoed } => {
                    let message = format!("\"{text}\" is restated as \"{echoed}\"");
                    self.findings.push(plan.finding(&LOOSE, message, &echoed));
                }
                Fate::Dropped => {
                    let message = format!("not restated: \"{text}\"");
                    let span = criterion.span.clone();
                    self.findings.push(brief.finding(&DROPPED, message, span));

                    let advice = format!("- Dropped acceptance criterion: {text}");
                    self.feedback.push(advice);
                    self.dropped.push(text.to_owned());
                }
                Fate::Altered { echoed, change } => {
                    let message = format!("{change}; the brief says \"{text}\"");
                    self.findings.push(plan.finding(&ALTERED, message, &echoed));

                    self.feedback.push(format!(
                        "- Altered acceptance criterion ({change}). The brief says: {text}"
                    ));
                    self.altered.push(Alteration {
                        criterion: text.to_owned(),
                        echoed,
                        change,
                    });
                }
            }
        }
    }

    fn check_files(&mut self, prose: &str, plan: &Plan, cx: &Context) {
        let mentions = Mentions::of(prose);
        let workspace = cx.scope().workspace.as_deref();

        for file in &plan.echo.files {
            let (path, grounding) = mentions.ground(file, workspace);
            if grounding == Grounding::Absent && !self.invented.contains(file) {
                let message = format!("the brief does not name {file}");
                self.findings.push(plan.finding(&INVENTED, message, file));

                let advice = format!("- Invented file, which the brief does not name: {file}");
                self.feedback.push(advice);
                self.invented.push(file.clone());
            }
            if grounding != Grounding::Named && workspace.is_some() {
                let message = format!("the project has no {file}");
                self.unconfirmed.push(Unconfirmed {
                    name: path,
                    warning: plan.finding(&UNKNOWN_FILE, message, file),
                });
            }
        }
    }

    /// A symbol is known by its last name: `Mailer::send(to)` by `send`.
    fn check_symbols(&mut self, prose: &str, plan: &Plan) {
        for symbol in &plan.echo.symbols {
            let path = symbol.split(['(', '<']).next().unwrap_or(symbol);
            if let Some(name) = identifiers(path).next_back()
                && !identifiers(prose).any(|known| known == name)
            {
                let message = format!("neither the brief nor the project has {symbol}");
                self.unconfirmed.push(Unconfirmed {
                    name: name.to_owned(),
                    warning: plan.finding(&UNKNOWN_SYMBOL, message, symbol),
                });
            }
        }
    }

    pub(crate) fn into_outcome(mut self, cx: &Context) -> Outcome<BriefEchoEvent> {
        let restated = if self.has_block {
            self.criteria - self.dropped.len() - self.altered.len()
        } else {
            0
        };

        let mut outcome = Outcome::from(self.findings).retryable();
        if self.has_block && !self.feedback.is_empty() {
            self.feedback.insert(0, DIVERGES.to_owned());
            outcome = outcome.event(BriefEchoEvent::BriefEchoMismatchEvent {
                session_id: cx.scope().session.clone(),
                stage_id: cx.scope().stage.clone(),
                dropped_acceptance_criteria: self.dropped,
                altered_acceptance_criteria: self.altered,
                invented_files: self.invented,
            });
        }
        if !self.feedback.is_empty() {
            outcome = outcome.feedback(self.feedback.join("\n"));
        }

        let parsed = Parsed {
            parseable: self.has_block,
        };
        parsed
            .add_to(outcome)
            .summary("criteria", self.criteria)
            .summary("restated", restated)
    }
}

/// The runs of characters that an identifier can hold.
pub(crate) fn identifiers(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !(c.is_alphanumeric() || c == '_'))
        .filter(|word| !word.is_empty())
}
