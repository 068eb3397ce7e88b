//! The gates under an engine, on a log in memory.
#![cfg(test)]

mod approvals;
mod import;
mod mutated;
#[cfg(unix)]
mod paths;
mod shell;

use std::{path::Path, sync::Arc};

use gate_core::{Artifact, Report, Scope, Verdict, log::MemoryLog};
use gate_engine::{Check, Engine, Registry};
use gate_grants::{ApprovalGate, Effect, GrantScope, GrantsGate, Terms, Tier, desk};
use serde_json::{Value, json};

struct World {
    engine: Engine,
    scope: Scope,
}

fn shell(command: &str) -> Value {
    json!({"tool": "shell", "tier": "T3", "input": {"command": command}})
}

fn check(call: &Value) -> Check {
    Check::new("grants").input("call", Artifact::from_bytes("call", call.to_string()))
}

impl World {
    fn new() -> Self {
        let engine =
            Engine::new(Registry::new().with(GrantsGate).with(ApprovalGate)).with_log(Arc::new(MemoryLog::new()));
        Self { engine, scope: Scope::session("s") }
    }

    fn in_project(project: &Path) -> Self {
        let mut world = Self::new();
        world.scope.project = Some(dunce::canonicalize(project).unwrap());
        world
    }

    async fn make(&self, terms: Terms) -> String {
        self.engine.commit(|cx| desk::grant(cx, vec![terms.clone()])).await.unwrap().remove(0).id
    }

    /// A global rule: of a command for `shell`, else of a path; of the whole tool if `subject` is empty.
    async fn rule(&self, effect: Effect, tool: &str, subject: &str) -> String {
        let mut terms = Terms::new(GrantScope::Global, &self.scope, tool, Tier::T3).unwrap();
        terms.effect = effect;
        self.make(match (tool, subject) {
            (_, "") => terms,
            ("shell", prefix) => terms.command(prefix).unwrap(),
            (_, glob) => terms.path(glob).unwrap(),
        })
        .await
    }

    async fn report(&self, call: &Value) -> Report {
        self.engine.check(check(call), &self.scope).await
    }

    async fn verdict(&self, call: &Value) -> Verdict {
        self.report(call).await.verdict()
    }

    /// The lines that do not get this verdict.
    async fn others(&self, lines: &[&str], expected: Verdict) -> Vec<String> {
        let mut others = Vec::new();
        for line in lines {
            let report = self.report(&shell(line)).await;
            others.extend(
                (report.verdict() != expected)
                    .then(|| format!("{line}: {} {:?}", report.verdict(), report.outcome.feedback)),
            );
        }
        others
    }
}
