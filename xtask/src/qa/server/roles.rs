//! Named tokens and their roles, on two servers that share nothing but their database.

use std::net::TcpStream;

use anyhow::Result;
use serde_json::{Value, json};

use super::{call, wait_until, while_held, with};
use crate::{
    fec,
    json::text,
    qa::Qa,
    served::{Api, OPERATOR, Served},
};

const CHECK: &str = "POST /gates/grants/check";
const MOST_CONNECTIONS: usize = 64;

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
    let create =
        |name: &str, role: &str| qa.gate_on(store, &format!("token create {name} --role {role}"));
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
                let listed = one.status(token, "GET /approvals")?;
                let (granted, _) = other.ask(token, "POST /grants", &rule)?;
                said.push(format!("{listed} {granted}"));
            }
            Ok(said.join(", "))
        },
    );

    let (_, report) = one.ask(&builder, CHECK, &deploy("build"))?;
    let request = text(&report, "/summary/requestId");
    qa.check(
        "Another agent writes in the session, waits on the request and withdraws it",
        "403, 403, 403",
        || {
            let (written, _) = other.ask(&tester, CHECK, &deploy("build"))?;
            let waited = other.status(&tester, &format!("GET /approvals/{request}"))?;
            let withdrawn = other.status(&tester, &format!("DELETE /approvals/{request}"))?;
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
            let (_, report) = one.ask(&builder, CHECK, &deploy("build"))?;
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
            let all = qa.gate_on(store, "events build")?.at("/*/actor");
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
                one.ask(
                    token,
                    "POST /gates/fec/check",
                    &fec_request(session, credit),
                )?;
                states.push(text(&other.get("/duties")?, "/0/state"));
            }
            Ok(states.join(", "))
        },
    );
    qa.check(
        "Revoke a token whose call is held on one server, and show it to the other",
        "401, 401",
        || {
            let waiting = with(deploy("held"), "wait", "60s");
            let is_held = || {
                other
                    .get("/sessions/held/events")
                    .is_ok_and(|events| events.get(0).is_some())
            };
            let (held, _) = while_held(
                || one.ask(&builder, CHECK, &waiting),
                || {
                    wait_until(is_held)?;
                    qa.gate_on(store, "token revoke builder")?;
                    Ok(())
                },
            )?;
            Ok(format!("{held}, {}", other.status(&builder, "GET /gates")?))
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
            let health = newcomer.status("", "GET /healthz")?;
            let (checked, _) = newcomer.ask(&tester, CHECK, &deploy("flooded"))?;
            Ok(format!("{health}, {checked}"))
        },
    );
    Ok(())
}

fn deploy(session: &str) -> Value {
    call("deploy", json!({}), session)
}

/// One entry with a debit of 80, so that any other credit fails.
fn fec_request(session: &str, credit: &str) -> Value {
    let line = |account: &str, debit: &str, credit: &str| {
        format!("OD|Divers|1|20250301|{account}|||P1|20250301|Apport|{debit}|{credit}|||20250301||")
    };
    let debit = line("512000|Banque", "80,00", "0,00");
    let credit = line("101000|Capital", "0,00", credit);
    let header = fec::COLUMNS.join("|");
    let file = json!({"name": fec::NAME, "text": format!("{header}\n{debit}\n{credit}\n")});
    json!({"inputs": {"file": file}, "session": session})
}
