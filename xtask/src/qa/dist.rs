//! A stranger's first minutes: an empty home, no checkout, and no other program.

use std::{env::consts::EXE_SUFFIX, fs, path::Path, process::Command};

use anyhow::{Context, Result};

use super::{Qa, Reply};
use crate::{dist, workspace::output};

pub fn plan(qa: &Qa) -> Result<()> {
    output(
        Command::new("tar")
            .arg("-xzf")
            .arg(dist::archive()?)
            .current_dir(qa.path("")),
    )?;
    let folder = qa.path(&dist::name());
    let lacking = |wanted: &[(&str, &str)]| {
        let holds = |(file, words): &&(&str, &str)| {
            fs::read_to_string(folder.join(file)).is_ok_and(|text| text.contains(words))
        };
        Ok(format!(
            "{:?} lacking",
            Vec::from_iter(
                wanted
                    .iter()
                    .filter(|one| !holds(one))
                    .map(|(file, _)| file)
            )
        ))
    };
    qa.check(
        "Unpack the archive, and look for each shell's completions",
        "[] lacking",
        || {
            let files = [
                "completions/gate.bash",
                "completions/_gate",
                "completions/gate.fish",
                "completions/_gate.ps1",
            ];
            lacking(&files.map(|file| (file, "provenance")))
        },
    );
    qa.check(
        "Look for the man pages, the manual, the examples and the licences",
        "[] lacking",
        || {
            lacking(&[
                ("man/man1/gate.1", ".TH gate 1"),
                ("man/man1/gate-check-provenance.1", "claims"),
                ("README.md", "# gate"),
                ("docs/checks.md", "verdict"),
                ("examples/month_end/workflow.toml", "[[stage]]"),
                ("LICENSE-APACHE", "Apache"),
                ("LICENSE-MIT", "Permission"),
            ])
        },
    );
    main_job(qa, &folder.join(format!("gate{EXE_SUFFIX}")))
}

pub fn main_job(qa: &Qa, binary: &Path) -> Result<()> {
    let (home, project) = (qa.path("home"), qa.path("project"));
    [&home, &project].into_iter().try_for_each(fs::create_dir)?;
    let gate = |line: &str| {
        let mut gate = Command::new(binary);
        gate.env_clear()
            .envs(["HOME", "USERPROFILE", "APPDATA", "PATH"].map(|name| (name, &home)));
        Reply::of(
            gate.current_dir(&project)
                .args(line.split_whitespace())
                .args(["--format", "json"]),
        )
    };
    qa.check(
        "Run `gate init`",
        "exit 0; workflow.toml, invoice.txt, claims.json, misread.json, gate.toml",
        || gate("init").map(|reply| format!("exit {}; {}", reply.code, reply.at("/written/*"))),
    );
    qa.check(
        "Run the example on a misread total",
        "exit 1, fail; provenance/unanchored",
        || {
            let reply = gate("run workflow.toml --input claims=misread.json")?;
            Ok(format!(
                "{}; {}",
                reply.verdict(),
                reply.at("/stages/0/reports/0/findings/*/rule")
            ))
        },
    );
    qa.check(
        "Run it as it is, approve, and resume",
        "exit 3, pending; exit 0; exit 0, pass",
        || {
            let paused = gate("run workflow.toml --session first")?;
            let approved = gate(&format!(
                "approvals approve {}",
                gate("approvals list")?.at("/0/id")
            ))?;
            let resumed = gate("run workflow.toml --session first --resume")?;
            Ok(format!(
                "{}; exit {}; {}",
                paused.verdict(),
                approved.code,
                resumed.verdict()
            ))
        },
    );
    qa.check(
        "Replay the session, and verify the log",
        "exit 0, exit 0",
        || {
            Ok(format!(
                "exit {}, exit {}",
                gate("replay first")?.code,
                gate("log verify")?.code
            ))
        },
    );
    let healthy = "exit 0, pass; settings ok, store ok, model absent, embedder absent, ocr absent, hooks absent";
    qa.check("Run `gate doctor`", healthy, || {
        let reply = gate("doctor")?;
        let checks = reply
            .json
            .get("checks")
            .and_then(|checks| checks.as_array())
            .context("no checks")?;
        let found = (0..checks.len()).map(|rank| {
            ["check", "status"]
                .map(|key| reply.at(&format!("/checks/{rank}/{key}")))
                .join(" ")
        });
        Ok(format!(
            "{}; {}",
            reply.verdict(),
            Vec::from_iter(found).join(", ")
        ))
    });
    Ok(())
}
