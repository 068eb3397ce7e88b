//! A gate of your own, recorded and replayed: `cargo run -p gate-engine --example own_gate`.
#![expect(clippy::print_stdout, reason = "an example")]

use std::sync::Arc;

use gate_core::{log::MemoryLog, *};
use gate_engine::{Check, Engine, Registry};

const TODO: Rule = Rule::error("done/todo", "Work is left undone", "Do it, or say why not.");

struct Done;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Input {
    /// The code that the agent wrote.
    code: Artifact,
}

#[async_trait]
impl Gate for Done {
    type Config = NoConfig;
    type Input = Input;
    type Event = NoEvent;

    const ABOUT: About = About::new("done", 1, "Is the work finished?", &[TODO]);

    async fn check(&self, input: Input, _: &NoConfig, cx: &Context) -> Result<Outcome, GateError> {
        let text = String::from_utf8_lossy(&input.code.read(1 << 20)?).into_owned();
        let source = Source::new(input.code.name(), &text);
        let mut findings = cx.findings();
        for (at, word) in text.match_indices("TODO") {
            findings
                .push(Finding::new(&TODO, "a TODO is left").spanning(&source, at..at + word.len()));
        }
        Ok(Outcome::from(findings).retryable())
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), GateError> {
    let engine = Engine::new(Registry::new().with(Done)).with_log(Arc::new(MemoryLog::new()));
    let check = Check::new("done").input(
        "code",
        Artifact::from_bytes("pay.py", "def pay():\n    pass  # TODO\n"),
    );
    let report = engine.check(check, &Scope::session("demo")).await;
    println!(
        "{}\n{}",
        report.verdict(),
        report.outcome.feedback.unwrap_or_default()
    );
    println!("replay: {}", engine.replay("demo").await?.verdict());
    Ok(())
}
