//! The grants plan over HTTP, then the roles and faults of two servers on one database, on
//! SQLite and on PostgreSQL.

mod pair;
mod roles;

use std::{
    cell::RefCell,
    process::Command,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow, ensure};
use serde_json::{Value, json};

use super::{
    Qa,
    grants::{self, Front},
};
use crate::{
    peers,
    postgres::Postgres,
    served::{Api, OPERATOR, Served},
};

const FITS_SCHEMA: &str = "no 5xx, and every answer fits its schema";
const SCHEMATHESIS: &str = "--max-examples 15 --seed 1 --generation-database none --warnings off \
    --no-color --checks not_a_server_error,response_schema_conformance,content_type_conformance";

pub(super) fn plan(qa: &Qa) -> Result<()> {
    let postgres = Postgres::start()?;
    let sqlite = qa.path("shared.db").display().to_string();
    for (name, store, database) in [
        ("SQLite", sqlite, None),
        ("PostgreSQL", postgres.url(), Some(&postgres)),
    ] {
        println!("\n-- on {name}");
        grants::life(qa, &OverHttp::start(qa, &store)?)?;
        roles::plan(qa, &store)?;
        pair::plan(qa, &store, database)?;
    }
    qa.check(
        "Move the log from PostgreSQL to a new SQLite file",
        "the same checkpoint: true; exit 0, pass",
        || move_log(qa, &postgres.url()),
    );
    qa.check(
        "Schemathesis, on the OpenAPI document and PostgreSQL",
        FITS_SCHEMA,
        || schemathesis(qa, &postgres.url()),
    );
    Ok(())
}

fn move_log(qa: &Qa, store: &str) -> Result<String> {
    qa.gate_on(store, "log export log.jsonl")?;
    qa.gate_on("moved.db", "log import log.jsonl")?;
    let is_same = qa.gate_on(store, "log head")?.json == qa.gate_on("moved.db", "log head")?.json;
    let replay = qa.gate_on("moved.db", "replay a")?.verdict();
    Ok(format!("the same checkpoint: {is_same}; {replay}"))
}

fn schemathesis(qa: &Qa, store: &str) -> Result<String> {
    let served = Served::start(qa.command(""), store)?;
    let ended = Command::new(peers::python_with("schemathesis")?)
        .args(["-m", "schemathesis.cli", "run"])
        .arg(format!("{}/openapi.json", served.api.url))
        .args(SCHEMATHESIS.split(' '))
        .args(["--header", &format!("Authorization: Bearer {OPERATOR}")])
        .current_dir(qa.path(""))
        .output()?;
    ensure!(
        ended.status.success(),
        "{}{}",
        String::from_utf8_lossy(&ended.stdout),
        String::from_utf8_lossy(&ended.stderr)
    );
    Ok(FITS_SCHEMA.to_owned())
}

/// A request to the grants gate for a T3 call.
fn call(tool: &str, input: Value, session: &str) -> Value {
    let call = json!({"tool": tool, "tier": "T3", "input": input});
    json!({"inputs": {"call": call.to_string()}, "session": session})
}

/// The request with one more field.
fn with(mut request: Value, key: &str, value: &str) -> Value {
    if let Some(fields) = request.as_object_mut() {
        fields.insert(key.to_owned(), value.into());
    }
    request
}

/// Makes a call that waits on a thread of its own, while `meanwhile` settles it.
fn while_held<T: Send>(
    held: impl FnOnce() -> Result<T> + Send,
    meanwhile: impl FnOnce() -> Result<()>,
) -> Result<T> {
    thread::scope(|threads| {
        let caller = threads.spawn(held);
        meanwhile()?;
        caller.join().map_err(|_| anyhow!("the caller panicked"))?
    })
}

fn wait_until(holds: impl Fn() -> bool) -> Result<()> {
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

struct OverHttp<'a> {
    qa: &'a Qa,
    store: &'a str,
    served: RefCell<Served>,
}

impl<'a> OverHttp<'a> {
    fn start(qa: &'a Qa, store: &'a str) -> Result<Self> {
        let served = RefCell::new(Served::start(qa.command(""), store)?);
        Ok(Self { qa, store, served })
    }

    fn api(&self) -> Api {
        self.served.borrow().api.clone()
    }
}

impl Front for OverHttp<'_> {
    fn check(&self, call: &str, session: &str, folder: &str) -> Result<Value> {
        // The server opens no path, so it is the caller who finds the project's root.
        let root = folder.split('/').next().unwrap_or_default();
        self.api().call(&json!({
            "inputs": {"call": self.qa.read(call)?},
            "session": session,
            "project": dunce::canonicalize(self.qa.path(root))?,
        }))
    }

    fn grants(&self) -> Result<Value> {
        self.api().get("/grants")
    }

    fn requests(&self) -> Result<Value> {
        self.api().get("/approvals")
    }

    fn events(&self, stream: &str) -> Result<Value> {
        self.api().get(&format!("/sessions/{stream}/events"))
    }

    fn approve(&self, id: &str, scope: &str) -> Result<Value> {
        let answer = json!({"decision": "approve", "grant": scope});
        self.api()
            .operate(&format!("POST /approvals/{id}"), &answer)
    }

    fn revoke(&self, id: &str) -> Result<Value> {
        self.api()
            .operate(&format!("DELETE /grants/{id}"), &Value::Null)
    }

    fn restart(&self) -> Result<()> {
        let mut served = self.served.borrow_mut();
        served.kill();
        *served = Served::start(self.qa.command(""), self.store)?;
        Ok(())
    }

    fn replay(&self, session: &str) -> Result<i32> {
        let replay = self.qa.gate_on(self.store, &format!("replay {session}"))?;
        Ok(replay.code)
    }
}
