//! Operations, through an engine whose clock the tests hold.
#![cfg(test)]

mod degraded;
mod digest;
mod dispatch;
mod duties;
mod heartbeat;
mod mutated;
mod review;

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use gate_core::{Change, Report, Scope, Timestamp, log::MemoryLog};
use gate_engine::{Check, Engine, Registry};
use gate_events::atoms::{self, AtomEvidence};
use gate_ops::{DegradedModeGate, HeartbeatGate, OverdueGate, beat};
use serde_json::{Value, json};

struct Fixture {
    engine: Engine,
    sessions: AtomicU64,
}

fn time(text: &str) -> Timestamp {
    format!("{text}Z").parse().unwrap()
}

fn rules(report: &Report) -> Vec<&str> {
    report
        .outcome
        .findings
        .iter()
        .map(|finding| finding.rule.split_once('/').unwrap().1)
        .collect()
}

impl Fixture {
    fn new() -> Self {
        let registry = Registry::new()
            .with(HeartbeatGate)
            .with(OverdueGate)
            .with(DegradedModeGate);
        Self {
            engine: Engine::new(registry).with_log(Arc::new(MemoryLog::new())),
            sessions: AtomicU64::new(0),
        }
    }

    fn at(&self, now: &str) -> Engine {
        let now = time(now);
        self.engine.clone().with_clock(move || now)
    }

    async fn try_beat(&self, now: &str, beat: Value) -> Result<(), String> {
        let beat: beat::Beat = serde_json::from_value(beat).unwrap();
        self.at(now)
            .commit(|cx| beat::record(cx, beat.clone()))
            .await
            .map(drop)
            .map_err(|error| error.to_string())
    }

    async fn beat(&self, now: &str, beat: Value) {
        self.try_beat(now, beat).await.unwrap();
    }

    async fn append(&self, now: &str, stream: &str, event: Value) {
        self.at(now)
            .commit(async |_| Ok(Change::new(()).event(stream, &event, [])?))
            .await
            .unwrap();
    }

    async fn evidence(&self, now: &str, evidence: AtomEvidence) {
        self.append(now, atoms::STREAM, json!(evidence)).await;
    }

    async fn check(&self, now: &str, check: Check) -> Report {
        let session = format!("check-{}", self.sessions.fetch_add(1, Ordering::Relaxed));
        self.at(now).check(check, &Scope::session(session)).await
    }
}
