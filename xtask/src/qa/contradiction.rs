//! The five checks of the contradiction plan, on `examples/role_pipeline` with the real model; then
//! its failures.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    thread,
};

use anyhow::Result;
use serde_json::json;

use super::{Qa, Reply};

const FLAG: &str = "--type PossibleContradictionFlaggedEvent";
const REVERSAL: &str = "use SQLite / drop Postgres";
const CHECK: &str = "check contradiction --design design.md --session";
/// The size of the first file of the model.
const FILE_BYTES: usize = 711_661;

pub(super) fn plan(qa: &Qa) -> Result<()> {
    qa.example("role_pipeline")?;
    qa.write("design.md", REVERSAL)?;
    three_sessions(qa)?;
    later_checks(qa);
    without_a_model(qa);
    pull_request(qa)
}

fn three_sessions(qa: &Qa) -> Result<()> {
    qa.check(
        "Run session A, which decides on Postgres",
        "exit 0, pass; artifacts analysis, design, impl_plan, patch; decided in A",
        || {
            let verdict = run(qa, "A", "use Postgres for persistence")?.verdict();
            let made = qa
                .gate("events A --type ArtifactCreatedEvent")?
                .at("/*/artifact");
            let session = qa.gate("decisions list")?.at("/*/sessionId");
            Ok(format!("{verdict}; artifacts {made}; decided in {session}"))
        },
    );

    let reversal = run(qa, "B", REVERSAL)?;
    qa.check(
        "Run session B, which reverses it",
        "`use SQLite / drop Postgres` is related to `use Postgres for persistence`; \
         0.75 or more: true; from the project: true",
        || {
            let flags = qa.gate(&format!("events B {FLAG}"))?;
            let score: f64 = flags.at("/0/related/0/score").parse()?;
            let project = format!("project:{}#", dunce::canonicalize(qa.path(""))?.display());
            Ok(format!(
                "`{}` is related to `{}`; 0.75 or more: {}; from the project: {}",
                flags.at("/*/decisionSummary"),
                flags.at("/0/related/*/text"),
                score >= 0.75,
                flags.at("/0/related/0/source").starts_with(&project)
            ))
        },
    );
    qa.check(
        "B went on",
        "exit 0, flag; stages pass, flag, pass, pass; failures []",
        || {
            let verdict = reversal.verdict();
            let stages = reversal.at("/stages/*/verdict");
            let failures = qa.gate("events B --type WorkflowFailedEvent")?.at("");
            Ok(format!("{verdict}; stages {stages}; failures {failures}"))
        },
    );
    qa.check(
        "Run session C, on another subject",
        "exit 0, pass; flags []",
        || {
            let verdict = run(qa, "C", "use Tailwind for styling")?.verdict();
            let flags = qa.gate(&format!("events C {FLAG}"))?.at("");
            Ok(format!("{verdict}; flags {flags}"))
        },
    );
    Ok(())
}

fn later_checks(qa: &Qa) {
    qa.check(
        "Check B's design again in B, now that it is a decision",
        "related: A",
        || related(qa, "B"),
    );
    qa.check(
        "Supersede A by B, and check that design in a new session",
        "related: B",
        || {
            qa.gate("decisions supersede A B")?;
            related(qa, "D")
        },
    );
}

fn without_a_model(qa: &Qa) {
    let gate = |line: &str, hub: String| {
        let mut gate = qa.command(&format!("{line} --format json"));
        gate.env("XDG_CACHE_HOME", qa.path("cache"));
        for variable in ["HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN"] {
            gate.env_remove(variable);
        }
        Reply::of(gate.env("HF_ENDPOINT", hub))
    };
    for (fault, sent) in [("is cut short", 1000), ("has other bytes", FILE_BYTES)] {
        qa.check(
            &format!("The model's download {fault}"),
            "exit 0, flag; contradiction/cannot-fire; nothing left: true",
            || {
                let reply = gate(&format!("{CHECK} E"), broken_hub(FILE_BYTES, sent)?)?;
                let is_clean = !qa.path("cache").exists();
                Ok(format!("{}; nothing left: {is_clean}", reply.findings()))
            },
        );
    }
    qa.check(
        "The model's download stalls",
        "exit 0, flag; contradiction/cannot-fire; remembered: true",
        || {
            // It takes connections, and never answers.
            let silent = TcpListener::bind("127.0.0.1:0")?;
            let hub = format!("http://{}", silent.local_addr()?);
            let reply = gate(&format!("{CHECK} stalled --set timeout=3s"), hub)?;
            qa.gate("session complete stalled")?;
            let sessions = qa.gate("decisions list")?.at("/*/sessionId");
            let is_remembered = sessions.contains("stalled");
            Ok(format!("{}; remembered: {is_remembered}", reply.findings()))
        },
    );
    qa.check("Replay B with no model", "exit 0, pass", || {
        Ok(gate("replay B", broken_hub(1, 0)?)?.verdict())
    });
}

/// A new record beside an old one, with a store that does not exist.
fn pull_request(qa: &Qa) -> Result<()> {
    let old = "# 1. Postgres\n\nStatus: accepted\n\n## Decision\n\nUse Postgres for persistence.\n";
    qa.write("adr/0001-postgres.html.md.erb", old)?;
    let check = |status: &str| {
        let new = format!("# 2. SQLite\n\nStatus: {status}\n\n## Decision\n\n{REVERSAL}\n");
        qa.write("adr/0002-sqlite.md", new)?;
        let line = "check contradiction --design adr/0002-sqlite.md --against adr";
        let findings = qa.gate_on("absent.db", line)?.findings();
        Ok(format!(
            "{findings}; a store: {}",
            qa.path("absent.db").exists()
        ))
    };

    qa.check(
        "Check a pull request's record against its folder",
        "exit 0, flag; contradiction/related at line 5; a store: false",
        || check("proposed"),
    );
    qa.check(
        "The record says that it supersedes the old one",
        "exit 0, flag; contradiction/still-accepted at line 3; a store: false",
        || check("accepted, supersedes ADR-1"),
    );
    Ok(())
}

/// Runs the pipeline with an architect who takes this approach.
fn run(qa: &Qa, session: &str, approach: &str) -> Result<Reply> {
    let design = json!({"title": "", "approach": approach});
    qa.write("scripted/design.json", design.to_string())?;
    qa.gate(&format!("run workflow.toml --session {session}"))
}

/// Checks `design.md`, and names the sessions whose decisions it may reverse.
fn related(qa: &Qa, session: &str) -> Result<String> {
    let reply = qa.gate(&format!("{CHECK} {session}"))?;
    Ok(format!(
        "related: {}",
        reply.at("/events/0/related/*/sessionId")
    ))
}

/// Announces `length` bytes, and sends `sent` zeros.
fn broken_hub(length: usize, sent: usize) -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}", listener.local_addr()?);
    thread::spawn(move || {
        let (mut stream, _) = listener.accept()?;
        for header in BufReader::new(&stream).lines() {
            if header?.is_empty() {
                break;
            }
        }
        let head = format!("HTTP/1.1 200 OK\r\ncontent-length: {length}");
        write!(stream, "{head}\r\n\r\n{}", "0".repeat(sent))
    });
    Ok(url)
}
