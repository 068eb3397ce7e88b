//! The engine, driven through a gate that does whatever its artifact says.
#![cfg(test)]

mod acknowledge;
#[cfg(unix)]
mod erase;
mod exec;
mod folders;
mod modes;
mod project;
mod record;
mod schema;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use gate_core::{
    About, Artifact, Context, Event, Finding, Gate, GateError, NoConfig, Outcome, Report, Rule,
    async_trait,
    log::{MemoryLog, Query},
};
use gate_engine::{Check, Engine, ExecGate, Registry, SchemaGate};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

const BAD: Rule = Rule::error("puppet/bad", "", "");

#[derive(Default)]
struct Puppet<const VERSION: u32 = 1, const STRICT: bool = false> {
    lenient: AtomicBool,
}

#[derive(Deserialize, JsonSchema)]
struct Script {
    script: Artifact,
}

#[async_trait]
impl<const VERSION: u32, const STRICT: bool> Gate for Puppet<VERSION, STRICT> {
    type Config = NoConfig;
    type Input = Script;
    type Event = Event;

    const ABOUT: About = match About::new("puppet", VERSION, "", &[BAD]) {
        about if STRICT => about.strict(),
        about => about,
    };

    async fn check(
        &self,
        input: Script,
        _: &NoConfig,
        cx: &Context,
    ) -> Result<Outcome<Event>, GateError> {
        let mut findings = cx.findings();
        let mut events = Vec::new();
        for word in String::from_utf8_lossy(&input.script.read(u64::MAX)?).split_whitespace() {
            match word {
                "panic" => panic!("boom"),
                "error" => return Err(GateError::Input("nothing to check".to_owned())),
                "rewrite" => std::fs::write(input.script.path().unwrap(), "shorter").unwrap(),
                "block" => std::thread::sleep(Duration::from_secs(2)),
                "slow" => tokio::time::sleep(Duration::from_millis(30)).await,
                "ticket" => {
                    let taken = cx
                        .read(Query::stream(cx.scope().session.clone().unwrap()).key("TicketEvent"))
                        .await?;
                    events.push(Event::from_typed(
                        &json!({"type": "TicketEvent", "number": taken.len(), "time": cx.now()}),
                    )?);
                }
                "forge" => events.push(Event::from_typed(
                    &json!({"type": "SessionCompletedEvent"}),
                )?),
                _ if self.lenient.load(Ordering::Relaxed) => {}
                word => findings.push(Finding::new(&BAD, word)),
            }
        }
        Ok(events
            .into_iter()
            .fold(Outcome::from(findings).retryable(), Outcome::event))
    }
}

fn engine_with(puppet: impl Gate) -> Engine {
    Engine::new(Registry::new().with(puppet).with(SchemaGate).with(ExecGate))
        .with_log(Arc::new(MemoryLog::new()))
}

fn engine() -> Engine {
    engine_with(<Puppet>::default())
}

fn script(words: &str) -> Check {
    Check::new("puppet").input("script", Artifact::from_bytes("script.txt", words))
}

async fn events(engine: &Engine, stream: &str) -> Vec<Value> {
    let stored = engine
        .log()
        .unwrap()
        .events(&Query::stream(stream))
        .await
        .unwrap();
    stored.iter().map(|event| json!(event)).collect()
}

#[track_caller]
fn assert_error(report: &Report, words: &str) {
    assert_eq!(report.verdict(), gate_core::Verdict::Error);
    assert!(
        report.error.as_ref().unwrap().contains(words),
        "{:?}",
        report.error
    );
}
