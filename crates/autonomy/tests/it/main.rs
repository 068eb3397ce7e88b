//! The ladder and the verdicts under an engine, on a log in memory.
#![cfg(test)]

mod admission;
mod ladder;
mod months;
mod mutated;
mod verdicts;
mod verifiers;

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

use gate_autonomy::{
    AuditResult, AutonomyGate, Level, Need, Standing, VerifiedGate, desk,
    verification::{self, Brief, Reply, Runtime, Verification},
};
use gate_core::{Change, Digest, Report, Scope, Timestamp, log::MemoryLog};
use gate_engine::{Check, Engine, Registry};
use gate_events::atoms::{self, Action, AtomEvidence, GoldenRun, InjectionRun, Item};
use serde_json::{Value, json};

const ATOM: &str = "extract";
const CONFIRMED: &str = r#"{"verdict": "confirmed"}"#;
const REFUTED: &str = r#"{"verdict": "refuted", "reasons": ["the run is missing"]}"#;

struct World {
    engine: Engine,
    ids: AtomicU32,
}

fn runtime(name: &str, family: &str) -> Runtime {
    Runtime::new(name, Some(family), Digest::of(name))
}

fn rules(report: &Report) -> Vec<&str> {
    assert_eq!(report.error, None);
    report.outcome.counts.keys().map(String::as_str).collect()
}

impl World {
    fn new() -> Self {
        let engine = Engine::new(Registry::new().with(AutonomyGate).with(VerifiedGate));
        let mut world = Self {
            engine: engine.with_log(Arc::new(MemoryLog::new())),
            ids: AtomicU32::new(0),
        };
        world.at("2026-01-15T09:00:00Z");
        world
    }

    /// With the evidence for this level, which it reached on 15 January, or for A3 on 1 May.
    async fn with_atom_at(level: Level) -> Self {
        let mut world = Self::new();
        world
            .engine
            .commit(|cx| desk::add(cx, ATOM, Some(true), "ada"))
            .await
            .unwrap();
        world.eval("f1").await;
        world.approve(20).await;
        while world.standing().await.level < level {
            if world.standing().await.level == Level::A2 {
                world.work_in(&["2026-02", "2026-03", "2026-04"], 7).await;
                world.at("2026-05-01T00:00:00Z");
                world.audit_all().await;
            }
            assert!(world.verify_and_promote().await);
        }
        world
    }

    fn at(&mut self, time: &str) {
        let now: Timestamp = time.parse().unwrap();
        self.engine = self.engine.clone().with_clock(move || now);
    }

    fn id(&self) -> String {
        format!("n{}", self.ids.fetch_add(1, Ordering::Relaxed))
    }

    async fn write(&self, stream: &str, event: Value) {
        let change = Change::new(())
            .event(stream, &event, [atoms::key(ATOM)])
            .unwrap();
        self.engine
            .commit(|_| async { Ok(change.clone()) })
            .await
            .unwrap();
    }

    async fn golden(&self, fingerprint: Option<&str>, passed: bool) {
        let mut run = GoldenRun::default();
        (run.atom, run.fingerprint, run.session) =
            (ATOM.into(), fingerprint.map(Into::into), Some(self.id()));
        (run.passed, run.cases, run.critical_accuracy) = (passed, 50, 0.98);
        self.write(atoms::STREAM, json!(AtomEvidence::GoldenRunEvent(run)))
            .await;
    }

    async fn injection(&self, fingerprint: &str, leaks: &[&str]) {
        let mut run = InjectionRun::default();
        (run.atom, run.fingerprint, run.passed) =
            (ATOM.into(), Some(fingerprint.into()), leaks.is_empty());
        (run.fixtures, run.leaks) = (4, leaks.iter().map(|leak| (*leak).to_owned()).collect());
        self.write(atoms::STREAM, json!(AtomEvidence::InjectionRunEvent(run)))
            .await;
    }

    async fn eval(&self, fingerprint: &str) {
        self.golden(Some(fingerprint), true).await;
        self.injection(fingerprint, &[]).await;
    }

    /// As the approval gate would, with no check for a repeat.
    async fn item(&self, id: &str, action: Action) -> Standing {
        self.write(
            atoms::STREAM,
            json!(AtomEvidence::AtomItemRecordedEvent(Item::new(
                ATOM, id, action
            ))),
        )
        .await;
        self.standing().await
    }

    async fn approve(&self, count: usize) {
        for _ in 0..count {
            self.item(&self.id(), Action::Approved).await;
        }
    }

    async fn work_in(&mut self, months: &[&str], each: usize) {
        for month in months {
            self.at(&format!("{month}-10T09:00:00Z"));
            self.approve(each).await;
        }
    }

    async fn draw(&self) -> Option<Vec<String>> {
        let audit = self
            .engine
            .commit(|cx| desk::draw(cx, ATOM))
            .await
            .unwrap()
            .audit?;
        Some(
            audit
                .sample
                .into_iter()
                .map(|sampled| sampled.item)
                .collect(),
        )
    }

    async fn audit(&self, item: &str, result: AuditResult) -> Result<Standing, String> {
        self.engine
            .commit(|cx| desk::audit(cx, ATOM, item, result, "eve", None))
            .await
            .map_err(|e| e.to_string())
    }

    async fn audit_all(&self) {
        for item in self.draw().await.unwrap() {
            self.audit(&item, AuditResult::Clean).await.unwrap();
        }
    }

    async fn standing(&self) -> Standing {
        gate_autonomy::standing(&self.engine.reader(), ATOM)
            .await
            .unwrap()
    }

    async fn needs(&self) -> Vec<Need> {
        self.standing()
            .await
            .missing
            .iter()
            .map(|missing| missing.need)
            .collect()
    }

    async fn dossier(&self) -> Brief {
        desk::brief(&self.engine.reader(), ATOM)
            .await
            .unwrap()
            .unwrap()
    }

    async fn verify_with(&self, runtime: &Runtime, brief: &Brief, answer: &str) -> Verification {
        let session = self.id();
        let reply = Reply::read(answer).unwrap();
        self.engine
            .commit(|cx| verification::record(cx, brief, runtime, &session, &reply))
            .await
            .unwrap()
    }

    async fn verify(&self, brief: &Brief, answer: &str) -> Verification {
        self.verify_with(&runtime("baseline", "claude"), brief, answer)
            .await
    }

    async fn promote(&self) -> bool {
        self.engine
            .commit(|cx| desk::promote(cx, ATOM, "ada"))
            .await
            .unwrap()
            .promoted
    }

    async fn verify_and_promote(&self) -> bool {
        self.verify(&self.dossier().await, CONFIRMED).await;
        self.promote().await
    }

    async fn may_act(&self, level: &str) -> Report {
        self.engine
            .check(
                Check::new("autonomy").set("atom", ATOM).set("level", level),
                &Scope::default(),
            )
            .await
    }
}
