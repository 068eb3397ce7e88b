//! A grant's life across sessions and projects.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::Qa;
use crate::json::{items, text};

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
        let line = format!("check grants --call {call} --session {session} --project {folder}");
        Ok(self.gate(&line)?.json)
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
            let inside = call(front, "write", "g", "w1/src")?;
            let beside = call(front, "write", "h", "w1-copy")?;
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
                text(&front.grants()?, "/*/scope"),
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
            let own = call(front, "write", "j", "w1")?;
            let other = call(front, "write", "k", "w1")?;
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
            let mut replays = Vec::new();
            for session in ["a", "b", "g", "h"] {
                replays.push(front.replay(session)?);
            }
            Ok(format!("{}; replays exit {replays:?}", ledger(front)?))
        },
    );
    Ok(())
}

/// Makes a call. Gives the verdict, then all that the session has recorded about approvals.
fn call(front: &dyn Front, name: &str, session: &str, project: &str) -> Result<String> {
    let report = front.check(&format!("{name}.json"), session, project)?;
    let grants = front.grants()?;
    let events = front.events(session)?;
    let recorded: Vec<String> = items(&events, "")
        .filter_map(|event| approval_step(event, &grants))
        .collect();
    Ok(format!(
        "{}: {}",
        text(&report, "/verdict"),
        recorded.join(", ")
    ))
}

/// An event in words, if it is about an approval.
fn approval_step(event: &Value, grants: &Value) -> Option<String> {
    let reason = text(event, "/reason");
    match text(event, "/type").as_str() {
        "OrchestrationPausedEvent" => Some(format!("paused {reason}")),
        "ApprovalRequestedEvent" => {
            let tool = text(event, "/toolName");
            Some(format!("requested {tool} {}", text(event, "/tier")))
        }
        "ApprovalDecisionResolvedEvent" => {
            let is_cited = |grant| reason == format!("grant:{}", text(grant, "/id"));
            let cause = if items(grants, "").any(is_cited) {
                "the grant"
            } else {
                &reason
            };
            Some(format!("{} by {cause}", text(event, "/outcome")))
        }
        _ => None,
    }
}

/// The verdict and the last event of a [`call`]: `pass: a, b, c` gives `pass: c`.
fn ending(call: &str) -> String {
    let verdict = call.split(':').next().unwrap_or_default();
    let last = call.rsplit(", ").next().unwrap_or_default();
    format!("{verdict}: {last}")
}

/// Answers a session's one open request with a grant.
fn approve(front: &dyn Front, session: &str, scope: &str) -> Result<Value> {
    let requests = front.requests()?;
    let mut own = items(&requests, "").filter(|request| text(request, "/sessionId") == session);
    let request = own.next().context("no request is open")?;
    ensure!(own.next().is_none(), "several requests are open");
    front.approve(&text(request, "/id"), scope)
}

fn revoke_all(front: &dyn Front) -> Result<()> {
    for grant in items(&front.grants()?, "") {
        front.revoke(&text(grant, "/id"))?;
    }
    Ok(())
}

fn ledger(front: &dyn Front) -> Result<String> {
    let events = front.events("__grant_ledger__")?;
    let entries: Vec<String> = items(&events, "").map(ledger_entry).collect();
    Ok(entries.join(", "))
}

fn ledger_entry(event: &Value) -> String {
    match text(event, "/type").as_str() {
        "ApprovalGrantCreatedEvent" => {
            let scope = text(event, "/scope");
            let tool = text(event, "/toolName");
            let highest = items(event, "/permittedTiers")
                .last()
                .unwrap_or(&Value::Null);
            format!("created {scope} {tool} up to {}", text(highest, ""))
        }
        "ApprovalGrantExpiredEvent" => "expired".to_owned(),
        other => other.to_owned(),
    }
}
