//! Listing and answering requests.

use std::collections::BTreeMap;

use gate_core::{Change, Context, GateError, Timestamp, log::Query};
use gate_events::atoms::{self, Action, AtomEvidence, Item};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{rules, settle};
use crate::{
    Basis, Decision, Grant, GrantScope, GrantsEvent, Request, Surroundings, Terms,
    event::{APPROVALS, Filed, REQUESTS},
};

/// A request that no one has answered.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct OpenRequest {
    /// What an answer names it by.
    pub id: String,
    /// When it was made.
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub at: Timestamp,
    /// What it asks.
    #[serde(flatten)]
    pub request: Request,
    #[serde(skip)]
    pub(super) surroundings: Option<Box<Surroundings>>,
}

impl OpenRequest {
    /// The event that closes it. `by` is the person who answered, if one did.
    pub(super) fn resolution(
        &self,
        outcome: Decision,
        reason: String,
        by: Option<&str>,
    ) -> GrantsEvent {
        GrantsEvent::ApprovalDecisionResolvedEvent {
            outcome,
            reason,
            tool_name: self.request.tool_name.clone(),
            request_id: Some(self.id.clone()),
            key: Some(self.request.key.clone()),
            approver: by.map(str::to_owned),
        }
    }
}

/// A request, closed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Answered {
    /// The request that was closed.
    pub id: String,
    /// The session that asked.
    pub session_id: String,
    /// How it was closed.
    pub outcome: Decision,
    /// The grants that were made with the answer.
    pub grants: Vec<Grant>,
}

/// The requests that wait for a person, oldest first.
pub async fn open_requests(cx: &Context) -> Result<Vec<OpenRequest>, GateError> {
    open(cx, REQUESTS).await
}

/// The open requests that a lookup key finds, oldest first.
async fn open(cx: &Context, key: &str) -> Result<Vec<OpenRequest>, GateError> {
    let mut by_id = BTreeMap::new();
    for stored in cx.read(Query::stream(APPROVALS).key(key)).await? {
        match stored.event.to_typed()? {
            // Nobody could see what they would approve.
            GrantsEvent::ApprovalRequestedEvent { .. } if stored.erased => {}
            GrantsEvent::ApprovalRequestedEvent {
                request_id,
                request,
                surroundings,
            } => {
                let open = OpenRequest {
                    id: request_id.clone(),
                    at: stored.at,
                    request,
                    surroundings,
                };
                by_id.insert(request_id, (stored.seq, open));
            }
            GrantsEvent::ApprovalDecisionResolvedEvent {
                request_id: Some(id),
                ..
            } => {
                by_id.remove(&id);
            }
            _ => {}
        }
    }

    let mut requests: Vec<(u64, OpenRequest)> = by_id.into_values().collect();
    requests.retain(|(_, open)| cx.now() < open.request.lapses_after(open.at));
    requests.sort_by_key(|(seq, _)| *seq);
    Ok(requests.into_iter().map(|(_, open)| open).collect())
}

async fn find(cx: &Context, id: &str) -> Result<OpenRequest, GateError> {
    let found = open(cx, id).await?.into_iter().find(|open| open.id == id);
    found.ok_or_else(|| {
        GateError::NotFound(format!(
            "no request `{id}` is open; it may have been answered, decided by a rule or \
             withdrawn, or have lapsed"
        ))
    })
}

/// Adds the answer to the grants that were `made` with it.
fn close(
    made: Change<Vec<Grant>>,
    open: &OpenRequest,
    outcome: Decision,
    reason: String,
    by: Option<&str>,
) -> Result<Change<Answered>, GateError> {
    let session = &open.request.session_id;
    let mut change = Change::new(Answered {
        id: open.id.clone(),
        session_id: session.clone(),
        outcome,
        grants: made.value,
    });
    change.events = made.events;

    if let Some(evidence) = evidence(open, outcome, &reason, by) {
        change = change.event(atoms::STREAM, &evidence, evidence.keys())?;
    }
    Ok(open
        .resolution(outcome, reason, by)
        .write(change, session)?)
}

/// What a person's answer says of the atom that did the work.
fn evidence(
    open: &OpenRequest,
    outcome: Decision,
    reason: &str,
    by: Option<&str>,
) -> Option<AtomEvidence> {
    let request = &open.request;
    let (action, reason) = match outcome {
        Decision::Approved => (Action::Approved, None),
        Decision::Rejected => (Action::Rejected, Some(reason.to_owned())),
        _ => return None,
    };
    let atom = request.atom.as_ref()?;
    let item = request.item.as_ref()?;

    let mut item = Item::new(atom, item, action);
    item.by = by.map(str::to_owned);
    item.reason = reason;
    item.session = Some(request.session_id.clone());
    item.requested_at = Some(open.at);
    Some(AtomEvidence::AtomItemRecordedEvent(item))
}

/// Approves a request: once, or with [its grants](Request::grants) for a scope.
///
/// If the grant cannot cover all of the call, the call is also approved once.
pub async fn approve(
    cx: Context,
    id: &str,
    grant: Option<GrantScope>,
    by: &str,
) -> Result<Change<Answered>, GateError> {
    let open = find(&cx, id).await?;
    let wanted = match grant {
        Some(scope) => grants_for(&open, scope, by)?,
        None => Vec::new(),
    };
    let made = rules::make(&cx, wanted).await?;
    let made = settle::by_new_rules(&cx, made, Some(id)).await?;

    let (outcome, basis) = if grant.is_some() && open.request.grantable {
        (Decision::AutoApproved, Basis::rules(&made.value))
    } else {
        (Decision::Approved, Basis::approver(by))
    };
    close(made, &open, outcome, basis.to_string(), Some(by))
}

fn grants_for(open: &OpenRequest, scope: GrantScope, by: &str) -> Result<Vec<Terms>, GateError> {
    let id = &open.id;
    let mut grants = open.request.grants(scope)?;
    if grants.is_empty() {
        return Err(GateError::Input(format!(
            "no grant could cover request `{id}`; approve it once"
        )));
    }
    for terms in &mut grants {
        terms.granted_by = Some(by.to_owned());
        terms.note = Some(format!("request {id}"));
    }
    Ok(grants)
}

/// Rejects a request. The agent is told the reason.
pub async fn reject(
    cx: Context,
    id: &str,
    reason: &str,
    by: &str,
) -> Result<Change<Answered>, GateError> {
    if reason.trim().is_empty() {
        return Err(GateError::Input("a rejection needs a reason".to_owned()));
    }
    let reason = gate_secrets::Secrets::default()
        .mask(reason.trim())
        .into_owned();
    let open = find(&cx, id).await?;
    let no_grants = Change::new(Vec::new());
    close(no_grants, &open, Decision::Rejected, reason, Some(by))
}

/// Closes a request whose caller has given up, so that a late answer runs nothing.
pub async fn withdraw(cx: Context, id: &str) -> Result<Change<Answered>, GateError> {
    let open = find(&cx, id).await?;
    let no_grants = Change::new(Vec::new());
    let reason = "the caller gave up".to_owned();
    close(no_grants, &open, Decision::Withdrawn, reason, None)
}
