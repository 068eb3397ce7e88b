//! Two servers that share nothing but their database.

use std::{
    collections::BTreeSet,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    thread,
    time::Duration,
};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{call, wait_until, while_held, with};
use crate::{
    json::text,
    postgres::Postgres,
    qa::Qa,
    served::{AGENT, Api, Served},
};

const CLIENTS: usize = 16;
/// Clients share sessions across the two servers, so that they race for the same chains.
const SESSIONS: usize = 4;
const SOUND: &str = "acknowledged calls that are lost: 0; the log: exit 0, pass";

pub(super) fn plan(qa: &Qa, store: &str, database: Option<&Postgres>) -> Result<()> {
    let first = Served::start(qa.command(""), store)?;
    let mut second = Served::start(qa.command(""), store)?;
    let one = &first.api;
    let other = &second.api.clone();

    qa.check(
        "An agent's token tries to grant, and to read the ledger",
        "403, 403",
        || {
            let rule = json!({"scope": "global", "tool": "shell", "tier": "T4"});
            let (granted, _) = one.ask(AGENT, "POST /grants", &rule)?;
            let read = one.status(AGENT, "GET /sessions/__grant_ledger__/events")?;
            Ok(format!("{granted}, {read}"))
        },
    );
    qa.check(
        "Grant and revoke on one, and call the other after each, 50 times",
        "pass, then pending",
        || grant_and_revoke(one, other),
    );
    qa.check(
        "A call waits on one, and is approved on the other",
        "pass by approver:ops",
        || approve_elsewhere(one, other),
    );

    grant(one, "load")?;
    if let Some(database) = database {
        qa.check(
            "Crash the database under load, and start it again",
            SOUND,
            || {
                let acknowledged = under_load("crash", [one, other], || {
                    database.crash()?;
                    database.resume()
                })?;
                losses(qa, store, "crash", &acknowledged)
            },
        );
    }
    qa.check("Kill one server under load", SOUND, || {
        let acknowledged = under_load("kill", [one, other], || {
            second.kill();
            Ok(())
        })?;
        losses(qa, store, "kill", &acknowledged)
    });
    Ok(())
}

/// Returns the grant's id.
fn grant(api: &Api, tool: &str) -> Result<String> {
    let rule = json!({"scope": "global", "tool": tool, "tier": "T3"});
    Ok(text(&api.operate("POST /grants", &rule)?, "/id"))
}

/// Gives each distinct outcome once.
fn grant_and_revoke(one: &Api, other: &Api) -> Result<String> {
    let verdict = |number: usize| -> Result<String> {
        let report = other.call(&call("publish", json!({"number": number}), "bound"))?;
        Ok(text(&report, "/verdict"))
    };
    let mut outcomes = BTreeSet::new();
    for number in 0..50 {
        let id = grant(one, "publish")?;
        let granted = verdict(0)?;
        one.operate(&format!("DELETE /grants/{id}"), &Value::Null)?;
        outcomes.insert(format!("{granted}, then {}", verdict(number)?));
    }
    Ok(Vec::from_iter(outcomes).join("; "))
}

fn approve_elsewhere(one: &Api, other: &Api) -> Result<String> {
    let waiting = with(
        call("publish", json!({"number": 0}), "woken"),
        "wait",
        "30s",
    );
    let request = || -> Result<String> {
        let events = other.get("/sessions/woken/events")?;
        Ok(text(&events, "/1/requestId"))
    };
    let report = while_held(
        || one.call(&waiting),
        || {
            wait_until(|| request().is_ok_and(|id| id != "absent"))?;
            let answer = json!({"decision": "approve", "by": "ops"});
            other.operate(&format!("POST /approvals/{}", request()?), &answer)?;
            Ok(())
        },
    )?;
    let reason = text(&report, "/summary/reason");
    Ok(format!("{} by {reason}", text(&report, "/verdict")))
}

/// What the clients share.
#[derive(Default)]
struct Load {
    is_over: AtomicBool,
    sent: AtomicUsize,
    passed: AtomicUsize,
}

impl Load {
    /// Calls until the load is over. Each call has a stage of its own, and those of the
    /// acknowledged calls are returned.
    fn client(&self, name: &str, rank: usize, api: &Api) -> Vec<String> {
        let session = format!("{name}-{}", rank / 2 % SESSIONS);
        let mut acknowledged = Vec::new();
        while !self.is_over.load(Relaxed) {
            let stage = self.sent.fetch_add(1, Relaxed).to_string();
            let request = call("load", json!({"number": rank}), &session);
            let report = api.call(&with(request, "stage", &stage));
            if report.is_ok_and(|report| text(&report, "/verdict") == "pass") {
                acknowledged.push(stage);
                self.passed.fetch_add(1, Relaxed);
            } else {
                thread::sleep(Duration::from_millis(20));
            }
        }
        acknowledged
    }

    /// Causes the fault between two runs of 300 acknowledged calls.
    fn around(&self, fault: impl FnOnce() -> Result<()>) -> Result<()> {
        self.wait_for(300)?;
        fault()?;
        self.wait_for(300)
    }

    fn wait_for(&self, calls: usize) -> Result<()> {
        let goal = self.passed.load(Relaxed) + calls;
        wait_until(|| self.passed.load(Relaxed) >= goal)
    }
}

/// Causes a fault while clients call both servers. Returns the stages of the acknowledged calls.
fn under_load(
    name: &str,
    apis: [&Api; 2],
    fault: impl FnOnce() -> Result<()>,
) -> Result<Vec<String>> {
    let load = &Load::default();
    thread::scope(|threads| {
        let mut clients = Vec::new();
        for (rank, api) in (0..CLIENTS).zip(apis.into_iter().cycle()) {
            clients.push(threads.spawn(move || load.client(name, rank, api)));
        }
        // The clients must stop even if this fails.
        let survived = load.around(fault);
        load.is_over.store(true, Relaxed);
        survived?;

        let mut acknowledged = Vec::new();
        for client in clients {
            acknowledged.extend(client.join().ok().context("a client panicked")?);
        }
        Ok(acknowledged)
    })
}

/// Looks for each acknowledged call in the log.
fn losses(qa: &Qa, store: &str, name: &str, acknowledged: &[String]) -> Result<String> {
    let mut stored = BTreeSet::new();
    for session in 0..SESSIONS {
        let events = qa.gate_on(store, &format!("events {name}-{session}"))?;
        stored.extend(events.at("/*/scope/stage").split(", ").map(str::to_owned));
    }
    let lost = acknowledged
        .iter()
        .filter(|stage| !stored.contains(*stage))
        .count();
    let log = qa.gate_on(store, "log verify")?.verdict();
    Ok(format!(
        "acknowledged calls that are lost: {lost}; the log: {log}"
    ))
}
