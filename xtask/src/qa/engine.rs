//! Modes, replay, trust and the log's chain, with the `schema` and `exec` gates.

use std::fs;

use anyhow::Result;

use super::Qa;

const CHECK: &str = "check schema --schema schema.json --artifact plan.json";

pub(super) fn plan(qa: &Qa) -> Result<()> {
    qa.write(
        "schema.json",
        r#"{"properties": {"steps": {"items": {"type": "string"}}}}"#,
    )?;
    qa.write("plan.json", "{\"steps\": [\n  \"read\",\n  7\n]}")?;
    qa.example("exec")?;

    qa.check(
        "Check a plan against its schema, with no session",
        "exit 1, fail; schema/violation at line 3; pointer /steps/1; store created: false",
        || {
            let reply = qa.gate(CHECK)?;
            Ok(format!(
                "{}; pointer {}; store created: {}",
                reply.findings(),
                reply.at("/findings/0/location/pointer"),
                qa.path("gate.db").exists()
            ))
        },
    );
    qa.check(
        "Check it in a session, in enforce, advisory, shadow and off modes",
        "shown: fail, flag, pass, pass; recorded: fail, fail, fail, absent",
        || {
            let mut shown = Vec::new();
            for mode in ["enforce", "advisory", "shadow", "off"] {
                let reply = qa.gate(&format!("{CHECK} --session s --mode {mode}"))?;
                shown.push(reply.at("/verdict"));
            }
            let recorded = qa.gate("events s")?.at("/*/verdict");
            Ok(format!("shown: {}; recorded: {recorded}", shown.join(", ")))
        },
    );
    qa.check(
        "Delete the plan, and replay the session",
        "exit 0, pass; same, same, same",
        || {
            fs::remove_file(qa.path("plan.json"))?;
            Ok(qa.gate("replay s")?.verdict_and("/checks/*/status"))
        },
    );
    qa.check("Check the deleted plan", "exit 2, error", || {
        Ok(qa.gate(CHECK)?.verdict())
    });
    qa.check(
        "Run the program that an untrusted gate.toml names",
        "exit 2, error; warned: true",
        || {
            let reply = qa.gate("check exec --artifact notes.md")?;
            Ok(format!(
                "{}; warned: {}",
                reply.verdict(),
                reply.stderr.contains("gate trust")
            ))
        },
    );
    qa.check(
        "Trust the file, and run it again",
        "exit 1, fail; exec/todo at line 4",
        || {
            qa.gate("trust")?;
            Ok(qa.gate("check exec --artifact notes.md")?.findings())
        },
    );
    qa.check(
        "Give a program 100 ms, and let it sleep",
        "exit 2, error; no answer within 100ms",
        || {
            let reply =
                qa.gate(r#"check exec --set command=["sleep","60"] --set timeout=100ms"#)?;
            Ok(format!(
                "{}; {}",
                reply.verdict(),
                reply.at("/error").split(';').next().unwrap_or_default()
            ))
        },
    );
    qa.check(
        "Take a checkpoint, then put back an older copy of the store",
        "alone: exit 0, pass; against the checkpoint: exit 1, fail",
        || {
            let older = fs::read(qa.path("gate.db"))?;
            qa.gate("session complete s")?;
            let head = qa.gate("log head")?.at("");
            qa.write("gate.db", older)?;
            let alone = qa.gate("log verify")?.verdict();
            let against = qa.gate(&format!("log verify --head {head}"))?.verdict();
            Ok(format!("alone: {alone}; against the checkpoint: {against}"))
        },
    );
    qa.check(
        "Turn a recorded `fail` into `pass` inside the file",
        "verify: exit 1, fail; replay: exit 2, error",
        || {
            let mut store = fs::read(qa.path("gate.db"))?;
            while let Some(at) = store.windows(6).position(|word| word == b"\"fail\"") {
                store.splice(at..at + 6, *b"\"pass\"");
            }
            qa.write("gate.db", store)?;
            Ok(format!(
                "verify: {}; replay: {}",
                qa.gate("log verify")?.verdict(),
                qa.gate("replay s")?.verdict()
            ))
        },
    );
    Ok(())
}
