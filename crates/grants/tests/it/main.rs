//! The gates under an engine, on a log in memory.
#![cfg(test)]

mod approvals;
mod conditions;
#[cfg(unix)]
mod confinement;

mod mutated;
#[cfg(unix)]
mod path_rules;
#[cfg(unix)]
mod paths;
#[cfg(unix)]
mod secrets;
mod self_protection;
mod shell;
#[cfg(unix)]
mod suggestions;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use gate_core::{Artifact, Report, Scope, Verdict, log::MemoryLog};
use gate_engine::{Check, Engine, Registry};
use gate_grants::{ApprovalGate, Effect, GrantScope, GrantsGate, Terms, Tier, desk};
use serde_json::{Value, json};

const NONE: [&str; 0] = [];

/// A repository `app` with these files, in a folder of its own. A name that ends in a slash is a
/// folder.
fn project(files: &[&str]) -> (tempfile::TempDir, PathBuf, World) {
    let folder = tempfile::Builder::new().prefix("work").tempdir().unwrap();
    let root = dunce::canonicalize(folder.path()).unwrap().join("app");
    for file in files.iter().chain(&[".git/HEAD"]) {
        fs::create_dir_all(root.join(file.rsplit_once('/').map_or("", |(folder, _)| folder)))
            .unwrap();
        if !file.ends_with('/') {
            fs::write(root.join(file), "").unwrap();
        }
    }
    let world = World::in_project(&root);
    (folder, root, world)
}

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
        let engine = Engine::new(Registry::new().with(GrantsGate).with(ApprovalGate))
            .with_log(Arc::new(MemoryLog::new()));
        Self {
            engine,
            scope: Scope::session("s"),
        }
    }

    fn in_project(project: &Path) -> Self {
        let mut world = Self::new();
        world.scope.project = Some(dunce::canonicalize(project).unwrap());
        world
    }

    async fn make(&self, terms: Terms) -> String {
        self.engine
            .commit(|cx| desk::grant(cx, vec![terms.clone()]))
            .await
            .unwrap()
            .remove(0)
            .id
    }

    /// A global rule: of a command for `shell`, else of a path; of the whole tool if `subject` is
    /// empty.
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

    fn terms(&self, tool: &str) -> Terms {
        Terms::new(GrantScope::Global, &self.scope, tool, Tier::T3).unwrap()
    }

    async fn starter(&self) {
        let set =
            gate_grants::starter_set(GrantScope::Global, &self.scope, &Default::default()).unwrap();
        self.engine
            .commit(|cx| desk::grant(cx, set.clone()))
            .await
            .unwrap();
    }

    /// Makes the call, and answers its request with a grant.
    async fn accept(&self, call: &Value, scope: GrantScope) {
        let report = self.report(call).await;
        let id = report.outcome.summary["requestId"].as_str().unwrap();
        self.engine
            .commit(|cx| desk::approve(cx, id, Some(scope), "me"))
            .await
            .unwrap();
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
            others
                .extend((report.verdict() != expected).then(|| {
                    format!("{line}: {} {:?}", report.verdict(), report.outcome.feedback)
                }));
        }
        others
    }
}
