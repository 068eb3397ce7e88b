//! The grants plan over HTTP, then the roles and faults of two servers on one database, on SQLite and on PostgreSQL.

mod pair;
mod roles;

use std::{cell::RefCell, fs, process::Command};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{
    Qa, Reply,
    grants::{self, Front},
};
use crate::{
    peers,
    postgres::Postgres,
    served::{OPERATOR, Served},
};

pub(super) fn plan(qa: &Qa) -> Result<()> {
    let postgres = Postgres::start()?;
    let sqlite = qa.path("shared.db").display().to_string();
    for (name, store, database) in [
        ("SQLite", sqlite, None),
        ("PostgreSQL", postgres.url(), Some(&postgres)),
    ] {
        println!("\n-- on {name}");
        grants::life(
            qa,
            &OverHttp {
                served: RefCell::new(Served::start(qa.command(""), &store)?),
                qa,
                store: &store,
            },
        )?;
        roles::plan(qa, &store)?;
        pair::plan(qa, &store, database)?;
    }
    qa.check(
        "Move the log from PostgreSQL to a new SQLite file",
        "the same checkpoint: true; exit 0, pass",
        || {
            let on = |store: &str, line: &str| {
                Reply::of(
                    qa.command(line)
                        .args(["--format", "json", "--store", store]),
                )
            };
            on(&postgres.url(), "log export log.jsonl")?;
            on("moved.db", "log import log.jsonl")?;
            let is_same = on(&postgres.url(), "log head")?.json == on("moved.db", "log head")?.json;
            Ok(format!(
                "the same checkpoint: {is_same}; {}",
                on("moved.db", "replay a")?.verdict()
            ))
        },
    );
    qa.check(
        "Schemathesis, on the OpenAPI document and PostgreSQL",
        "no 5xx, and every answer fits its schema",
        || {
            let (served, python) =
                (Served::start(qa.command(""), &postgres.url())?, peers::python_with("schemathesis")?);
            let options = "--checks not_a_server_error,response_schema_conformance,content_type_conformance \
            --max-examples 15 --seed 1 --generation-database none --warnings off --no-color";
            let mut run = Command::new(python);
            run.args(["-m", "schemathesis.cli", "run", &format!("{}/openapi.json", served.api.url)])
                .args(options.split(' '));
            let ended = run
                .args(["--header", &format!("Authorization: Bearer {OPERATOR}")])
                .current_dir(qa.path(""))
                .output()?;
            ensure!(
                ended.status.success(),
                "{}{}",
                String::from_utf8_lossy(&ended.stdout),
                String::from_utf8_lossy(&ended.stderr)
            );
            Ok("no 5xx, and every answer fits its schema".to_owned())
        },
    );
    Ok(())
}

struct OverHttp<'a> {
    qa: &'a Qa,
    store: &'a str,
    served: RefCell<Served>,
}

impl Front for OverHttp<'_> {
    fn check(&self, call: &str, session: &str, folder: &str) -> Result<Value> {
        // The server opens no path, so it is the caller who finds the project's root.
        let project =
            dunce::canonicalize(self.qa.path(folder.split('/').next().unwrap_or_default()))?;
        let call = fs::read_to_string(self.qa.path(call))?;
        self.served
            .borrow()
            .api
            .call(&json!({"inputs": {"call": call}, "session": session, "project": project}))
    }

    fn grants(&self) -> Result<Value> {
        self.served.borrow().api.get("/grants")
    }

    fn requests(&self) -> Result<Value> {
        self.served.borrow().api.get("/approvals")
    }

    fn events(&self, stream: &str) -> Result<Value> {
        self.served
            .borrow()
            .api
            .get(&format!("/sessions/{stream}/events"))
    }

    fn approve(&self, id: &str, scope: &str) -> Result<Value> {
        self.served.borrow().api.operate(
            &format!("POST /approvals/{id}"),
            &json!({"decision": "approve", "grant": scope}),
        )
    }

    fn revoke(&self, id: &str) -> Result<Value> {
        self.served
            .borrow()
            .api
            .operate(&format!("DELETE /grants/{id}"), &Value::Null)
    }

    fn restart(&self) -> Result<()> {
        self.served.borrow_mut().kill();
        Served::start(self.qa.command(""), self.store).map(|again| drop(self.served.replace(again)))
    }

    fn replay(&self, session: &str) -> Result<i32> {
        Ok(Reply::of(
            self.qa
                .command(&format!("replay {session} --format json"))
                .args(["--store", self.store]),
        )?
        .code)
    }
}
