//! Words the decision on one call, and gives its events.

use gate_core::{Context, Finding, Outcome, phrase, say};
use gate_events::summaries::{Requested, SummaryPart};

use crate::{
    Basis, Call, Decision, Grant, GrantsConfig, GrantsEvent, Request, Suggestion, Surroundings,
    Ungranted,
    authorization::{Decided, Delegated},
    authorizer::{Evaluation, Gap},
    gate::{DENIED, REJECTED, UNCOVERED},
    history::{History, LastRequest},
    paths::ResolvedPaths,
};

/// How long after one hook has used an approval a host's other hook may share it.
const SHARED_SECONDS: i64 = 60;
const MOST_GAPS: usize = 20;

/// A call, and where it stands with the people who may approve it.
pub(crate) struct Reply<'a> {
    /// As it is stored, with its secrets masked.
    pub(crate) call: &'a Call,
    pub(crate) resolved: &'a ResolvedPaths,
    pub(crate) lapse_seconds: u64,
    pub(crate) session: &'a str,
    /// What the call is known by, to its requests.
    pub(crate) key: String,
    pub(crate) history: History,
    pub(crate) config: &'a GrantsConfig,
    pub(crate) cx: &'a Context,
}

impl Reply<'_> {
    /// A deny rule wins over a person, a person's rejection over a grant, and a person's approval
    /// over the want of one.
    pub(crate) fn to(&self, evaluation: Evaluation) -> Outcome<GrantsEvent> {
        match evaluation {
            Evaluation::Denied(rule, file) => self.denied(&rule, file),
            Evaluation::Covered(grants) => self.rejected().unwrap_or_else(|| self.covered(&grants)),
            Evaluation::Uncovered(gaps) => self.answered().unwrap_or_else(|| self.pending(&gaps)),
        }
    }

    fn denied(&self, rule: &Grant, file: Option<String>) -> Outcome<GrantsEvent> {
        let mut denied = phrase!(
            "denied by the rule {} ({})",
            "interdit par la règle {} ({})",
            rule.id,
            rule.terms
        );
        if let Some(note) = &rule.terms.note {
            denied = phrase!("{denied}: {note}", "{denied:#} : {note}");
        }
        let finding = match file {
            Some(file) => {
                let message = phrase!(
                    "it would reach {file}, which is {denied}",
                    "il atteindrait {file}, ce qui est {denied:#}"
                );
                Finding::new(&DENIED, message).help(phrase!(
                    "Name narrower folders or files, which leave that one out; to git, name them \
                     after `--`.",
                    "Nommez des dossiers ou des fichiers plus précis, qui excluent celui-ci ; \
                     pour git, nommez-les après `--`."
                ))
            }
            None => Finding::new(&DENIED, denied),
        };

        let basis = Basis::rules([rule]);
        let resolution = self.resolution(Decision::Denied, basis.to_string());
        self.decided(Some(finding), Decision::Denied, basis)
            .event(resolution)
    }

    fn covered(&self, grants: &[Grant]) -> Outcome<GrantsEvent> {
        let basis = match grants {
            [] => Basis::tier(self.call.tier),
            grants => Basis::rules(grants),
        };
        let reason = basis.to_string();
        let mut outcome = self.decided(None, Decision::AutoApproved, basis);

        // A person who answered with these very grants has recorded the decision already.
        let unused = self
            .history
            .answer()
            .filter(|(asked, _)| asked.uses.is_empty());
        if unused.is_none_or(|(_, answer)| answer.reason != reason) {
            outcome = outcome.event(self.resolution(Decision::AutoApproved, reason));
        }
        // An answer that is waiting is spent now, or it would outlive the grant.
        if let Some((asked, _)) = unused {
            outcome = outcome.event(self.use_of(asked));
        }
        outcome
    }

    /// Whoever has rejected this call was told so, and no grant makes that untrue.
    fn rejected(&self) -> Option<Outcome<GrantsEvent>> {
        let (_, answer) = self.history.answer()?;
        if answer.decision == Decision::Rejected {
            self.answered()
        } else {
            None
        }
    }

    /// A person's answer, if one is waiting.
    fn answered(&self) -> Option<Outcome<GrantsEvent>> {
        let (asked, answer) = self.history.answer()?;
        // An answer by a grant counts only through that grant.
        let is_by_grant = answer.decision == Decision::AutoApproved;
        let is_spent = !asked.uses.is_empty() && !self.may_share(asked);
        if is_by_grant || is_spent {
            return None;
        }

        let basis = Basis::approver(&answer.approver);
        let outcome = self.decided(answer.rejection(&REJECTED), answer.decision, basis);
        Some(Requested::new(&asked.id).add_to(outcome.event(self.use_of(asked))))
    }

    /// Whether the answer's only use was by another hook of the same host, a moment ago.
    fn may_share(&self, asked: &LastRequest) -> bool {
        let [(hook @ Some(_), at)] = asked.uses.as_slice() else {
            return false;
        };
        self.config.shares_approval
            && *hook != self.config.hook
            && self.cx.now().duration_since(*at).as_secs() < SHARED_SECONDS
    }

    fn decided(
        &self,
        finding: Option<Finding>,
        decision: Decision,
        basis: Basis,
    ) -> Outcome<GrantsEvent> {
        let mut findings = self.cx.findings();
        let mut feedback = String::new();
        if let Some(finding) = finding {
            feedback = format!("{}. {}", finding.message, finding.help);
            findings.push(finding);
        }

        let mut outcome = Outcome::from(findings).feedback(feedback);
        // No person reads a hook's report.
        if self.config.hook.is_none() {
            let lang = self.cx.scope().lang;
            let label = say!(lang, "Decided by", "Décidé par");
            outcome = outcome.highlight(label, basis.in_words(lang));
        }
        let summary = Decided {
            outcome: Some(decision),
            reason: basis,
        };
        summary.add_to(outcome)
    }

    fn pending(&self, gaps: &[Gap]) -> Outcome<GrantsEvent> {
        let mut findings = self.cx.findings();
        for gap in gaps {
            let mut finding = Finding::new(&UNCOVERED, &gap.why);
            if let Some(suggestion) = &gap.suggestion {
                finding = finding.help(self.command_line(suggestion));
            }
            findings.push(finding);
        }
        let mut outcome = Outcome::from(findings).pending();

        let request = self.request(gaps);
        let is_left_to_agent = self.config.ungranted == Ungranted::Agent
            && self.config.hook.is_some()
            && gaps.iter().all(|gap| !gap.is_forced);
        if is_left_to_agent {
            outcome = outcome.feedback(feedback(&request, None, &[]));
            outcome.events.extend(self.deferral(request));
            return Delegated {
                left_to_agent: true,
            }
            .add_to(outcome);
        }

        let id = (!self.config.defer).then(|| self.history.request_id());
        let suggestions = request.suggestions.iter().take(MOST_GAPS);
        let lines: Vec<String> = suggestions
            .map(|suggestion| self.command_line(suggestion))
            .collect();
        outcome = outcome
            .feedback(feedback(&request, id, &lines))
            .summary("suggestions", lines);

        match id {
            None => outcome.events.extend(self.deferral(request)),
            Some(_) if self.history.open_id().is_some() => {}
            Some(id) => outcome
                .events
                .extend(request.open(id, Some(self.surroundings()))),
        }
        let requested = Requested {
            request_id: id.map(str::to_owned),
        };
        requested.add_to(outcome)
    }

    fn request(&self, gaps: &[Gap]) -> Request {
        let mut suggestions: Vec<Suggestion> = gaps
            .iter()
            .filter_map(|gap| gap.suggestion.as_deref().cloned())
            .collect();
        suggestions.sort();
        suggestions.dedup();

        let call = self.call;
        let scope = self.cx.scope();
        Request {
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
            grantable: gaps.iter().all(|gap| gap.suggestion.is_some()),
            suggestions,
            atom: None,
            item: None,
        }
    }

    fn command_line(&self, suggestion: &Suggestion) -> String {
        let project = self.cx.scope().project.as_deref();
        suggestion.command_line(&self.call.tool, self.call.tier, project)
    }

    /// What a later rule needs to decide the request.
    fn surroundings(&self) -> Surroundings {
        let mut resolved = self.resolved.clone();
        resolved
            .protected
            .extend(self.config.protected.iter().cloned());
        Surroundings(resolved)
    }

    /// The rules' own decision, which also closes any request for this call.
    fn resolution(&self, outcome: Decision, reason: String) -> GrantsEvent {
        let open_id = self.history.open_id();
        GrantsEvent::ApprovalDecisionResolvedEvent {
            outcome,
            reason,
            tool_name: self.call.tool.clone(),
            request_id: open_id.map(str::to_owned),
            key: open_id.map(|_| self.key.clone()),
            approver: None,
        }
    }

    /// The agent's own prompt may now run the call, so a request for it must not stay open to be
    /// rejected.
    fn deferral(&self, request: Request) -> Vec<GrantsEvent> {
        let mut events = Vec::new();
        // If hooks share the call, another may have opened the request for this very one.
        if self.history.open_id().is_some() && !self.config.shares_approval {
            let reason = "it was left to the agent".to_owned();
            events.push(self.resolution(Decision::Withdrawn, reason));
        }
        events.push(GrantsEvent::ApprovalDeferredEvent(request));
        events
    }

    fn use_of(&self, asked: &LastRequest) -> GrantsEvent {
        GrantsEvent::ApprovalUsedEvent {
            request_id: asked.id.clone(),
            key: self.key.clone(),
            hook: self.config.hook.clone(),
        }
    }
}

/// What is uncovered, who must answer, and the command lines that would grant it.
fn feedback(request: &Request, id: Option<&str>, lines: &[String]) -> String {
    let mut feedback = format!("{}.", request.uncovered.join("; "));
    if let Some(id) = id {
        feedback += &format!(
            " A person must answer request {id}, with `gate approvals approve {id}` or in \
             `gate tui`."
        );
    }
    if request.grantable && !lines.is_empty() {
        feedback += " To allow it from now on, they can run: ";
        feedback += &lines.join(" && ");
    }
    feedback
}
