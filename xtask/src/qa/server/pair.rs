//! Two servers that share nothing but their database.

use std::{
    collections::BTreeSet,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Value, json};

use crate::{
    postgres::Postgres,
    qa::{Qa, Reply, reply::text},
    served::{AGENT, Api, Served},
};

const CLIENTS: usize = 16;
/// Clients share sessions across the two servers, so that they race for the same chains.
const SESSIONS: usize = 4;
const SOUND: &str = "acknowledged calls that are lost: 0; the log: exit 0, pass";

fn call(tool: &str, number: usize, session: &str) -> Value {
    json!({"inputs": {"call": json!({"tool": tool, "tier": "T3", "input": {"number": number}}).to_string()}, "session": session})
}

fn grant(api: &Api, tool: &str) -> Result<String> {
    Ok(text(
        &api.operate(
            "POST /grants",
            &json!({"scope": "global", "tool": tool, "tier": "T3"}),
        )?,
        "/id",
    ))
}

pub(super) fn plan(qa: &Qa, store: &str, database: Option<&Postgres>) -> Result<()> {
    let start = || Served::start(qa.command(""), store);
    let (first, mut second) = (start()?, start()?);
    let (one, other) = (&first.api, &second.api.clone());

    qa.check(
        "An agent's token tries to grant, and to read the ledger",
        "403, 403",
        || {
            let granted = one.ask(
                AGENT,
                "POST /grants",
                &json!({"scope": "global", "tool": "shell", "tier": "T4"}),
            )?;
            Ok(format!(
                "{}, {}",
                granted.0,
                one.ask(AGENT, "GET /sessions/__grant_ledger__/events", &Value::Null)?
                    .0
            ))
        },
    );
    qa.check(
        "Grant and revoke on one, and call the other after each, 50 times",
        "pass, then pending",
        || {
            let round = |number| {
                let id = grant(one, "publish")?;
                let granted = text(&other.call(&call("publish", 0, "bound"))?, "/verdict");
                one.operate(&format!("DELETE /grants/{id}"), &Value::Null)?;
                Ok(format!(
                    "{granted}, then {}",
                    text(&other.call(&call("publish", number, "bound"))?, "/verdict")
                ))
            };
            Ok(Vec::from_iter((0..50).map(round).collect::<Result<BTreeSet<_>>>()?).join("; "))
        },
    );
    qa.check(
        "A call waits on one, and is approved on the other",
        "pass by approver:ops",
        || {
            let mut waiting = call("publish", 0, "woken");
            waiting
                .as_object_mut()
                .map(|fields| fields.insert("wait".to_owned(), "30s".into()));
            let report = thread::scope(|threads| {
                let report = threads.spawn(|| one.call(&waiting));
                let asked = || {
                    other
                        .get("/sessions/woken/events")
                        .map(|events| text(&events, "/1/requestId"))
                };
                until(|| asked().is_ok_and(|id| id != "absent"))?;
                other.operate(
                    &format!("POST /approvals/{}", asked()?),
                    &json!({"decision": "approve", "by": "ops"}),
                )?;
                report.join().map_err(|_| anyhow!("the caller panicked"))?
            })?;
            Ok(format!(
                "{} by {}",
                text(&report, "/verdict"),
                text(&report, "/summary/reason")
            ))
        },
    );
    grant(one, "load")?;
    if let Some(database) = database {
        qa.check(
            "Crash the database under load, and start it again",
            SOUND,
            || {
                under_load(qa, store, "crash", [one, other], || {
                    database.crash().and_then(|()| database.resume())
                })
            },
        );
    }
    qa.check("Kill one server under load", SOUND, || {
        under_load(qa, store, "kill", [one, other], || {
            second.kill();
            Ok(())
        })
    });
    Ok(())
}

/// Causes the fault between two runs of 300 acknowledged calls, then looks for each call in the log.
fn under_load(
    qa: &Qa,
    store: &str,
    name: &str,
    apis: [&Api; 2],
    fault: impl FnOnce() -> Result<()>,
) -> Result<String> {
    let (is_over, sent, passed) = (
        AtomicBool::new(false),
        AtomicUsize::new(0),
        AtomicUsize::new(0),
    );
    let client = |rank: usize, api: &Api| {
        let (session, mut acknowledged) = (format!("{name}-{}", rank / 2 % SESSIONS), Vec::new());
        while !is_over.load(Relaxed) {
            let (stage, mut request) = (
                sent.fetch_add(1, Relaxed).to_string(),
                call("load", rank, &session),
            );
            request
                .as_object_mut()
                .map(|fields| fields.insert("stage".to_owned(), stage.as_str().into()));
            if api
                .call(&request)
                .is_ok_and(|report| text(&report, "/verdict") == "pass")
            {
                acknowledged.push(stage);
                passed.fetch_add(1, Relaxed);
            } else {
                thread::sleep(Duration::from_millis(20));
            }
        }
        acknowledged
    };
    let more_calls = || {
        let goal = passed.load(Relaxed) + 300;
        until(|| passed.load(Relaxed) >= goal)
    };
    let acknowledged = thread::scope(|threads| {
        let start = |(rank, api)| threads.spawn(move || client(rank, api));
        let clients = Vec::from_iter((0..CLIENTS).zip(apis.into_iter().cycle()).map(start));
        let ended = more_calls()
            .and_then(|()| fault())
            .and_then(|()| more_calls());
        is_over.store(true, Relaxed);
        ended.and(
            clients
                .into_iter()
                .map(|client| client.join().ok().context("a client panicked"))
                .collect::<Result<Vec<_>>>(),
        )
    })?;

    let read = |line: &str| {
        Reply::of(
            qa.command(line)
                .args(["--format", "json", "--store", store]),
        )
    };
    let mut stored = BTreeSet::new();
    for session in 0..SESSIONS {
        stored.extend(
            read(&format!("events {name}-{session}"))?
                .at("/*/scope/stage")
                .split(", ")
                .map(str::to_owned),
        );
    }
    let lost = acknowledged
        .iter()
        .flatten()
        .filter(|stage| !stored.contains(*stage))
        .count();
    Ok(format!(
        "acknowledged calls that are lost: {lost}; the log: {}",
        read("log verify")?.verdict()
    ))
}

pub(super) fn until(holds: impl Fn() -> bool) -> Result<()> {
    let started = Instant::now();
    while !holds() {
        ensure!(
            started.elapsed() < Duration::from_secs(60),
            "nothing came of it in a minute"
        );
        thread::sleep(Duration::from_millis(5));
    }
    Ok(())
}
