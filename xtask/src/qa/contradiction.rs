//! The five checks of the contradiction plan, on `examples/role_pipeline` with the real model; then its failures.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
};

use anyhow::Result;
use serde_json::json;

use super::{Qa, Reply};

const FLAG: &str = "--type PossibleContradictionFlaggedEvent";

pub(super) fn plan(qa: &Qa) -> Result<()> {
    qa.example("role_pipeline")?;
    let run = |session: &str, approach: &str| {
        qa.write(
            "scripted/design.json",
            json!({"title": "", "approach": approach}).to_string(),
        )?;
        qa.gate(&format!("run workflow.toml --session {session}"))
    };
    qa.check(
        "Run session A, which decides on Postgres",
        "exit 0, pass; artifacts analysis, design, impl_plan, patch; decided in A",
        || {
            let verdict = run("A", "use Postgres for persistence")?.verdict();
            let made = qa
                .gate("events A --type ArtifactCreatedEvent")?
                .at("/*/artifact");
            Ok(format!(
                "{verdict}; artifacts {made}; decided in {}",
                qa.gate("decisions list")?.at("/*/sessionId")
            ))
        },
    );
    let reversal = run("B", "use SQLite / drop Postgres")?;
    qa.check(
        "Run session B, which reverses it",
        "`use SQLite / drop Postgres` is related to `use Postgres for persistence`; 0.75 or more: true; from the project: true",
        || {
            let flags = qa.gate(&format!("events B {FLAG}"))?;
            let is_high = flags.at("/0/related/0/score").parse::<f64>()? >= 0.75;
            let is_own = flags.at("/0/related/0/source").starts_with(&format!("project:{}#", dunce::canonicalize(qa.path(""))?.display()));
            let (new, old) = (flags.at("/*/decisionSummary"), flags.at("/0/related/*/text"));
            Ok(format!("`{new}` is related to `{old}`; 0.75 or more: {is_high}; from the project: {is_own}"))
        },
    );
    qa.check(
        "B went on",
        "exit 0, flag; stages pass, flag, pass, pass; failures []",
        || {
            let failures = qa.gate("events B --type WorkflowFailedEvent")?.at("");
            Ok(format!(
                "{}; stages {}; failures {failures}",
                reversal.verdict(),
                reversal.at("/stages/*/verdict")
            ))
        },
    );
    qa.check(
        "Run session C, on another subject",
        "exit 0, pass; flags []",
        || {
            Ok(format!(
                "{}; flags {}",
                run("C", "use Tailwind for styling")?.verdict(),
                qa.gate(&format!("events C {FLAG}"))?.at("")
            ))
        },
    );
    qa.write("design.md", "use SQLite / drop Postgres")?;
    let check = |session: &str| {
        qa.command(&format!(
            "check contradiction --design design.md --session {session} --format json"
        ))
    };
    qa.check(
        "Check B's design again in B, now that it is a decision",
        "related: A",
        || {
            Ok(format!(
                "related: {}",
                Reply::of(&mut check("B"))?.at("/events/0/related/*/sessionId")
            ))
        },
    );

    qa.check(
        "Supersede A by B, and check that design in a new session",
        "related: B",
        || {
            qa.gate("decisions supersede A B")?;
            Ok(format!(
                "related: {}",
                Reply::of(&mut check("D"))?.at("/events/0/related/*/sessionId")
            ))
        },
    );
    for (action, length, sent) in [
        ("is cut short", 711_661, 1000),
        ("has other bytes", 711_661, 711_661),
    ] {
        qa.check(
            &format!("The model's download {action}"),
            "exit 0, flag; contradiction/cannot-fire; nothing left: true",
            || {
                let reply = Reply::of(
                    check("E")
                        .env("XDG_CACHE_HOME", qa.path("cache"))
                        .env("HF_ENDPOINT", broken_hub(length, sent)?),
                )?;
                Ok(format!(
                    "{}; nothing left: {}",
                    reply.findings(),
                    !qa.path("cache").exists()
                ))
            },
        );
    }
    qa.check("Replay B with no model", "exit 0, pass", || {
        let mut replay = qa.command("replay B --format json");
        Ok(Reply::of(
            replay
                .env("XDG_CACHE_HOME", qa.path("cache"))
                .env("HF_ENDPOINT", broken_hub(1, 0)?),
        )?
        .verdict())
    });
    Ok(())
}

/// Announces `length` bytes, and sends `sent` zeros.
fn broken_hub(length: usize, sent: usize) -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}", listener.local_addr()?);
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept()?;
        BufReader::new(&stream)
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .for_each(drop);
        write!(
            stream,
            "HTTP/1.1 200 OK\r\ncontent-length: {length}\r\n\r\n{}",
            "0".repeat(sent)
        )
    });
    Ok(url)
}
