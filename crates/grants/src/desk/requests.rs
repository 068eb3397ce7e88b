use std::collections::BTreeMap;

use gate_core::{Change, Context, GateError, Timestamp, log::Query};
use gate_events::atoms::{self, Action, AtomEvidence, Item};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Decision, Grant, GrantScope, GrantsEvent, Request, Surroundings, Terms,
    event::{DESK, Filed, REQUESTS},
    reply::reason_of,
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
    #[serde(skip)]
    pub(super) surroundings: Option<Box<Surroundings>>,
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

/// The requests that wait for a person, oldest first.
pub async fn open_requests(cx: &Context) -> Result<Vec<OpenRequest>, GateError> {
    open(cx, REQUESTS).await
}

pub(super) async fn open(cx: &Context, key: &str) -> Result<Vec<OpenRequest>, GateError> {
    let mut open = BTreeMap::new();
    for stored in cx.read(Query::stream(DESK).key(key)).await? {
        match stored.event.to_typed()? {
            // Nobody could see what they would approve.
            GrantsEvent::ApprovalRequestedEvent { .. } if stored.erased => None,
            GrantsEvent::ApprovalRequestedEvent {
                request_id: id,
                request,
                surroundings,
            } => open.insert(
                id.clone(),
                (
                    stored.seq,
                    OpenRequest {
                        id,
                        at: stored.at,
                        request,
                        surroundings,
                    },
                ),
            ),
            GrantsEvent::ApprovalDecisionResolvedEvent {
                request_id: Some(id),
                ..
            } => open.remove(&id),
            _ => None,
        };
    }
    open.retain(|_, (_, open)| cx.now() < open.request.lapses_after(open.at));
    Ok(BTreeMap::from_iter(open.into_values())
        .into_values()
        .collect())
}

async fn find(cx: &Context, id: &str) -> Result<OpenRequest, GateError> {
    let found = open(cx, id).await?.into_iter().find(|open| open.id == id);
    found.ok_or_else(|| {
        GateError::NotFound(format!(
            "no request `{id}` is open; it may have been answered, decided by a rule or withdrawn, or have lapsed"
        ))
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
    let (tool_name, key, approver) = (
        request.tool_name.clone(),
        Some(request.key.clone()),
        by.map(str::to_owned),
    );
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
    let mut item = Item::new(request.atom.as_ref()?, request.item.as_ref()?, action);
    (item.by, item.reason, item.session) = (
        by.map(str::to_owned),
        reason,
        Some(request.session_id.clone()),
    );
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
    let (request, mut wanted) = (&open.request, Vec::new());
    if let Some(scope) = grant {
        for terms in request.grants(scope)? {
            wanted.push(Terms {
                granted_by: Some(by.to_owned()),
                note: Some(format!("request {id}")),
                ..terms
            });
        }
        if wanted.is_empty() {
            return Err(GateError::Input(format!(
                "no grant could cover request `{id}`; approve it once"
            )));
        }
    }
    let made =
        super::settle::by_new_rules(&cx, super::rules::make(&cx, wanted).await?, Some(id)).await?;
    let (outcome, reason) = match grant.is_some() && request.grantable {
        true => (Decision::AutoApproved, reason_of(made.value.iter())),
        false => (Decision::Approved, format!("approver:{by}")),
    };
    close(made, &open, outcome, reason, Some(by))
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
    close(
        Change::new(Vec::new()),
        &find(&cx, id).await?,
        Decision::Rejected,
        reason,
        Some(by),
    )
}

/// Closes a request whose caller has given up, so that a late answer runs nothing.
pub async fn withdraw(cx: Context, id: &str) -> Result<Change<Answered>, GateError> {
    close(
        Change::new(Vec::new()),
        &find(&cx, id).await?,
        Decision::Withdrawn,
        "the caller gave up".to_owned(),
        None,
    )
}
