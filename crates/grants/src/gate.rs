use std::path::PathBuf;

use gate_core::{About, Artifact, Context, Digest, Finding, Gate, GateError, Outcome, Rule, async_trait};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    Call, Decision, Grant, GrantsEvent, Request, Suggestion, Surroundings,
    history::{Asked, History},
    judge::{Gap, Ruling, Subject},
    ledger,
    places::Places,
    redact,
};

const DENIED: Rule = Rule::error(
    "grants/denied",
    "A deny rule matches the call",
    "Do not try it in another form; ask the user how to go on.",
)
.details("A deny rule wins over every grant and approval, at any tier.");
const REJECTED: Rule = Rule::error("grants/rejected", "A person rejected the call", "Follow the reason given.")
    .details("The call fails once; made again, it asks again.");
const UNCOVERED: Rule =
    Rule::info("grants/uncovered", "A part of the call needs a person", "Approve the call, or make a grant.").details(
        "No grant covers it, it cannot be read before it runs, a rule may apply, or it touches gate's own state.",
    );

/// How long after one hook has used an approval a host's other hook may share it.
const SHARED_SECONDS: i64 = 60;
const MOST_GAPS: usize = 20;
const QUICK_BYTES: u64 = 1 << 10;

/// Checks that a tool call is covered by a grant, or has a person's approval.
#[derive(Debug, Clone, Copy, Default)]
pub struct GrantsGate;

/// The input of [`GrantsGate`].
#[derive(Debug, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct GrantsInput {
    /// The call, as JSON: {"tool": "shell", "tier": "T3", "input": {"command": "git status"}}.
    pub call: Artifact,
}

/// The settings of [`GrantsGate`].
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct GrantsConfig {
    /// Whether a call that may change gate's own grants, store or settings always asks.
    pub self_protection: bool,
    /// More files and folders to protect in that way. The command adds its store and its settings folder.
    pub protected: Vec<PathBuf>,
    /// Whether an uncovered call is left to the agent's own prompt, with no request opened. Hooks set it.
    pub defer: bool,
    /// The hook that asks. Hooks set it.
    pub hook: Option<String>,
    /// Whether that hook may share an approval that another has just used for the same call. Hooks set it.
    pub shares_approval: bool,
    /// What the caller's file system says of the call's paths, when the gate runs on a server. Hooks set it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<serde_json::Map<String, serde_json::Value>>")]
    pub surroundings: Option<Surroundings>,
}

impl Default for GrantsConfig {
    fn default() -> Self {
        Self {
            self_protection: true,
            protected: Vec::new(),
            defer: false,
            hook: None,
            shares_approval: false,
            surroundings: None,
        }
    }
}

#[async_trait]
impl Gate for GrantsGate {
    type Config = GrantsConfig;
    type Input = GrantsInput;
    type Event = GrantsEvent;

    const ABOUT: About =
        About::new("grants", 2, "Is this tool call covered by a grant?", &[DENIED, REJECTED, UNCOVERED])
            .details(include_str!("about.md"))
            .strict()
            .asks_people()
            .request_settings(&["defer", "hook", "shares_approval", "surroundings"])
            .quick_up_to(QUICK_BYTES);

    async fn check(
        &self,
        input: GrantsInput,
        config: &GrantsConfig,
        cx: &Context,
    ) -> Result<Outcome<GrantsEvent>, GateError> {
        let session = cx
            .scope()
            .session
            .as_deref()
            .ok_or_else(|| GateError::Input("the grants gate needs a session; give `session`".to_owned()))?;
        let call = Call::read(&input.call)?;
        let subject = Subject::of(&call);
        let places = match (cx.scope().remote, &config.surroundings) {
            (true, Some(Surroundings(told))) => told.clone(),
            (true, None) => Places::as_written(cx.scope(), &call, subject.paths()),
            (false, _) => {
                cx.ask("paths", "", async { Ok(Places::look_up(cx.scope(), &call, subject.paths())) }).await?
            }
        };
        let rules = ledger::applicable(cx, &call.tool, &subject.drawers(&places)).await?;
        // A link changed after the approval makes it another call.
        let targets =
            Vec::from_iter(call.paths().into_iter().map(|path| places.paths.get(path).map(|place| &place.real)));
        let key = Digest::of(json!([call, cx.scope().project, targets]).to_string()).short(32);
        let case = Case { call: &call, session, history: History::of(cx, session, &key).await?, key, config, cx };
        Ok(match subject.judge(&rules, &places, config) {
            Ruling::Denied(rule) => case.denied(rule),
            Ruling::Covered(grants) => case.covered(&grants),
            Ruling::Uncovered(gaps) => case.answered().unwrap_or_else(|| case.ask(gaps)),
        })
    }

    fn redact(artifact: Artifact) -> Result<Artifact, GateError> {
        let mut call = Call::read(&artifact)?;
        redact::call(&mut call);
        Ok(call.to_artifact().named(artifact.name()))
    }

    fn lookup_keys(event: &GrantsEvent) -> Vec<String> {
        event.keys()
    }

    fn shared_stream(event: &GrantsEvent) -> Option<&'static str> {
        event.shared_stream()
    }
}

/// One call, with all that was read about it.
struct Case<'a> {
    call: &'a Call,
    session: &'a str,
    key: String,
    history: History,
    config: &'a GrantsConfig,
    cx: &'a Context,
}

impl Case<'_> {
    fn conclude(
        &self,
        finding: Option<Finding>,
        decision: Decision,
        reason: &str,
        events: Vec<GrantsEvent>,
    ) -> Outcome<GrantsEvent> {
        let mut findings = self.cx.findings();
        let feedback =
            finding.as_ref().map(|finding| format!("{}. {}", finding.message, finding.help)).unwrap_or_default();
        finding.into_iter().for_each(|finding| findings.push(finding));
        let outcome = Outcome::from(findings)
            .feedback(feedback)
            .summary("outcome", json!(decision))
            .summary("reason", reason)
            .highlight("Decided by", reason);
        events.into_iter().fold(outcome, Outcome::event)
    }

    /// The rules' own decision, which also closes any request for this call.
    fn resolved(&self, outcome: Decision, reason: &str) -> GrantsEvent {
        let (request_id, tool_name) = (self.history.open_id().map(str::to_owned), self.call.tool.clone());
        let key = request_id.as_ref().map(|_| self.key.clone());
        GrantsEvent::ApprovalDecisionResolvedEvent {
            outcome,
            reason: reason.to_owned(),
            tool_name,
            request_id,
            key,
            approver: None,
        }
    }

    fn used(&self, asked: &Asked) -> GrantsEvent {
        GrantsEvent::ApprovalUsedEvent {
            request_id: asked.id.clone(),
            key: self.key.clone(),
            hook: self.config.hook.clone(),
        }
    }

    fn denied(&self, rule: &Grant) -> Outcome<GrantsEvent> {
        let reason = format!("grant:{}", rule.id);
        let note = rule.terms.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
        let finding = Finding::new(&DENIED, format!("denied by the rule {} ({}){note}", rule.id, rule.terms));
        self.conclude(Some(finding), Decision::Denied, &reason, vec![self.resolved(Decision::Denied, &reason)])
    }

    fn covered(&self, grants: &[&Grant]) -> Outcome<GrantsEvent> {
        let reason =
            if grants.is_empty() { format!("tier:{}", self.call.tier) } else { reason_of(grants.iter().copied()) };
        // An answer that is waiting is spent now, or it would outlive the grant.
        let waiting = self.history.last.as_ref().filter(|asked| asked.answer.is_some() && asked.uses.is_empty());
        let is_recorded = waiting.and_then(|asked| asked.answer.as_ref()).is_some_and(|answer| answer.reason == reason);
        let events = (!is_recorded)
            .then(|| self.resolved(Decision::AutoApproved, &reason))
            .into_iter()
            .chain(waiting.map(|asked| self.used(asked)));
        self.conclude(None, Decision::AutoApproved, &reason, events.collect())
    }

    /// A person's answer, if one is waiting. An answer by a grant counts only through that grant.
    fn answered(&self) -> Option<Outcome<GrantsEvent>> {
        let asked = self.history.last.as_ref()?;
        let answer = asked.answer.as_ref().filter(|answer| answer.decision != Decision::AutoApproved)?;
        let is_shared = match asked.uses.as_slice() {
            [(hook @ Some(_), at)] => {
                self.config.shares_approval
                    && *hook != self.config.hook
                    && self.cx.now().duration_since(*at).as_secs() < SHARED_SECONDS
            }
            _ => false,
        };
        let (reason, is_approved) = (format!("approver:{}", answer.approver), answer.decision == Decision::Approved);
        let finding = (!is_approved)
            .then(|| Finding::new(&REJECTED, format!("rejected by {}: {}", answer.approver, answer.reason)));
        (asked.uses.is_empty() || is_shared).then(|| {
            self.conclude(finding, answer.decision, &reason, vec![self.used(asked)])
                .summary("requestId", asked.id.as_str())
        })
    }

    fn ask(&self, gaps: Vec<Gap>) -> Outcome<GrantsEvent> {
        let (call, scope, mut findings) = (self.call, self.cx.scope(), self.cx.findings());
        let line = |cure: &Suggestion| cure.command_line(&call.tool, call.tier, scope.project.as_deref());
        let mut suggestions: Vec<Suggestion> = gaps.iter().filter_map(|gap| gap.cure.clone()).collect();
        suggestions.sort();
        suggestions.dedup();
        for gap in &gaps {
            findings.push(
                gap.cure.iter().fold(Finding::new(&UNCOVERED, &gap.why), |finding, cure| finding.help(line(cure))),
            );
        }
        let request = Request {
            key: self.key.clone(),
            session_id: self.session.to_owned(),
            stage_id: scope.stage.clone(),
            project_id: scope.project.clone(),
            tool_name: call.tool.clone(),
            tier: call.tier,
            input: call.input.clone(),
            cwd: call.cwd.clone(),
            uncovered: gaps.iter().take(MOST_GAPS).map(|gap| gap.why.clone()).collect(),
            grantable: gaps.iter().all(|gap| gap.cure.is_some()),
            suggestions,
            atom: None,
            item: None,
        };
        let lines = Vec::from_iter(request.suggestions.iter().take(MOST_GAPS).map(line));
        let mut feedback = format!("{}.", request.uncovered.join("; "));
        let (id, events) = match self.history.open_id() {
            Some(id) => (Some(id), Vec::new()),
            None if self.config.defer => (None, vec![GrantsEvent::ApprovalDeferredEvent(request.clone())]),
            None => (Some(self.history.next_id.as_str()), request.clone().open(&self.history.next_id)),
        };
        feedback.extend(id.map(|id| {
            format!(" A person must answer request {id}, with `gate approvals approve {id}` or in `gate tui`.")
        }));
        feedback.extend(
            (request.grantable && !lines.is_empty())
                .then(|| format!(" To allow it from now on, they can run: {}", lines.join(" && "))),
        );
        let outcome =
            Outcome::from(findings).pending().feedback(feedback).summary("requestId", id).summary("suggestions", lines);
        events.into_iter().fold(outcome, Outcome::event)
    }
}

pub(crate) fn reason_of<'a>(grants: impl Iterator<Item = &'a Grant>) -> String {
    Vec::from_iter(grants.map(|grant| format!("grant:{}", grant.id))).join(",")
}
