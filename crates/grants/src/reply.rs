use gate_core::{Context, Finding, Outcome};
use gate_events::summaries::{Requested, SummaryPart};
use serde_json::json;

use crate::{
    Call, Decision, Grant, GrantsConfig, GrantsEvent, Request, Suggestion, Surroundings, Ungranted,
    gate::{DENIED, REJECTED, UNCOVERED},
    history::{Asked, History},
    judge::Gap,
    places::Places,
};

/// How long after one hook has used an approval a host's other hook may share it.
const SHARED_SECONDS: i64 = 60;
const MOST_GAPS: usize = 20;

/// Words the decision on one call, and gives its events.
pub(crate) struct Reply<'a> {
    pub(crate) call: &'a Call,
    pub(crate) places: &'a Places,
    pub(crate) lapse_seconds: u64,
    pub(crate) session: &'a str,
    pub(crate) key: String,
    pub(crate) history: History,
    pub(crate) config: &'a GrantsConfig,
    pub(crate) cx: &'a Context,
}

impl Reply<'_> {
    fn conclude(
        &self,
        finding: Option<Finding>,
        decision: Decision,
        reason: &str,
        events: Vec<GrantsEvent>,
    ) -> Outcome<GrantsEvent> {
        let mut findings = self.cx.findings();
        let feedback = finding
            .as_ref()
            .map(|finding| format!("{}. {}", finding.message, finding.help))
            .unwrap_or_default();
        finding
            .into_iter()
            .for_each(|finding| findings.push(finding));
        let mut outcome = Outcome::from(findings)
            .feedback(feedback)
            .summary("outcome", json!(decision))
            .summary("reason", reason);
        // No person reads a hook's report.
        if self.config.hook.is_none() {
            outcome = outcome.highlight("Decided by", reason);
        }
        events.into_iter().fold(outcome, Outcome::event)
    }

    /// The rules' own decision, which also closes any request for this call.
    fn resolved(&self, outcome: Decision, reason: &str) -> GrantsEvent {
        let (request_id, tool_name) = (
            self.history.open_id().map(str::to_owned),
            self.call.tool.clone(),
        );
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

    /// The agent's own prompt may now run the call, so a request for it must not stay open to be rejected.
    fn deferred(&self, request: Request) -> Vec<GrantsEvent> {
        // Another hook may have opened it for this very call.
        let stale = self
            .history
            .open_id()
            .filter(|_| !self.config.shares_approval);
        let withdrawal =
            stale.map(|_| self.resolved(Decision::Withdrawn, "it was left to the agent"));
        withdrawal
            .into_iter()
            .chain([GrantsEvent::ApprovalDeferredEvent(request)])
            .collect()
    }

    fn surroundings(&self) -> Surroundings {
        let mut places = self.places.clone();
        places
            .protected
            .extend(self.config.protected.iter().cloned());
        Surroundings(places)
    }

    fn used(&self, asked: &Asked) -> GrantsEvent {
        GrantsEvent::ApprovalUsedEvent {
            request_id: asked.id.clone(),
            key: self.key.clone(),
            hook: self.config.hook.clone(),
        }
    }

    pub(crate) fn denied(&self, rule: &Grant, file: Option<String>) -> Outcome<GrantsEvent> {
        let reason = format!("grant:{}", rule.id);
        let note = rule
            .terms
            .note
            .as_ref()
            .map(|note| format!(": {note}"))
            .unwrap_or_default();
        let denied = format!("denied by the rule {} ({}){note}", rule.id, rule.terms);
        let finding = match file {
            Some(file) => Finding::new(&DENIED, format!("it would reach {file}, which is {denied}"))
                .help("Name narrower folders or files, which leave that one out; to git, name them after `--`."),
            None => Finding::new(&DENIED, denied),
        };
        self.conclude(
            Some(finding),
            Decision::Denied,
            &reason,
            vec![self.resolved(Decision::Denied, &reason)],
        )
    }

    pub(crate) fn covered(&self, grants: &[Grant]) -> Outcome<GrantsEvent> {
        let reason = if grants.is_empty() {
            format!("tier:{}", self.call.tier)
        } else {
            reason_of(grants.iter())
        };
        // An answer that is waiting is spent now, or it would outlive the grant.
        let waiting = self
            .history
            .last
            .as_ref()
            .filter(|asked| asked.answer.is_some() && asked.uses.is_empty());
        let is_recorded = waiting
            .and_then(|asked| asked.answer.as_ref())
            .is_some_and(|answer| answer.reason == reason);
        let events = (!is_recorded)
            .then(|| self.resolved(Decision::AutoApproved, &reason))
            .into_iter()
            .chain(waiting.map(|asked| self.used(asked)));
        self.conclude(None, Decision::AutoApproved, &reason, events.collect())
    }

    /// Whoever has rejected this call was told so, and no grant makes that untrue.
    pub(crate) fn rejected(&self) -> Option<Outcome<GrantsEvent>> {
        let answer = self.history.last.as_ref()?.answer.as_ref()?;
        if answer.decision == Decision::Rejected {
            self.answered()
        } else {
            None
        }
    }

    /// A person's answer, if one is waiting. An answer by a grant counts only through that grant.
    pub(crate) fn answered(&self) -> Option<Outcome<GrantsEvent>> {
        let asked = self.history.last.as_ref()?;
        let answer = asked
            .answer
            .as_ref()
            .filter(|answer| answer.decision != Decision::AutoApproved)?;
        let is_shared = match asked.uses.as_slice() {
            [(hook @ Some(_), at)] => {
                self.config.shares_approval
                    && *hook != self.config.hook
                    && self.cx.now().duration_since(*at).as_secs() < SHARED_SECONDS
            }
            _ => false,
        };
        let (reason, is_approved) = (
            format!("approver:{}", answer.approver),
            answer.decision == Decision::Approved,
        );
        let finding = (!is_approved).then(|| {
            Finding::new(
                &REJECTED,
                format!("rejected by {}: {}", answer.approver, answer.reason),
            )
        });
        (asked.uses.is_empty() || is_shared).then(|| {
            let outcome = self.conclude(finding, answer.decision, &reason, vec![self.used(asked)]);
            Requested::new(&asked.id).add_to(outcome)
        })
    }

    pub(crate) fn ask(&self, gaps: Vec<Gap>) -> Outcome<GrantsEvent> {
        let (call, scope, mut findings) = (self.call, self.cx.scope(), self.cx.findings());
        let line =
            |cure: &Suggestion| cure.command_line(&call.tool, call.tier, scope.project.as_deref());
        let mut suggestions: Vec<Suggestion> = gaps
            .iter()
            .filter_map(|gap| gap.cure.as_deref().cloned())
            .collect();
        suggestions.sort();
        suggestions.dedup();
        for gap in &gaps {
            findings.push(
                gap.cure
                    .iter()
                    .fold(Finding::new(&UNCOVERED, &gap.why), |finding, cure| {
                        finding.help(line(cure))
                    }),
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
            unsandboxed: call.unsandboxed,
            recursive: call.recursive,
            lapse_seconds: Some(self.lapse_seconds),
            uncovered: gaps
                .iter()
                .take(MOST_GAPS)
                .map(|gap| gap.why.clone())
                .collect(),
            grantable: gaps.iter().all(|gap| gap.cure.is_some()),
            suggestions,
            atom: None,
            item: None,
        };
        let lines = Vec::from_iter(request.suggestions.iter().take(MOST_GAPS).map(line));
        let mut feedback = format!("{}.", request.uncovered.join("; "));
        let is_left_to_agent = self.config.ungranted == Ungranted::Agent
            && self.config.hook.is_some()
            && gaps.iter().all(|gap| !gap.is_objection);
        if is_left_to_agent {
            let outcome = Outcome::from(findings)
                .pending()
                .feedback(feedback)
                .summary("leftToAgent", true);
            return self
                .deferred(request)
                .into_iter()
                .fold(outcome, Outcome::event);
        }
        let (id, events) = match self.history.open_id() {
            _ if self.config.defer => (None, self.deferred(request.clone())),
            Some(id) => (Some(id), Vec::new()),
            None => (
                Some(self.history.next_id.as_str()),
                request
                    .clone()
                    .open_in(&self.history.next_id, Some(self.surroundings())),
            ),
        };
        feedback.extend(id.map(|id| {
            format!(" A person must answer request {id}, with `gate approvals approve {id}` or in `gate tui`.")
        }));
        feedback.extend((request.grantable && !lines.is_empty()).then(|| {
            format!(
                " To allow it from now on, they can run: {}",
                lines.join(" && ")
            )
        }));
        let requested = Requested {
            request_id: id.map(str::to_owned),
        };
        let outcome = requested
            .add_to(Outcome::from(findings))
            .pending()
            .feedback(feedback)
            .summary("suggestions", lines);
        events.into_iter().fold(outcome, Outcome::event)
    }
}

pub(crate) fn reason_of<'a>(grants: impl Iterator<Item = &'a Grant>) -> String {
    Vec::from_iter(grants.map(|grant| format!("grant:{}", grant.id))).join(",")
}
