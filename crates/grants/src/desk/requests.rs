//! Listing and answering requests.

use std::collections::BTreeMap;

use gate_core::{Change, Context, GateError, Timestamp, log::Query, say};
use gate_events::atoms::{self, Action, AtomEvidence, Item};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{rules, settle};
use crate::{
    Basis, Decision, Diff, Grant, GrantScope, GrantsEvent, Request, Surroundings, Terms,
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
    /// What it would change in a file, where [`Diffs`](crate::Diffs) has that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diff: Option<Diff>,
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
                    diff: None,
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

/// `None` if the log has no such request.
pub(crate) async fn is_open(cx: &Context, id: &str) -> Result<Option<bool>, GateError> {
    let first = Query::stream(APPROVALS).key(id).limit(1);
    if cx.read(first).await?.is_empty() {
        return Ok(None);
    }
    Ok(Some(!open(cx, id).await?.is_empty()))
}

async fn find(cx: &Context, id: &str) -> Result<OpenRequest, GateError> {
    let found = open(cx, id).await?.into_iter().find(|open| open.id == id);
    found.ok_or_else(|| {
        GateError::NotFound(say!(
            cx.scope().lang,
            "no request `{id}` is open; it may have been answered, decided by a rule or \
             withdrawn, or have lapsed",
            "aucune demande `{id}` n'est ouverte ; elle a pu être traitée, tranchée par une règle \
             ou retirée, ou bien elle a expiré"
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
    let wanted = grant.map(|scope| open.request.grants(scope)).transpose()?;
    approve_with(&cx, &open, wanted, by).await
}

/// Like [`approve`], with just the [grants that the request prints](Request::narrow_grants).
pub async fn approve_narrowly(
    cx: Context,
    id: &str,
    scope: GrantScope,
    by: &str,
) -> Result<Change<Answered>, GateError> {
    let open = find(&cx, id).await?;
    let wanted = open.request.narrow_grants(scope)?;
    approve_with(&cx, &open, Some(wanted), by).await
}

async fn approve_with(
    cx: &Context,
    open: &OpenRequest,
    wanted: Option<Vec<Terms>>,
    by: &str,
) -> Result<Change<Answered>, GateError> {
    let id = &open.id;
    let is_granting = wanted.is_some();
    let mut wanted = wanted.unwrap_or_default();
    if is_granting && wanted.is_empty() {
        return Err(GateError::Input(say!(
            cx.scope().lang,
            "no grant could cover request `{id}`; approve it once",
            "aucune autorisation ne peut couvrir la demande `{id}` ; approuvez-la une fois"
        )));
    }
    for terms in &mut wanted {
        terms.granted_by = Some(by.to_owned());
        terms.note = Some(format!("request {id}"));
    }
    let made = rules::make(cx, wanted).await?;
    let made = settle::by_new_rules(cx, made, Some(id)).await?;

    let (outcome, basis) = if is_granting && open.request.grantable {
        (Decision::AutoApproved, Basis::rules(&made.value))
    } else {
        (Decision::Approved, Basis::approver(by))
    };
    close(made, open, outcome, basis.to_string(), Some(by))
}

/// Rejects a request. The agent is told the reason.
pub async fn reject(
    cx: Context,
    id: &str,
    reason: &str,
    by: &str,
) -> Result<Change<Answered>, GateError> {
    if reason.trim().is_empty() {
        return Err(GateError::Input(say!(
            cx.scope().lang,
            "a rejection needs a reason",
            "un rejet demande un motif"
        )));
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
