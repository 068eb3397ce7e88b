//! A grant's life across sessions and projects. Each command is a process of its own, so each is also a restart.

use std::fs;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::Qa;

const PAUSED: &str = "pending: requested file_write T3, paused APPROVAL_PENDING";
const CLEARED: &str = "pass: AUTO_APPROVED by the grant";

pub(super) fn plan(qa: &Qa) -> Result<()> {
    for (name, tool, tier, input) in [
        ("write", "file_write", "T3", json!({"path": "health.sh"})),
        ("shell", "shell", "T3", json!({"command": "sh health.sh"})),
        ("deploy", "deploy", "T4", json!({})),
    ] {
        qa.write(&format!("{name}.json"), json!({"tool": tool, "tier": tier, "input": input}).to_string())?;
    }
    qa.write("w1/src/.keep", "")?;
    qa.write("w1-copy/.keep", "")?;

    qa.check("Baseline: a T3 call with no grant", PAUSED, || call(qa, "write", "a", "w1"));
    qa.check(
        "Answer it with a global grant",
        "created GLOBAL file_write up to T3; pass: AUTO_APPROVED by the grant",
        || {
            approve(qa, "a", "global")?;
            Ok(format!("{}; {}", ledger(qa)?, ending(&call(qa, "write", "a", "w1")?)))
        },
    );
    qa.check("The same call, in another session", CLEARED, || call(qa, "write", "b", "w1"));
    qa.check("Another tool", "pending: requested shell T3, paused APPROVAL_PENDING", || call(qa, "shell", "c", "w1"));
    qa.check("No ceiling: a T4 call, granted at its prompt, in another session", CLEARED, || {
        call(qa, "deploy", "d", "w1")?;
        approve(qa, "d", "global")?;
        call(qa, "deploy", "e", "w1")
    });
    qa.check(
        "A project's grant: in a sub-folder, then in a sibling with the same prefix",
        &format!("its id is the canonical path: true; {CLEARED}; {PAUSED}"),
        || {
            revoke_all(qa)?;
            call(qa, "write", "f", "w1")?;
            let made = approve(qa, "f", "project")?;
            let is_canonical = made.pointer("/grants/0/projectId") == Some(&json!(fs::canonicalize(qa.path("w1"))?));
            let (inside, beside) = (call(qa, "write", "g", "w1/src")?, call(qa, "write", "h", "w1-copy")?);
            Ok(format!("its id is the canonical path: {is_canonical}; {inside}; {beside}"))
        },
    );
    qa.check("In new processes, it is listed and still clears", &format!("PROJECT; {CLEARED}"), || {
        Ok(format!(
            "{}; {}",
            each(&qa.gate("grant list")?.json, |grant| text(grant, "scope")),
            call(qa, "write", "i", "w1")?
        ))
    });
    qa.check("Revoke it", &format!("listed: []; {PAUSED}"), || {
        revoke_all(qa)?;
        Ok(format!("listed: {}; {}", qa.gate("grant list")?.json, call(qa, "write", "j", "w1")?))
    });
    qa.check("A session's grant stays in its session", &format!("ledger unchanged: true; {CLEARED}; {PAUSED}"), || {
        let before = ledger(qa)?;
        approve(qa, "j", "session")?;
        let (own, other) = (call(qa, "write", "j", "w1")?, call(qa, "write", "k", "w1")?);
        Ok(format!("ledger unchanged: {}; {}; {other}", before == ledger(qa)?, ending(&own)))
    });
    qa.check(
        "The ledger keeps all, and sessions replay as they were decided",
        "created GLOBAL file_write up to T3, created GLOBAL deploy up to T4, expired, expired, \
         created PROJECT file_write up to T3, expired; replays exit [0, 0, 0, 0]",
        || {
            let replays = ["a", "b", "g", "h"].iter().map(|session| Ok(qa.gate(&format!("replay {session}"))?.code));
            Ok(format!("{}; replays exit {:?}", ledger(qa)?, replays.collect::<Result<Vec<_>>>()?))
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
fn call(qa: &Qa, name: &str, session: &str, project: &str) -> Result<String> {
    let reply = qa.gate(&format!("check grants --call {name}.json --session {session} --project {project}"))?;
    let grants = qa.gate("grant list")?.json;
    let is_grant = |reason: &str| {
        grants
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|grant| text(grant, "id"))
            .any(|id| reason == format!("grant:{id}"))
    };
    let recorded = each(&qa.gate(&format!("events {session}"))?.json, |event| match text(event, "type")?.as_str() {
        "OrchestrationPausedEvent" => Some(format!("paused {}", text(event, "reason")?)),
        "ApprovalRequestedEvent" => Some(format!("requested {} {}", text(event, "toolName")?, text(event, "tier")?)),
        "ApprovalDecisionResolvedEvent" => {
            let reason = text(event, "reason")?;
            Some(format!("{} by {}", text(event, "outcome")?, if is_grant(&reason) { "the grant" } else { &reason }))
        }
        _ => None,
    });
    Ok(format!("{}: {recorded}", text(&reply.json, "verdict").context("no verdict")?))
}

/// The verdict and the last event of a [`call`].
fn ending(story: &str) -> String {
    format!("{}: {}", story.split(':').next().unwrap_or_default(), story.rsplit(", ").next().unwrap_or_default())
}

fn approve(qa: &Qa, session: &str, scope: &str) -> Result<Value> {
    let of_session = |open: &Value| text(open, "id").filter(|_| text(open, "sessionId").as_deref() == Some(session));
    let id = each(&qa.gate("approvals list")?.json, of_session);
    Ok(qa.gate(&format!("approvals approve {id} --grant {scope}"))?.json)
}

fn revoke_all(qa: &Qa) -> Result<()> {
    let ids = each(&qa.gate("grant list")?.json, |grant| text(grant, "id"));
    qa.gate(&format!("grant revoke {}", ids.replace(',', ""))).map(drop)
}

fn ledger(qa: &Qa) -> Result<String> {
    Ok(each(&qa.gate("events __grant_ledger__")?.json, |event| match text(event, "type")?.as_str() {
        "ApprovalGrantCreatedEvent" => {
            let highest = event.get("permittedTiers")?.as_array()?.last()?.as_str()?;
            Some(format!("created {} {} up to {highest}", text(event, "scope")?, text(event, "toolName")?))
        }
        "ApprovalGrantExpiredEvent" => Some("expired".to_owned()),
        other => Some(other.to_owned()),
    }))
}
