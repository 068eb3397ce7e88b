use gate_core::{
    GateError, Timestamp,
    log::{Log, Query},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Grant, GrantsEvent,
    event::{APPROVALS, LEDGER},
};

/// A rule as the log keeps it, in force or not.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RuleRecord {
    /// Its id and its terms.
    #[serde(flatten)]
    pub grant: Grant,
    /// When it was made.
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub granted_at: Timestamp,
    /// When it was revoked, if it was.
    #[schemars(with = "Option<String>")]
    pub revoked_at: Option<Timestamp>,
    /// Who revoked it.
    pub revoked_by: Option<String>,
}

/// The rule with this id, even if it has lapsed or was revoked.
pub async fn rule(log: &dyn Log, id: &str) -> Result<Option<RuleRecord>, GateError> {
    let mut found = None;
    for stream in [LEDGER, APPROVALS] {
        for stored in log.events(&Query::stream(stream).key(id)).await? {
            match stored.event.into_typed()? {
                GrantsEvent::ApprovalGrantCreatedEvent {
                    grant_id,
                    mut terms,
                } if grant_id == id => {
                    terms.granted_by = terms.granted_by.or(stored.actor);
                    found = Some(RuleRecord {
                        grant: Grant {
                            id: grant_id,
                            terms,
                        },
                        granted_at: stored.at,
                        revoked_at: None,
                        revoked_by: None,
                    });
                }
                GrantsEvent::ApprovalGrantExpiredEvent { revoked_by, .. } => {
                    if let Some(record) = &mut found {
                        record.revoked_at = Some(stored.at);
                        record.revoked_by = Some(revoked_by);
                    }
                }
                _ => {}
            }
        }
    }
    Ok(found)
}
