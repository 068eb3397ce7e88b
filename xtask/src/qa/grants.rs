//! A grant's life across sessions and projects.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Qa;

const PAUSED: &str = "pending: requested file_write T3, paused APPROVAL_PENDING";
const CLEARED: &str = "pass: AUTO_APPROVED by the grant";

/// A way to reach the grants. Each method gives the JSON that came back.
pub(super) trait Front {
    fn check(&self, call: &str, session: &str, folder: &str) -> Result<Value>;
    fn grants(&self) -> Result<Value>;
    fn requests(&self) -> Result<Value>;
    fn events(&self, stream: &str) -> Result<Value>;
    fn approve(&self, id: &str, scope: &str) -> Result<Value>;
    fn revoke(&self, id: &str) -> Result<Value>;
    fn restart(&self) -> Result<()>;
    /// The exit status of `gate replay`.
    fn replay(&self, session: &str) -> Result<i32>;
}

/// The command line.
impl Front for Qa {
    fn check(&self, call: &str, session: &str, folder: &str) -> Result<Value> {
        Ok(self
            .gate(&format!(
                "check grants --call {call} --session {session} --project {folder}"
            ))?
            .json)
    }

    fn grants(&self) -> Result<Value> {
        Ok(self.gate("grant list")?.json)
    }

    fn requests(&self) -> Result<Value> {
        Ok(self.gate("approvals list")?.json)
    }

    fn events(&self, stream: &str) -> Result<Value> {
        Ok(self.gate(&format!("events {stream}"))?.json)
    }

    fn approve(&self, id: &str, scope: &str) -> Result<Value> {
        Ok(self
            .gate(&format!("approvals approve {id} --grant {scope}"))?
            .json)
    }

    fn revoke(&self, id: &str) -> Result<Value> {
        Ok(self.gate(&format!("grant revoke {id}"))?.json)
    }

    /// Each command is a process of its own.
    fn restart(&self) -> Result<()> {
        Ok(())
    }

    fn replay(&self, session: &str) -> Result<i32> {
        Ok(self.gate(&format!("replay {session}"))?.code)
    }
}

pub(super) fn plan(qa: &Qa) -> Result<()> {
    life(qa, qa)
}

pub(super) fn life(qa: &Qa, front: &dyn Front) -> Result<()> {
    for (name, tool, tier, input) in [
        ("write", "file_write", "T3", json!({"path": "health.sh"})),
        ("shell", "shell", "T3", json!({"command": "sh health.sh"})),
        ("deploy", "deploy", "T4", json!({})),
    ] {
        qa.write(
            &format!("{name}.json"),
            json!({"tool": tool, "tier": tier, "input": input}).to_string(),
        )?;
    }
    qa.write("w1/src/.keep", "")?;
    qa.write("w1-copy/.keep", "")?;

    qa.check("Baseline: a T3 call with no grant", PAUSED, || {
        call(front, "write", "a", "w1")
    });
    qa.check(
        "Answer it with a global grant",
        "created GLOBAL file_write up to T3; pass: AUTO_APPROVED by the grant",
        || {
            approve(front, "a", "global")?;
            Ok(format!(
                "{}; {}",
                ledger(front)?,
                ending(&call(front, "write", "a", "w1")?)
            ))
        },
    );
    qa.check("The same call, in another session", CLEARED, || {
        call(front, "write", "b", "w1")
    });
    qa.check(
        "Another tool",
        "pending: requested shell T3, paused APPROVAL_PENDING",
        || call(front, "shell", "c", "w1"),
    );
    qa.check(
        "No ceiling: a T4 call, granted at its prompt, in another session",
        CLEARED,
        || {
            call(front, "deploy", "d", "w1")?;
            approve(front, "d", "global")?;
            call(front, "deploy", "e", "w1")
        },
    );
    qa.check(
        "A project's grant: in a sub-folder, then in a sibling with the same prefix",
        &format!("its id is the canonical path: true; {CLEARED}; {PAUSED}"),
        || {
            revoke_all(front)?;
            call(front, "write", "f", "w1")?;
            let made = approve(front, "f", "project")?;
            let is_canonical = made.pointer("/grants/0/projectId")
                == Some(&json!(dunce::canonicalize(qa.path("w1"))?));
            let (inside, beside) = (
                call(front, "write", "g", "w1/src")?,
                call(front, "write", "h", "w1-copy")?,
            );
            Ok(format!(
                "its id is the canonical path: {is_canonical}; {inside}; {beside}"
            ))
        },
    );
    qa.check(
        "After a restart, it is listed and still clears",
        &format!("PROJECT; {CLEARED}"),
        || {
            front.restart()?;
            Ok(format!(
                "{}; {}",
                each(&front.grants()?, |grant| text(grant, "scope")),
                call(front, "write", "i", "w1")?
            ))
        },
    );
    qa.check("Revoke it", &format!("listed: []; {PAUSED}"), || {
        revoke_all(front)?;
        Ok(format!(
            "listed: {}; {}",
            front.grants()?,
            call(front, "write", "j", "w1")?
        ))
    });
    qa.check(
        "A session's grant stays in its session",
        &format!("ledger unchanged: true; {CLEARED}; {PAUSED}"),
        || {
            let before = ledger(front)?;
            approve(front, "j", "session")?;
            let (own, other) = (
                call(front, "write", "j", "w1")?,
                call(front, "write", "k", "w1")?,
            );
            Ok(format!(
                "ledger unchanged: {}; {}; {other}",
                before == ledger(front)?,
                ending(&own)
            ))
        },
    );
    qa.check(
        "The ledger keeps all, and sessions replay as they were decided",
        "created GLOBAL file_write up to T3, created GLOBAL deploy up to T4, expired, expired, \
         created PROJECT file_write up to T3, expired; replays exit [0, 0, 0, 0]",
        || {
            let replays = ["a", "b", "g", "h"]
                .iter()
                .map(|session| front.replay(session));
            Ok(format!(
                "{}; replays exit {:?}",
                ledger(front)?,
                replays.collect::<Result<Vec<_>>>()?
            ))
        },
    );
    Ok(())
}

fn text(value: &Value, key: &str) -> Option<String> {
    value.get(key)?.as_str().map(str::to_owned)
}

fn each(list: &Value, show: impl FnMut(&Value) -> Option<String>) -> String {
    Vec::from_iter(list.as_array().into_iter().flatten().filter_map(show)).join(", ")
}

/// The verdict, then all that the session has recorded about approvals.
fn call(front: &dyn Front, name: &str, session: &str, project: &str) -> Result<String> {
    let report = front.check(&format!("{name}.json"), session, project)?;
    let grants = front.grants()?;
    let is_grant = |reason: &str| {
        grants
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|grant| text(grant, "id"))
            .any(|id| reason == format!("grant:{id}"))
    };
    let recorded = each(&front.events(session)?, |event| {
        match text(event, "type")?.as_str() {
            "OrchestrationPausedEvent" => Some(format!("paused {}", text(event, "reason")?)),
            "ApprovalRequestedEvent" => Some(format!(
                "requested {} {}",
                text(event, "toolName")?,
                text(event, "tier")?
            )),
            "ApprovalDecisionResolvedEvent" => {
                let reason = text(event, "reason")?;
                Some(format!(
                    "{} by {}",
                    text(event, "outcome")?,
                    if is_grant(&reason) {
                        "the grant"
                    } else {
                        &reason
                    }
                ))
            }
            _ => None,
        }
    });
    Ok(format!(
        "{}: {recorded}",
        text(&report, "verdict").context("no verdict")?
    ))
}

/// The verdict and the last event of a [`call`].
fn ending(story: &str) -> String {
    format!(
        "{}: {}",
        story.split(':').next().unwrap_or_default(),
        story.rsplit(", ").next().unwrap_or_default()
    )
}

fn approve(front: &dyn Front, session: &str, scope: &str) -> Result<Value> {
    let of_session = |open: &Value| {
        text(open, "id").filter(|_| text(open, "sessionId").as_deref() == Some(session))
    };
    let id = each(&front.requests()?, of_session);
    front.approve(&id, scope)
}

fn revoke_all(front: &dyn Front) -> Result<()> {
    let ids = each(&front.grants()?, |grant| text(grant, "id"));
    ids.split(", ")
        .try_for_each(|id| front.revoke(id).map(drop))
}

fn ledger(front: &dyn Front) -> Result<String> {
    Ok(each(
        &front.events("__grant_ledger__")?,
        |event| match text(event, "type")?.as_str() {
            "ApprovalGrantCreatedEvent" => {
                let highest = event.get("permittedTiers")?.as_array()?.last()?.as_str()?;
                Some(format!(
                    "created {} {} up to {highest}",
                    text(event, "scope")?,
                    text(event, "toolName")?
                ))
            }
            "ApprovalGrantExpiredEvent" => Some("expired".to_owned()),
            other => Some(other.to_owned()),
        },
    ))
}
