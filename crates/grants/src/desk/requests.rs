use std::{cmp::Reverse, collections::BTreeMap, path::PathBuf};

use gate_core::{Change, Context, GateError, Scope, Timestamp, log::Query};
use gate_events::atoms::{self, Action, AtomEvidence, Item};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Call, Decision, Effect, Grant, GrantScope, GrantsEvent, Request, Suggestion, Terms, Tier,
    event::{ASKED, DESK, REQUESTS},
    gate::reason_of,
    ledger,
};

/// A request that no one has answered.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct OpenRequest {
    /// Its id.
    pub id: String,
    /// When it was made.
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub at: Timestamp,
    /// What it asks.
    #[serde(flatten)]
    pub request: Request,
}

/// A request, closed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Answered {
    /// Its id.
    pub id: String,
    /// Its session.
    pub session_id: String,
    /// How it was closed.
    pub outcome: Decision,
    /// The grants that were made with the answer.
    pub grants: Vec<Grant>,
}

/// A grant that would have spared some questions.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Proposal {
    /// How many.
    pub asked: u64,
    /// The tool.
    pub tool_name: String,
    /// What it would be narrowed to.
    #[serde(flatten)]
    pub suggestion: Suggestion,
    /// The command that makes it.
    pub command_line: String,
}

/// The requests that wait for a person, oldest first.
pub async fn open_requests(cx: &Context) -> Result<Vec<OpenRequest>, GateError> {
    open(cx, REQUESTS).await
}

async fn open(cx: &Context, key: &str) -> Result<Vec<OpenRequest>, GateError> {
    let mut open = BTreeMap::new();
    for stored in cx.read(Query::stream(DESK).key(key)).await? {
        match stored.event.to_typed()? {
            GrantsEvent::ApprovalRequestedEvent { request_id: id, request } => {
                open.insert(id.clone(), (stored.seq, OpenRequest { id, at: stored.at, request }))
            }
            GrantsEvent::ApprovalDecisionResolvedEvent { request_id: Some(id), .. } => open.remove(&id),
            _ => None,
        };
    }
    Ok(BTreeMap::from_iter(open.into_values()).into_values().collect())
}

async fn find(cx: &Context, id: &str) -> Result<OpenRequest, GateError> {
    let found = open(cx, id).await?.into_iter().find(|open| open.id == id);
    found.ok_or_else(|| {
        GateError::NotFound(format!("no request `{id}` is open; it may have been answered or withdrawn"))
    })
}

fn close(
    made: Change<Vec<Grant>>,
    open: &OpenRequest,
    outcome: Decision,
    reason: String,
    by: Option<&str>,
) -> Result<Change<Answered>, GateError> {
    let (OpenRequest { id, request, .. }, evidence) = (open, evidence(open, outcome, &reason, by));
    let (tool_name, key, approver) = (request.tool_name.clone(), Some(request.key.clone()), by.map(str::to_owned));
    let event = GrantsEvent::ApprovalDecisionResolvedEvent {
        outcome,
        reason,
        tool_name,
        request_id: Some(id.to_owned()),
        key,
        approver,
    };
    let mut change = Change::new(Answered {
        id: id.to_owned(),
        session_id: request.session_id.clone(),
        outcome,
        grants: made.value,
    });
    change.events = made.events;
    if let Some(evidence) = evidence {
        change = change.event(atoms::STREAM, &evidence, evidence.keys())?;
    }
    Ok(event.write(change, &request.session_id)?)
}

/// What a person's answer says of the atom that did the work.
fn evidence(open: &OpenRequest, outcome: Decision, reason: &str, by: Option<&str>) -> Option<AtomEvidence> {
    let request = &open.request;
    let (action, reason) = match outcome {
        Decision::Approved => (Action::Approved, None),
        Decision::Rejected => (Action::Rejected, Some(reason.to_owned())),
        _ => return None,
    };
    let mut item = Item::new(request.atom.as_ref()?, request.item.as_ref()?, action);
    (item.by, item.reason, item.session) = (by.map(str::to_owned), reason, Some(request.session_id.clone()));
    item.requested_at = Some(open.at);
    Some(AtomEvidence::AtomItemRecordedEvent(item))
}

/// Approves a request: once, or with a grant of its tool up to its tier. A shell's grant is of the suggested prefixes.
///
/// If the grant cannot cover all of the call, the call is also approved once.
pub async fn approve(
    cx: Context,
    id: &str,
    grant: Option<GrantScope>,
    by: &str,
) -> Result<Change<Answered>, GateError> {
    let open = find(&cx, id).await?;
    let (request, mut wanted) = (&open.request, Vec::new());
    if let Some(scope) = grant {
        let whole = Terms {
            granted_by: Some(by.to_owned()),
            note: Some(format!("request {id}")),
            ..Terms::new(scope, &request.scope(), &request.tool_name, request.tier)?
        };
        wanted = request
            .suggestions
            .iter()
            .map(|suggestion| Terms { command: suggestion.command.clone(), ..whole.clone() })
            .collect();
        wanted.dedup();
        if wanted.is_empty() || request.tool_name == Call::SHELL && wanted.iter().any(|terms| terms.command.is_empty())
        {
            return Err(GateError::Input(format!("no grant could cover request `{id}`; approve it once")));
        }
    }
    let made = super::grant(cx, wanted).await?;
    let (outcome, reason) = match grant.is_some() && request.grantable {
        true => (Decision::AutoApproved, reason_of(made.value.iter())),
        false => (Decision::Approved, format!("approver:{by}")),
    };
    close(made, &open, outcome, reason, Some(by))
}

/// Rejects a request. The agent is told the reason.
pub async fn reject(cx: Context, id: &str, reason: &str, by: &str) -> Result<Change<Answered>, GateError> {
    if reason.trim().is_empty() {
        return Err(GateError::Input("a rejection needs a reason".to_owned()));
    }
    close(Change::new(Vec::new()), &find(&cx, id).await?, Decision::Rejected, reason.trim().to_owned(), Some(by))
}

/// Closes a request whose caller has given up, so that a late answer runs nothing.
pub async fn withdraw(cx: Context, id: &str) -> Result<Change<Answered>, GateError> {
    close(Change::new(Vec::new()), &find(&cx, id).await?, Decision::Withdrawn, "the caller gave up".to_owned(), None)
}

/// The grants that would have spared the most questions, leaving out those that are in force or were rejected.
pub async fn proposals(cx: &Context, most: usize) -> Result<Vec<Proposal>, GateError> {
    let events = cx.read(Query::stream(DESK).key(ASKED).key(REQUESTS)).await?;
    let events = events.iter().map(|stored| stored.event.to_typed()).collect::<Result<Vec<GrantsEvent>, _>>()?;
    let rejected: std::collections::BTreeSet<&String> = events
        .iter()
        .filter_map(|event| match event {
            GrantsEvent::ApprovalDecisionResolvedEvent { outcome: Decision::Rejected, key, .. } => key.as_ref(),
            _ => None,
        })
        .collect();
    let mut counts = BTreeMap::<(&str, Tier, &Suggestion), (u64, Option<&PathBuf>)>::new();
    for event in &events {
        let (GrantsEvent::ApprovalRequestedEvent { request, .. } | GrantsEvent::ApprovalDeferredEvent(request)) = event
        else {
            continue;
        };
        for suggestion in request.suggestions.iter().filter(|_| !rejected.contains(&request.key)) {
            let (count, project) = counts
                .entry((&request.tool_name, request.tier, suggestion))
                .or_insert((0, request.project_id.as_ref()));
            // What is asked in several projects is proposed for all.
            (*count, *project) = (*count + 1, project.filter(|first| Some(*first) == request.project_id.as_ref()));
        }
    }
    let mut ranked = Vec::from_iter(counts);
    ranked.sort_by_key(|(_, (count, _))| Reverse(*count));
    let mut proposals = Vec::new();
    for ((tool, tier, suggestion), (asked, project)) in ranked {
        if proposals.len() < most && !is_settled(cx, tool, tier, suggestion, project).await? {
            let command_line = suggestion.command_line(tool, tier, project.map(PathBuf::as_path));
            proposals.push(Proposal {
                asked,
                tool_name: tool.to_owned(),
                suggestion: suggestion.clone(),
                command_line,
            });
        }
    }
    Ok(proposals)
}

async fn is_settled(
    cx: &Context,
    tool: &str,
    tier: Tier,
    suggestion: &Suggestion,
    project: Option<&PathBuf>,
) -> Result<bool, GateError> {
    let against = suggestion.command.first().map(|program| ledger::Drawer::Against(program.clone()));
    let folder =
        suggestion.path.as_ref().map(|glob| ledger::Drawer::Folder(crate::places::literal_start(glob).to_owned()));
    let drawers = ledger::Drawer::prefixes(&suggestion.command)
        .chain(against)
        .chain(folder)
        .chain([ledger::Drawer::WholeTool])
        .flat_map(|drawer| [(None, drawer.clone()), (project.map(PathBuf::as_path), drawer)])
        .collect();
    let rules = ledger::applicable(&cx.clone().with_scope(Scope::default()), tool, &drawers).await?;
    Ok(rules.iter().map(|rule| &rule.terms).any(|terms| {
        let is_wide_enough =
            suggestion.command.starts_with(&terms.command) && (terms.path.is_none() || terms.path == suggestion.path);
        is_wide_enough && (terms.effect != Effect::Allow || terms.permitted_tiers.contains(&tier))
    }))
}
