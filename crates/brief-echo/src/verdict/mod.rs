//! Sets the plan against the brief, and words what differs.

mod criteria;

use std::cell::LazyCell;

use gate_core::{
    Context, Finding, Findings, GateError, Lang, Outcome, Phrase, Rule, Severity, Table, Verdict,
    phrase,
};
use gate_events::summaries::{Parsed, SummaryPart};
use gate_values::{
    answer::{self, Missing},
    text::NotText,
};
use serde_json::Value;

use crate::{
    Alteration, BriefEchoEvent,
    brief::{self, Brief},
    coverage::Written,
    echo::{self, Echo},
    file::File,
    paths::{self, Grounding, Mentions},
    restated,
    rules::*,
    trace,
};
use criteria::citation;

const DIVERGES: &str = "Your brief_echo diverges from the brief. Correct it, copying each criterion \
    word for word, and plan from the corrected one.";
const UNCOVERED: &str = "Your plan does not cover the brief. Give each criterion a step that cites \
    its id, or write that it is deferred, and why.";
const MOST_CRITERIA: usize = 1000;
const MOST_MARKDOWN_BYTES: usize = 1 << 20;
/// An item is looked for within so many bytes of its block's start.
const LONGEST_BLOCK: usize = 64 << 10;

struct Plan<'a> {
    file: File<'a>,
    /// Where its block is. A plan without one has steps that cite.
    block: Option<usize>,
}

impl Plan<'_> {
    /// A finding at an item of the block, or at the block's start if the item is escaped there.
    fn finding(&self, rule: &Rule, message: Phrase, item: &str) -> Finding {
        let text = self.file.text;
        let start = self.block.unwrap_or(0);
        let end = text.floor_char_boundary(start + LONGEST_BLOCK);

        let span = match text.get(start..end).and_then(|block| block.find(item)) {
            Some(offset) => start + offset..start + offset + item.len(),
            None => start..start + echo::KEY.len(),
        };
        self.file.finding(rule, message, span)
    }

    fn finding_at(&self, rule: &Rule, message: Phrase, words: &Written) -> Finding {
        match &words.span {
            Some(span) => self.file.finding(rule, message, span.clone()),
            None => self.finding(rule, message, &words.text),
        }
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
    lang: Lang,
    /// Lines for the planner, in English whoever reads the report.
    feedback: Vec<String>,
    /// Whether the check fails by the brief's fault, which no retry mends.
    is_brief_at_fault: bool,
    form: Option<Form>,
    criteria: usize,
    carried: usize,
    dropped: Vec<String>,
    altered: Vec<Alteration>,
    invented: Vec<String>,
    unknown_ids: Vec<String>,
}

/// How a plan carries its brief.
enum Form {
    Block,
    Steps { table: Table, summary: Value },
}

/// `undecodable` is why the plan's bytes are not valid text, if they are not.
pub(crate) fn compare(
    brief_file: &File,
    plan_file: File,
    undecodable: Option<NotText>,
    cx: &Context,
) -> Result<Comparison, GateError> {
    let brief = brief::read(brief_file.text).map_err(|error| {
        GateError::Input(format!(
            "the brief {} cannot be used: {error}",
            brief_file.name
        ))
    })?;
    if brief.criteria.len() > MOST_CRITERIA {
        let message = format!("{} has more than {MOST_CRITERIA} criteria", brief_file.name);
        return Err(GateError::Limit(message));
    }

    let mut comparison = Comparison::new(&brief, cx);
    let echo = Echo::read(plan_file.text);
    if brief.criteria.is_empty() {
        comparison.without_criteria(brief_file, echo.as_ref().ok());
    }

    let plan = Plan {
        file: plan_file,
        block: echo.as_ref().ok().map(|echo| echo.offset),
    };
    match (undecodable, echo) {
        (Some(why), _) => {
            let why = phrase!("{why}", "ce n'est pas un texte en UTF-8");
            comparison.without_block(&brief, &plan, why);
        }
        (None, Ok(echo)) => comparison.check_block(&brief, brief_file, &plan, &echo, cx)?,
        (None, Err(why)) => comparison.check_steps(&brief, brief_file, &plan, why),
    }
    Ok(comparison)
}

impl Comparison {
    fn new(brief: &Brief, cx: &Context) -> Self {
        Self {
            findings: cx.findings(),
            unconfirmed: Vec::new(),
            lang: cx.scope().lang,
            feedback: Vec::new(),
            is_brief_at_fault: false,
            form: None,
            criteria: brief.criteria.len(),
            carried: 0,
            dropped: Vec::new(),
            altered: Vec::new(),
            invented: Vec::new(),
            unknown_ids: Vec::new(),
        }
    }

    fn without_criteria(&mut self, brief: &File, echo: Option<&Echo>) {
        let has_files = echo.is_some_and(|echo| !echo.files.is_empty());
        let is_analysis =
            has_files && answer::whole(brief.text).is_some() && !brief.text.contains("```");

        let checked = if is_analysis {
            phrase!(
                "only the plan's files were checked",
                "seuls les fichiers du plan ont été contrôlés"
            )
        } else {
            phrase!("the plan was not checked", "le plan n'a pas été contrôlé")
        };
        let message = phrase!(
            "no criterion was found in the brief, so {checked}",
            "aucun critère n'a été trouvé dans la consigne : {checked:#}"
        );
        let mut finding = brief.finding_of_all(&NO_CRITERIA, message);
        if is_analysis {
            finding.severity = Severity::Warning;
        }
        self.findings.push(finding);
        self.is_brief_at_fault = self.findings.verdict() == Verdict::Fail;
    }

    fn without_block(&mut self, brief: &Brief, plan: &Plan, why: Phrase) {
        let message = phrase!(
            "the plan {MUST_RESTATE}: {why}",
            "le plan doit d'abord reprendre sa consigne dans un bloc `brief_echo` : \
             {why:#}"
        );
        self.findings
            .push(plan.file.finding_of_all(&MISSING_BLOCK, message));

        let help = MISSING_BLOCK.help.get(Lang::En);
        self.feedback
            .push(format!("You {MUST_RESTATE}: {why}. {help}"));
        if !brief.criteria.is_empty() {
            self.feedback
                .push("The criteria, each after the way to cite it:".to_owned());
        }
        for criterion in &brief.criteria {
            let citation = citation(criterion, brief.format);
            self.feedback
                .push(format!("- {citation} {}", criterion.text()));
        }
    }

    fn check_block(
        &mut self,
        brief: &Brief,
        brief_file: &File,
        plan: &Plan,
        echo: &Echo,
        cx: &Context,
    ) -> Result<(), GateError> {
        echo.check_limits(plan.file.name)?;
        self.form = Some(Form::Block);

        let coverage = restated::coverage(brief, brief_file.text, &echo.criteria);
        self.check_criteria(brief, brief_file, plan, &coverage);
        self.check_files(&brief.prose, &echo.files, plan, cx);
        if cx.scope().workspace.is_some() {
            self.check_symbols(&brief.prose, &echo.symbols, plan);
        }
        Ok(())
    }

    /// `missing` is why the plan has no block. One that was begun and is broken is not read as
    /// Markdown.
    fn check_steps(&mut self, brief: &Brief, brief_file: &File, plan: &Plan, missing: Missing) {
        let why = why_missing(missing);
        if !matches!(missing, Missing::Absent | Missing::OnlyInReasoning)
            || brief.criteria.is_empty()
        {
            return self.without_block(brief, plan, why);
        }
        if plan.file.text.len() > MOST_MARKDOWN_BYTES {
            let why = phrase!(
                "{why}, and steps are read only in a plan of at most 1 MiB",
                "{why:#}, et les étapes ne sont lues que dans un plan de 1 Mio au plus"
            );
            return self.without_block(brief, plan, why);
        }
        let Some(trace) = trace::read(brief, brief_file.text, plan.file.text) else {
            return self.without_block(
                brief,
                plan,
                phrase!(
                    "{why}, and no step cites a criterion",
                    "{why:#}, et aucune étape ne cite de critère"
                ),
            );
        };

        self.check_criteria(brief, brief_file, plan, &trace.coverage);
        self.form = Some(Form::Steps {
            table: trace.table(&brief.criteria, self.lang),
            summary: trace.summary(&brief.criteria),
        });
    }

    fn check_files(&mut self, prose: &str, files: &[String], plan: &Plan, cx: &Context) {
        let mentions = LazyCell::new(|| Mentions::of(prose));
        let workspace = cx.scope().workspace.as_deref();

        for file in files
            .iter()
            .filter(|file| !paths::is_in_backticks(file, prose))
        {
            let (path, grounding) = mentions.ground(file, workspace);
            if grounding == Grounding::Absent && !self.invented.contains(file) {
                let message = phrase!(
                    "the brief does not name {file}",
                    "la consigne ne nomme pas {file}"
                );
                self.findings.push(plan.finding(&INVENTED, message, file));

                let advice = format!("- Invented file, which the brief does not name: {file}");
                self.feedback.push(advice);
                self.invented.push(file.clone());
            }
            if grounding != Grounding::Named && workspace.is_some() {
                let message = phrase!(
                    "the project has no {file}",
                    "le projet ne contient pas {file}"
                );
                self.unconfirmed.push(Unconfirmed {
                    name: path,
                    warning: plan.finding(&UNKNOWN_FILE, message, file),
                });
            }
        }
    }

    /// A symbol is known by its last name: `Mailer::send(to)` by `send`.
    fn check_symbols(&mut self, prose: &str, symbols: &[String], plan: &Plan) {
        for symbol in symbols {
            let path = symbol.split(['(', '<']).next().unwrap_or(symbol);
            if let Some(name) = identifiers(path).next_back()
                && !identifiers(prose).any(|known| known == name)
            {
                let message = phrase!(
                    "neither the brief nor the project has {symbol}",
                    "ni la consigne ni le projet ne contient {symbol}"
                );
                self.unconfirmed.push(Unconfirmed {
                    name: name.to_owned(),
                    warning: plan.finding(&UNKNOWN_SYMBOL, message, symbol),
                });
            }
        }
    }

    pub(crate) fn into_outcome(mut self, cx: &Context) -> Outcome<BriefEchoEvent> {
        let mut outcome = Outcome::from(self.findings);
        if !self.is_brief_at_fault {
            outcome = outcome.retryable();
        }

        if let Some(form) = &self.form
            && !self.feedback.is_empty()
        {
            let opening = match form {
                Form::Block => DIVERGES,
                Form::Steps { .. } => UNCOVERED,
            };
            self.feedback.insert(0, opening.to_owned());
            outcome = outcome.event(BriefEchoEvent::BriefEchoMismatchEvent {
                session_id: cx.scope().session.clone(),
                stage_id: cx.scope().stage.clone(),
                dropped_acceptance_criteria: self.dropped,
                altered_acceptance_criteria: self.altered,
                invented_files: self.invented,
                unknown_ids: self.unknown_ids,
            });
        }
        if !self.feedback.is_empty() && !self.is_brief_at_fault {
            outcome = outcome.feedback(self.feedback.join("\n"));
        }

        let parsed = Parsed {
            parseable: self.form.is_some(),
        };
        let outcome = parsed
            .add_to(outcome)
            .summary("criteria", self.criteria)
            .summary("restated", self.carried);
        match self.form {
            Some(Form::Steps { table, summary }) => outcome.table(table).summary("trace", summary),
            _ => outcome,
        }
    }
}

fn why_missing(missing: Missing) -> Phrase {
    let french = match missing {
        Missing::OnlyInReasoning => "il n'est que dans le raisonnement, et non dans la réponse",
        Missing::Malformed => "ce n'est pas du JSON de la forme attendue",
        Missing::Unclosed => "il est coupé avant sa fin",
        _ => "la réponse n'en a pas",
    };
    Phrase::new(missing.to_string(), french.to_owned())
}

/// The runs of characters that an identifier can hold.
pub(crate) fn identifiers(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !(c.is_alphanumeric() || c == '_'))
        .filter(|word| !word.is_empty())
}
