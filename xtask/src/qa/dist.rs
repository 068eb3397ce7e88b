//! A stranger's first minutes: an empty home, no checkout, and no other program.

use std::{env::consts::EXE_SUFFIX, fs, path::Path, process::Command};

use anyhow::Result;

use super::{Qa, Reply, approve_first};
use crate::{
    dist,
    json::{items, text},
    workspace::output,
};

pub fn plan(qa: &Qa) -> Result<()> {
    let mut unpack = Command::new("tar");
    output(
        unpack
            .arg("-xzf")
            .arg(dist::archive()?)
            .current_dir(qa.path("")),
    )?;
    let folder = qa.path(&dist::name());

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
            Ok(lacking(&folder, &files.map(|file| (file, "provenance"))))
        },
    );
    qa.check(
        "Look for the man pages, the manual, the examples and the licences",
        "[] lacking",
        || {
            let wanted = [
                ("man/man1/gate.1", ".TH gate 1"),
                ("man/man1/gate-check-provenance.1", "claims"),
                ("README.md", "# gate"),
                ("docs/checks.md", "verdict"),
                ("examples/month_end/workflow.toml", "[[stage]]"),
                ("LICENSE-APACHE", "Apache"),
                ("LICENSE-MIT", "Permission"),
            ];
            Ok(lacking(&folder, &wanted))
        },
    );
    main_job(qa, &folder.join(format!("gate{EXE_SUFFIX}")))
}

/// Lists the files that are missing, or that do not hold their words.
fn lacking(folder: &Path, wanted: &[(&str, &str)]) -> String {
    let mut files = Vec::new();
    for (file, words) in wanted {
        if !fs::read_to_string(folder.join(file)).is_ok_and(|text| text.contains(words)) {
            files.push(file);
        }
    }
    format!("{files:?} lacking")
}

pub fn main_job(qa: &Qa, binary: &Path) -> Result<()> {
    let home = qa.path("home");
    let project = qa.path("project");
    fs::create_dir(&home)?;
    fs::create_dir(&project)?;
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
            Ok(reply.verdict_and("/stages/0/reports/0/findings/*/rule"))
        },
    );
    qa.check(
        "Run it as it is, approve, and resume",
        "exit 3, pending; exit 0; exit 0, pass",
        || {
            let paused = gate("run workflow.toml --session first")?;
            let approved = approve_first(gate)?;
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
    let healthy = "exit 0, pass; settings ok, store ok, model absent, embedder absent, \
                   ocr absent, hooks absent";
    qa.check("Run `gate doctor`", healthy, || {
        let reply = gate("doctor")?;
        let probes: Vec<String> = items(&reply.json, "/checks")
            .map(|probe| format!("{} {}", text(probe, "/check"), text(probe, "/status")))
            .collect();
        Ok(format!("{}; {}", reply.verdict(), probes.join(", ")))
    });
    Ok(())
}
