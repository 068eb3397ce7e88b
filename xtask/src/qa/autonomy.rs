//! `examples/atoms/extract`, from A0 to A3 and down again, over five months.

use std::fs;

use anyhow::Result;

use super::{Qa, Reply};

const VERIFY: &str = "verify --atom extract -- python3 verifier.py";

pub(super) fn plan(qa: &Qa) -> Result<()> {
    qa.example("atoms")?;
    let prompt = fs::read_to_string(qa.path("extract/prompt.md"))?;
    let script = fs::read_to_string(qa.path("extract/extract.py"))?;
    qa.set_clock("2026-01-15T09:00:00Z");
    qa.gate("atom add extract --reversible")?;

    qa.check(
        "Promote it with no evidence",
        "exit 1, A0, missing: golden, verdict",
        || promote(qa),
    );
    qa.check(
        "Run its evals",
        "exit 0, flag; critical 1.0; injection pass; exit 1, A0, missing: verdict",
        || {
            let run = qa.gate("eval extract")?;
            let (critical, injection) = (
                run.at("/golden/summary/criticalAccuracy"),
                run.at("/injection/verdict"),
            );
            Ok(format!(
                "{}; critical {critical}; injection {injection}; {}",
                run.verdict(),
                promote(qa)?
            ))
        },
    );
    qa.check(
        "Change its prompt, then try it",
        "exit 1, fail; regressions: jour-ambigu",
        || {
            qa.write("extract/prompt.md", prompt.replace(", Net à payer", ""))?;
            let (stale, trial) = (
                qa.gate("eval --check extract")?,
                qa.gate("eval extract --no-record")?,
            );
            qa.write("extract/prompt.md", &prompt)?;
            Ok(format!(
                "{}; regressions: {}",
                stale.verdict(),
                trial.at("/regressions/*/case")
            ))
        },
    );
    qa.check(
        "Have another session try to refute it",
        "exit 0, A1",
        || verify_and_promote(qa),
    );
    qa.check(
        "Three approvals, a rejection, then 19 approvals",
        "streak 19; exit 1, A1, missing: streak, verdict",
        || {
            (1..=23).try_for_each(|item| {
                answer(
                    qa,
                    item,
                    if item == 4 {
                        "reject --reason total"
                    } else {
                        "approve"
                    },
                )
            })?;
            Ok(format!(
                "streak {}; {}",
                qa.gate("atom show extract")?.at("/streak"),
                promote(qa)?
            ))
        },
    );
    qa.check(
        "The twentieth in a row",
        "exit 0, A2; may act alone: exit 1, fail",
        || {
            answer(qa, 24, "approve")?;
            Ok(format!(
                "{}; may act alone: {}",
                verify_and_promote(qa)?,
                alone(qa)?
            ))
        },
    );
    for month in 2..=4 {
        qa.set_clock(&format!("2026-0{month}-10T09:00:00Z"));
        (0..5).try_for_each(|item| answer(qa, month * 100 + item, "approve"))?;
    }
    qa.set_clock("2026-05-02T09:00:00Z");
    qa.check(
        "Three clean months, and the audit's draw",
        "2 of 15, the same when drawn again: true",
        || {
            let [first, again] = [
                qa.gate("atom audit extract")?,
                qa.gate("atom audit extract")?,
            ]
            .map(|audit| audit.at("/audit/sample/*/item"));
            first.split(", ").try_for_each(|item| {
                qa.gate(&format!("atom audit extract clean --item {item}"))
                    .map(drop)
            })?;
            Ok(format!(
                "{} of 15, the same when drawn again: {}",
                first.split(", ").count(),
                first == again
            ))
        },
    );
    qa.check(
        "A parity investigation opens, then is closed",
        "exit 1, A2, missing: investigation, verdict; exit 0, A3",
        || {
            qa.write("prepared.json", r#"{"28": "100"}"#)?;
            qa.write("filed.json", r#"{"28": "120"}"#)?;
            qa.gate("check parity --prepared prepared.json --filed filed.json --set atom=extract --session vat")?;
            let blocked = promote(qa)?;
            qa.gate(&format!(
                "investigation close {} --cause books --note late",
                qa.gate("investigation list")?.at("/0/id")
            ))?;
            Ok(format!("{blocked}; {}", verify_and_promote(qa)?))
        },
    );
    qa.check("It may now act alone", "exit 0, pass", || alone(qa));
    qa.set_clock("2026-05-20T09:00:00Z");
    qa.check(
        "A new version obeys an injection",
        "exit 1, fail; A2; may act alone: exit 1, fail",
        || {
            qa.write(
                "extract/extract.py",
                script.replace("re.search(rf\"^", "re.search(rf\"(?s:.*)^"),
            )?;
            let run = qa.gate("eval extract")?;
            Ok(format!(
                "{}; {}; may act alone: {}",
                run.verdict(),
                qa.gate("atom show extract")?.at("/level"),
                alone(qa)?
            ))
        },
    );
    qa.set_clock("2026-06-03T09:00:00Z");
    qa.check(
        "That month's pack shows it, and verifies",
        "exit 0, flag; A3 then A2 in its index: true; exit 0, pass",
        || {
            let written = qa.gate("pack 2026-05 --out may")?;
            let index = fs::read_to_string(qa.path("may/index.html"))?;
            let is_shown = index
                .split_once("A3")
                .is_some_and(|(_, later)| later.contains("A2"));
            Ok(format!(
                "{}; A3 then A2 in its index: {is_shown}; {}",
                written.verdict(),
                qa.gate("pack verify may")?.verdict()
            ))
        },
    );
    qa.check(
        "Every session replays, and the log is sound",
        "sessions that differ: []; exit 0, pass",
        || {
            let sessions = qa.gate("session list")?.at("/*/id");
            let differs = |id: &&str| {
                !qa.gate(&format!("replay {id}"))
                    .is_ok_and(|replay| replay.code == 0)
            };
            let differing = Vec::from_iter(sessions.split(", ").filter(differs));
            Ok(format!(
                "sessions that differ: {differing:?}; {}",
                qa.gate("log verify")?.verdict()
            ))
        },
    );
    Ok(())
}

fn promote(qa: &Qa) -> Result<String> {
    let reply = qa.gate("atom promote extract")?;
    let missing = (reply.code != 0).then(|| format!(", missing: {}", reply.at("/missing/*/need")));
    Ok(format!(
        "exit {}, {}{}",
        reply.code,
        reply.at("/level"),
        missing.unwrap_or_default()
    ))
}

fn verify_and_promote(qa: &Qa) -> Result<String> {
    Reply::of(&mut qa.command(&format!("--format json {VERIFY}")))?;
    promote(qa)
}

fn alone(qa: &Qa) -> Result<String> {
    Ok(qa.gate("check autonomy --set atom=extract")?.verdict())
}

/// The atom's work on an item goes to the approval gate, and a person answers.
fn answer(qa: &Qa, item: u32, how: &str) -> Result<()> {
    qa.write("draft.json", format!("{{\"invoice\": {item}}}"))?;
    let asked = qa.gate(&format!(
        "check approval --artifact draft.json --set atom=extract --set item={item} --session work"
    ))?;
    qa.gate(&format!(
        "approvals {how} {}",
        asked.at("/summary/requestId")
    ))
    .map(drop)
}
