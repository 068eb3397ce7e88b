//! Named tokens and their roles, on two servers that share nothing but their database.

use std::{net::TcpStream, thread};

use anyhow::{Result, anyhow};
use serde_json::{Value, json};

use super::pair::until;
use crate::{
    qa::{Qa, Reply, reply::text},
    served::{Api, OPERATOR, Served},
};

const CHECK: &str = "POST /gates/grants/check";
const MOST_CONNECTIONS: usize = 64;
const FEC_COLUMNS: &str = "JournalCode|JournalLib|EcritureNum|EcritureDate|CompteNum|CompteLib|CompAuxNum|CompAuxLib|\
    PieceRef|PieceDate|EcritureLib|Debit|Credit|EcritureLet|DateLet|ValidDate|Montantdevise|Idevise";

pub(super) fn plan(qa: &Qa, store: &str) -> Result<()> {
    let start = || {
        Served::start_with(
            qa.command(""),
            store,
            &["--max-connections", &MOST_CONNECTIONS.to_string()],
        )
    };
    let first = start()?;
    let second = start()?;
    let one = &first.api;
    let other = &second.api;
    let on_store = |line: &str| {
        Reply::of(
            qa.command(line)
                .args(["--format", "json", "--store", store]),
        )
    };
    let create = |name: &str, role: &str| on_store(&format!("token create {name} --role {role}"));
    let builder = create("builder", "agent")?.at("/token");
    let tester = create("tester", "agent")?.at("/token");
    let alice = create("alice", "approver")?.at("/token");
    let root = create("root", "operator")?.at("/token");

    qa.check(
        "Make a token while both servers run, and show it to each",
        "agent:builder, agent:builder",
        || {
            let actor = |api: &Api| {
                api.ask(&builder, "GET /whoami", &Value::Null)
                    .map(|(_, who)| text(&who, "/actor"))
            };
            Ok(format!("{}, {}", actor(one)?, actor(other)?))
        },
    );
    qa.check(
        "An agent, an approver and an operator list requests, then grant",
        "403 403, 200 403, 200 200",
        || {
            let rule = json!({"scope": "global", "tool": "roles", "tier": "T3"});
            let mut said = Vec::new();
            for token in [&builder, &alice, &root] {
                let (listed, _) = one.ask(token, "GET /approvals", &Value::Null)?;
                let (granted, _) = other.ask(token, "POST /grants", &rule)?;
                said.push(format!("{listed} {granted}"));
            }
            Ok(said.join(", "))
        },
    );

    let request = text(
        &one.ask(&builder, CHECK, &call("build"))?.1,
        "/summary/requestId",
    );
    qa.check(
        "Another agent writes in the session, waits on the request and withdraws it",
        "403, 403, 403",
        || {
            let (written, _) = other.ask(&tester, CHECK, &call("build"))?;
            let (waited, _) =
                other.ask(&tester, &format!("GET /approvals/{request}"), &Value::Null)?;
            let (withdrawn, _) = other.ask(
                &tester,
                &format!("DELETE /approvals/{request}"),
                &Value::Null,
            )?;
            Ok(format!("{written}, {waited}, {withdrawn}"))
        },
    );
    qa.check(
        "The approver answers, and gives another name",
        "pass by approver:alice",
        || {
            other.ask(
                &alice,
                &format!("POST /approvals/{request}"),
                &json!({"decision": "approve", "by": "bob"}),
            )?;
            let (_, report) = one.ask(&builder, CHECK, &call("build"))?;
            Ok(format!(
                "{} by {}",
                text(&report, "/verdict"),
                text(&report, "/summary/reason")
            ))
        },
    );
    qa.check(
        "Read who caused the session's events",
        "agent:builder, approver:alice, agent:builder",
        || {
            let all = on_store("events build")?.at("/*/actor");
            let mut actors = Vec::from_iter(all.split(", "));
            actors.dedup();
            Ok(actors.join(", "))
        },
    );
    qa.check(
        "The operator's FEC fails, an agent's passes, then the operator's",
        "failed, failed, ok",
        || {
            let mut states = Vec::new();
            for (token, session, credit) in [
                (OPERATOR, "q1", "70,00"),
                (&tester, "trial", "80,00"),
                (&root, "q1", "80,00"),
            ] {
                one.ask(token, "POST /gates/fec/check", &fec(session, credit))?;
                states.push(text(&other.get("/duties")?, "/0/state"));
            }
            Ok(states.join(", "))
        },
    );
    qa.check(
        "Revoke a token whose call is held on one server, and show it to the other",
        "401, 401",
        || {
            let mut waiting = call("held");
            if let Some(fields) = waiting.as_object_mut() {
                fields.insert("wait".to_owned(), "60s".into());
            }
            let (held, _) = thread::scope(|threads| {
                let held = threads.spawn(|| one.ask(&builder, CHECK, &waiting));
                until(|| {
                    other
                        .get("/sessions/held/events")
                        .is_ok_and(|events| events.get(0).is_some())
                })?;
                on_store("token revoke builder")?;
                held.join().map_err(|_| anyhow!("the caller panicked"))?
            })?;
            Ok(format!(
                "{held}, {}",
                other.ask(&builder, "GET /gates", &Value::Null)?.0
            ))
        },
    );
    qa.check(
        "Hold three times as many idle connections as a server takes, and call it",
        "200, 200",
        || {
            let address = one.url.trim_start_matches("http://");
            let _idle = (0..3 * MOST_CONNECTIONS)
                .map(|_| TcpStream::connect(address))
                .collect::<Result<Vec<_>, _>>()?;
            let newcomer = one.reconnected();
            let (health, _) = newcomer.ask("", "GET /healthz", &Value::Null)?;
            Ok(format!(
                "{health}, {}",
                newcomer.ask(&tester, CHECK, &call("flooded"))?.0
            ))
        },
    );
    Ok(())
}

fn call(session: &str) -> Value {
    json!({"inputs": {"call": json!({"tool": "deploy", "tier": "T3", "input": {}}).to_string()}, "session": session})
}

/// One entry with a debit of 80, so that any other credit fails.
fn fec(session: &str, credit: &str) -> Value {
    let line = |account: &str, debit: &str, credit: &str| {
        format!("OD|Divers|1|20250301|{account}|||P1|20250301|Apport|{debit}|{credit}|||20250301||")
    };
    let debit = line("512000|Banque", "80,00", "0,00");
    let credit = line("101000|Capital", "0,00", credit);
    let file = json!({"name": "123456782FEC20251231.txt", "text": format!("{FEC_COLUMNS}\n{debit}\n{credit}\n")});
    json!({"inputs": {"file": file}, "session": session})
}
