//! The gate under an engine, with embedders that need no model.
#![cfg(test)]

mod against;
mod memory;
mod mutated;
mod records;
mod server;

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use gate_contradiction::{ContradictionGate, Embedder};
use gate_core::{Artifact, Digest, GateError, Report, Scope, log::MemoryLog};
use gate_engine::{Check, Engine, Registry};
use serde_json::{Value, json};

/// Counts words in hashed bins. Each seed is another model, under the same name.
#[derive(Default)]
struct Words {
    seed: u8,
    texts: AtomicUsize,
}

fn bins(seed: u8, text: &str) -> Vec<f32> {
    let mut vector = vec![0.0; 4096];
    for word in text
        .to_lowercase()
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
    {
        vector
            [usize::from_str_radix(&Digest::of(format!("{seed}{word}")).short(3), 16).unwrap()] +=
            1.0;
    }
    vector
}

impl Embedder for Words {
    fn name(&self) -> String {
        "words".to_owned()
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, GateError> {
        self.texts.fetch_add(texts.len(), Ordering::Relaxed);
        Ok(texts.iter().map(|text| bins(self.seed, text)).collect())
    }
}

struct World {
    engine: Engine,
    check: Check,
}

fn scope(session: &str) -> Scope {
    let mut scope = Scope::session(session);
    scope.project = Some("/shop".into());
    scope
}

impl World {
    fn new() -> Self {
        Self::of(ContradictionGate::with_embedder(Arc::new(Words::default())))
    }

    fn of(gate: ContradictionGate) -> Self {
        let engine = Engine::new(Registry::new().with(gate)).with_log(Arc::new(MemoryLog::new()));
        Self {
            engine,
            check: Check::new("contradiction"),
        }
    }

    /// Another process, on the same log.
    fn restarted(&self, gate: ContradictionGate) -> Self {
        let engine =
            Engine::new(Registry::new().with(gate)).with_log(self.engine.log().unwrap().clone());
        Self {
            engine,
            check: self.check.clone(),
        }
    }

    fn set(self, key: &str, value: impl Into<Value>) -> Self {
        Self {
            check: self.check.set(key, value),
            ..self
        }
    }

    async fn report(&self, session: &str, design: &str) -> Report {
        let design = Artifact::from_bytes("design", design.to_owned());
        self.engine
            .check(self.check.clone().input("design", design), &scope(session))
            .await
    }

    async fn decide(&self, session: &str, design: &str) {
        self.report(session, design).await;
        self.engine.complete(session).await.unwrap();
    }

    /// The texts of the decisions that are flagged.
    async fn flagged(&self, session: &str, design: &str) -> Vec<String> {
        let report = self.report(session, design).await;
        assert_eq!(report.error, None);
        let related = json!(report)["events"][0]["related"]
            .as_array()
            .cloned()
            .unwrap_or_default();
        related
            .iter()
            .map(|related| related["text"].as_str().unwrap().to_owned())
            .collect()
    }
}
