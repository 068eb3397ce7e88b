//! The grants that would have spared the most questions.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use gate_core::{Context, GateError, Scope, log::Query};
use serde::Serialize;

use crate::{
    Decision, Effect, GrantsEvent, Request, Suggestion, Tier,
    event::{APPROVALS, ASKED, REQUESTS},
    ledger::{self, IndexKey, Lookup},
    paths::globs,
};

/// A grant that would have spared some questions.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Proposal {
    /// How many questions it would have spared.
    pub asked: u64,
    /// The tool that it would be a grant of.
    pub tool_name: String,
    /// What it would be narrowed to.
    #[serde(flatten)]
    pub suggestion: Suggestion,
    /// The command that makes it.
    pub command_line: String,
}

/// The grants that would have spared the most questions, leaving out those that are in force or
/// were rejected.
pub async fn proposals(cx: &Context, most: usize) -> Result<Vec<Proposal>, GateError> {
    let requests = unrejected_requests(cx).await?;
    let mut proposals = Vec::new();
    for candidate in ranked(&requests) {
        if proposals.len() == most {
            break;
        }
        if !candidate.is_settled(cx).await? {
            proposals.push(candidate.proposal());
        }
    }
    Ok(proposals)
}

/// Every time that a person was needed, but for the calls that one has rejected.
async fn unrejected_requests(cx: &Context) -> Result<Vec<Request>, GateError> {
    let mut requests = Vec::new();
    let mut rejected = BTreeSet::new();
    for stored in cx
        .read(Query::stream(APPROVALS).key(ASKED).key(REQUESTS))
        .await?
    {
        match stored.event.to_typed()? {
            GrantsEvent::ApprovalRequestedEvent { request, .. }
            | GrantsEvent::ApprovalDeferredEvent(request) => requests.push(request),
            GrantsEvent::ApprovalDecisionResolvedEvent {
                outcome: Decision::Rejected,
                key: Some(key),
                ..
            } => {
                rejected.insert(key);
            }
            _ => {}
        }
    }
    requests.retain(|request| !rejected.contains(&request.key));
    Ok(requests)
}

/// One suggestion, over all the requests that made it.
struct Candidate<'a> {
    tool: &'a str,
    tier: Tier,
    suggestion: &'a Suggestion,
    asked: u64,
    project: Option<&'a Path>,
}

/// The most asked come first.
fn ranked(requests: &[Request]) -> Vec<Candidate<'_>> {
    let mut candidates = BTreeMap::new();
    for request in requests {
        let project = request.project_id.as_deref();
        for suggestion in &request.suggestions {
            let identity = (&request.tool_name, request.tier, suggestion);
            let candidate = candidates.entry(identity).or_insert(Candidate {
                tool: suggestion.tool.as_deref().unwrap_or(&request.tool_name),
                tier: request.tier,
                suggestion,
                asked: 0,
                project,
            });
            candidate.asked += 1;
            // What is asked in several projects is proposed for all.
            if candidate.project != project {
                candidate.project = None;
            }
        }
    }

    let mut ranked: Vec<Candidate> = candidates.into_values().collect();
    ranked.sort_by_key(|candidate| Reverse(candidate.asked));
    ranked
}

impl Candidate<'_> {
    fn proposal(&self) -> Proposal {
        Proposal {
            asked: self.asked,
            tool_name: self.tool.to_owned(),
            suggestion: self.suggestion.clone(),
            command_line: self
                .suggestion
                .command_line(self.tool, self.tier, self.project),
        }
    }

    /// Whether a rule in force already grants it, or speaks against it.
    async fn is_settled(&self, cx: &Context) -> Result<bool, GateError> {
        let outside_sessions = cx.clone().with_scope(Scope::default());
        let rules = ledger::applicable(&outside_sessions, &self.lookups()).await?;

        // A deny or ask rule has neither folders nor leave to quit the sandbox.
        let bare = Suggestion {
            folders: Vec::new(),
            unsandboxed: false,
            ..self.suggestion.clone()
        };
        Ok(rules
            .iter()
            .map(|rule| &rule.terms)
            .any(|terms| match terms.effect {
                Effect::Allow => {
                    self.suggestion.is_within(terms) && terms.permitted_tiers.contains(&self.tier)
                }
                _ => bare.is_within(terms),
            }))
    }

    fn lookups(&self) -> BTreeSet<Lookup<'_>> {
        let mut keys = vec![IndexKey::WholeTool];
        keys.extend(IndexKey::prefixes(&self.suggestion.command));
        if let Some(program) = self.suggestion.command.first() {
            keys.push(IndexKey::Against(program.clone()));
        }
        if let Some(glob) = &self.suggestion.path {
            keys.push(IndexKey::Folder(globs::literal_start(glob).to_owned()));
        }

        let mut lookups = BTreeSet::new();
        for key in keys {
            for project in [None, self.project] {
                lookups.insert(Lookup {
                    tool: self.tool,
                    project,
                    key: key.clone(),
                });
            }
        }
        lookups
    }
}
