//! Making, listing and revoking rules.

use gate_core::{Change, Context, Digest, GateError};
use serde_json::json;

use crate::{
    Grant, GrantsEvent, Terms,
    event::{APPROVALS, LEDGER, RULES},
    ledger, redact,
};

/// Makes rules, and closes the requests that they decide. One that is already in force is returned,
/// and not made twice.
pub async fn grant(cx: Context, wanted: Vec<Terms>) -> Result<Change<Vec<Grant>>, GateError> {
    let made = make(&cx, wanted).await?;
    super::settle::by_new_rules(&cx, made, None).await
}

pub(super) async fn make(
    cx: &Context,
    wanted: Vec<Terms>,
) -> Result<Change<Vec<Grant>>, GateError> {
    let mut change = Change::new(Vec::<Grant>::new());
    for mut terms in wanted {
        terms.validate()?;
        redact::rules::mask(&mut terms);
        let in_force = ledger::alike(cx, &terms).await?;
        let mut known = in_force.iter().chain(&change.value);
        if let Some(same) = known.find(|grant| grant.terms.is_like(&terms)).cloned() {
            change.value.push(same);
            continue;
        }

        // The position tells a rule from an equal one that was revoked in the same instant.
        let identity = json!([terms, cx.now(), cx.trace().positions]);
        let id = format!("g{}", Digest::of(identity.to_string()).short(11));
        let created = GrantsEvent::ApprovalGrantCreatedEvent {
            grant_id: id.clone(),
            terms: terms.clone(),
        };
        let grant = Grant { id, terms };
        change = ledger::write(change, &grant, &created)?;
        change.value.push(grant);
    }
    Ok(change)
}

/// Revokes rules by id, all or none. Nothing is deleted.
pub async fn revoke(
    cx: Context,
    ids: &[String],
    by: &str,
) -> Result<Change<Vec<Grant>>, GateError> {
    let mut change = Change::new(Vec::<Grant>::new());
    for id in ids {
        if change.value.iter().any(|revoked| revoked.id == *id) {
            continue;
        }
        let found = found_by(&cx, id)
            .await?
            .into_iter()
            .find(|grant| grant.id == *id);
        let grant = found.ok_or_else(|| {
            GateError::NotFound(format!(
                "no grant `{id}` is in force; `gate grant list` shows those that are"
            ))
        })?;
        let revoked = GrantsEvent::ApprovalGrantExpiredEvent {
            grant_id: id.clone(),
            revoked_by: by.to_owned(),
        };
        change = ledger::write(change, &grant, &revoked)?;
        change.value.push(grant);
    }
    Ok(change)
}

/// Every rule in force: the ledger's, then the sessions'.
pub async fn in_force(cx: &Context) -> Result<Vec<Grant>, GateError> {
    found_by(cx, RULES).await
}

async fn found_by(cx: &Context, key: &str) -> Result<Vec<Grant>, GateError> {
    let mut grants = ledger::in_force(cx, LEDGER, [key.to_owned()]).await?;
    grants.extend(ledger::in_force(cx, APPROVALS, [key.to_owned()]).await?);
    Ok(grants)
}
