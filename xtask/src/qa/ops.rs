//! A fleet's loops, drills and digests through a month, and that month's audit pack.

use std::{fs, process::Command};

use anyhow::Result;

use super::{Qa, approve_first};

const SETTINGS: &str = r#"
[gates.heartbeat.loops]
mailbox = "1h"

[gates.overdue.duties]
fec = "off"

[digest]
command = ["tee", "delivered.txt"]
"#;

pub(super) fn plan(qa: &Qa) -> Result<()> {
    qa.example("month_end")?;
    qa.example("drills")?;
    qa.write("config/gate/gate.toml", SETTINGS)?;
    let digest = || {
        let digest = qa.gate("digest")?;
        Ok(format!(
            "exit {}; {}",
            digest.code,
            digest.at("/problems/*/subject")
        ))
    };

    qa.set_clock("2026-03-02T08:00:00Z");
    qa.check(
        "A loop that has never reported",
        "exit 1, fail; heartbeat/never",
        || Ok(qa.gate("check heartbeat")?.findings()),
    );
    qa.check(
        "The first digest",
        "exit 1; mailbox, game-day, reconcile, restore",
        digest,
    );
    qa.check(
        "A restore that has lost an invoice, then a sound one",
        "exit 1, fail; exit 0, pass",
        || {
            let faulty =
                qa.gate("drill run restore restore.toml --input backup=faulty/backup.sql")?;
            Ok(format!(
                "{}; {}",
                faulty.verdict(),
                qa.gate("drill run restore restore.toml")?.verdict()
            ))
        },
    );
    qa.check(
        "A beat, a game-day, and February's closing",
        "exit 0; ; delivered as all green: true",
        || {
            qa.gate(
                "beat mailbox --atom extract --items 40 --escalated 4 --cost 3.20 --saving 1.50",
            )?;
            qa.gate("drill run game-day game-day.toml")?;
            qa.gate("run workflow.toml --session february")?;
            approve_first(|line| qa.gate(line))?;
            qa.gate("run workflow.toml --session february --resume")?;
            let said = digest()?;
            let is_green = qa
                .read("delivered.txt")?
                .to_lowercase()
                .contains("all green");
            Ok(format!("{said}; delivered as all green: {is_green}"))
        },
    );
    qa.set_clock("2026-03-10T08:00:00Z");
    qa.check(
        "Eight days of silence",
        "exit 1; mailbox, digest, reconcile",
        digest,
    );
    qa.check(
        "The week's review",
        "2026-W10; cost more than it saved: extract",
        || {
            let review = qa.gate("review")?;
            Ok(format!(
                "{}; cost more than it saved: {}",
                review.at("/week"),
                review.at("/costMoreThanSaved/*")
            ))
        },
    );
    qa.check(
        "February's pack, in French",
        "invoices listed: true; sha256sum agrees: true; exit 0, pass",
        || {
            let written = qa.gate("pack 2026-02 --lang fr --out pack")?;
            let sums = Command::new("sha256sum")
                .args(["--check", "--quiet", "SHA256SUMS"])
                .current_dir(qa.path("pack"))
                .status()?;
            let has_invoices = written.at("/invoices").parse::<u32>()? > 0;
            let verified = qa.gate("pack verify pack")?;
            Ok(format!(
                "invoices listed: {has_invoices}; sha256sum agrees: {}; {}",
                sums.success(),
                verified.verdict()
            ))
        },
    );
    qa.check(
        "Change a file, remove one and add one",
        "exit 1, fail; changed, missing, added",
        || {
            qa.write("pack/index.html", "")?;
            fs::remove_file(qa.path("pack/summary.md"))?;
            qa.write("pack/extra.txt", "")?;
            Ok(qa.gate("pack verify pack")?.verdict_and("/problems/*/kind"))
        },
    );
    Ok(())
}
