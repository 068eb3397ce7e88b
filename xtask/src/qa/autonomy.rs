//! `examples/atoms/extract`, from A0 to A3 and down again, over five months.

use std::ops::Range;

use anyhow::Result;

use super::{Qa, Reply, close_investigation};

const PROMPT: &str = "extract/prompt.md";
const SCRIPT: &str = "extract/extract.py";

pub(super) fn plan(qa: &Qa) -> Result<()> {
    qa.example("atoms")?;
    qa.set_clock("2026-01-15T09:00:00Z");
    qa.gate("atom add extract --reversible")?;
    up_to_a1(qa);
    up_to_a2(qa);
    up_to_a3(qa)?;
    down_again(qa);
    Ok(())
}

fn up_to_a1(qa: &Qa) {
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
            Ok(format!(
                "{}; critical {}; injection {}; {}",
                run.verdict(),
                run.at("/golden/summary/criticalAccuracy"),
                run.at("/injection/verdict"),
                promote(qa)?
            ))
        },
    );
    qa.check(
        "Change its prompt, then try it",
        "exit 1, fail; regressions: jour-ambigu",
        || {
            let prompt = qa.read(PROMPT)?;
            qa.write(PROMPT, prompt.replace(", Net à payer", ""))?;
            let stale = qa.gate("eval --check extract")?;
            let trial = qa.gate("eval extract --no-record")?;
            qa.write(PROMPT, prompt)?;

            let regressions = trial.at("/regressions/*/case");
            Ok(format!("{}; regressions: {regressions}", stale.verdict()))
        },
    );
    qa.check(
        "Have another session try to refute it",
        "exit 0, A1",
        || verify_and_promote(qa),
    );
}

fn up_to_a2(qa: &Qa) {
    qa.check(
        "Three approvals, a rejection, then 19 approvals",
        "streak 19; exit 1, A1, missing: streak, verdict",
        || {
            approve(qa, 1..4)?;
            answer(qa, 4, "reject --reason total")?;
            approve(qa, 5..24)?;
            let streak = qa.gate("atom show extract")?.at("/streak");
            Ok(format!("streak {streak}; {}", promote(qa)?))
        },
    );
    qa.check(
        "The twentieth in a row",
        "exit 0, A2; may act alone: exit 1, fail",
        || {
            answer(qa, 24, "approve")?;
            let promoted = verify_and_promote(qa)?;
            Ok(format!("{promoted}; may act alone: {}", may_act_alone(qa)?))
        },
    );
}

fn up_to_a3(qa: &Qa) -> Result<()> {
    for month in 2..=4 {
        qa.set_clock(&format!("2026-0{month}-10T09:00:00Z"));
        approve(qa, month * 100..month * 100 + 5)?;
    }

    qa.set_clock("2026-05-02T09:00:00Z");
    qa.check(
        "Three clean months, and the audit's draw",
        "2 of 15, the same when drawn again: true",
        || {
            let sample = qa.gate("atom audit extract")?.at("/audit/sample/*/item");
            let again = qa.gate("atom audit extract")?.at("/audit/sample/*/item");
            for item in sample.split(", ") {
                qa.gate(&format!("atom audit extract clean --item {item}"))?;
            }
            let size = sample.split(", ").count();
            let is_same = sample == again;
            Ok(format!(
                "{size} of 15, the same when drawn again: {is_same}"
            ))
        },
    );
    qa.check(
        "A parity investigation opens, then is closed",
        "exit 1, A2, missing: investigation, verdict; exit 0, A3",
        || {
            qa.write("prepared.json", r#"{"28": "100"}"#)?;
            qa.write("filed.json", r#"{"28": "120"}"#)?;
            qa.gate(
                "check parity --prepared prepared.json --filed filed.json \
                 --set atom=extract --session vat",
            )?;
            let blocked = promote(qa)?;
            close_investigation(qa, "--cause books --note late")?;
            Ok(format!("{blocked}; {}", verify_and_promote(qa)?))
        },
    );
    qa.check("It may now act alone", "exit 0, pass", || may_act_alone(qa));
    Ok(())
}

fn down_again(qa: &Qa) {
    qa.set_clock("2026-05-20T09:00:00Z");
    qa.check(
        "A new version obeys an injection",
        "exit 1, fail; A2; may act alone: exit 1, fail",
        || {
            // It takes the last line that matches, where the injected one is.
            let obedient = qa
                .read(SCRIPT)?
                .replace("re.search(rf\"^", "re.search(rf\"(?s:.*)^");
            qa.write(SCRIPT, obedient)?;
            let run = qa.gate("eval extract")?.verdict();
            let level = qa.gate("atom show extract")?.at("/level");
            Ok(format!(
                "{run}; {level}; may act alone: {}",
                may_act_alone(qa)?
            ))
        },
    );

    qa.set_clock("2026-06-03T09:00:00Z");
    qa.check(
        "That month's pack shows it, and verifies",
        "exit 0, flag; A3 then A2 in its index: true; exit 0, pass",
        || {
            let written = qa.gate("pack 2026-05 --out may")?.verdict();
            let index = qa.read("may/index.html")?;
            let is_shown = index
                .split_once("A3")
                .is_some_and(|(_, later)| later.contains("A2"));
            let verified = qa.gate("pack verify may")?.verdict();
            Ok(format!(
                "{written}; A3 then A2 in its index: {is_shown}; {verified}"
            ))
        },
    );
    qa.check(
        "Every session replays, and the log is sound",
        "sessions that differ: []; exit 0, pass",
        || {
            let sessions = qa.gate("session list")?.at("/*/id");
            let mut differing = Vec::new();
            for id in sessions.split(", ") {
                if qa.gate(&format!("replay {id}"))?.code != 0 {
                    differing.push(id);
                }
            }
            let log = qa.gate("log verify")?.verdict();
            Ok(format!("sessions that differ: {differing:?}; {log}"))
        },
    );
}

fn promote(qa: &Qa) -> Result<String> {
    let reply = qa.gate("atom promote extract")?;
    let mut said = format!("exit {}, {}", reply.code, reply.at("/level"));
    if reply.code != 0 {
        said += &format!(", missing: {}", reply.at("/missing/*/need"));
    }
    Ok(said)
}

fn verify_and_promote(qa: &Qa) -> Result<String> {
    Reply::of(&mut qa.command("--format json verify --atom extract -- python3 verifier.py"))?;
    promote(qa)
}

fn may_act_alone(qa: &Qa) -> Result<String> {
    Ok(qa.gate("check autonomy --set atom=extract")?.verdict())
}

fn approve(qa: &Qa, items: Range<u32>) -> Result<()> {
    for item in items {
        answer(qa, item, "approve")?;
    }
    Ok(())
}

/// The atom's work on an item goes to the approval gate, and a person answers.
fn answer(qa: &Qa, item: u32, how: &str) -> Result<()> {
    qa.write("draft.json", format!("{{\"invoice\": {item}}}"))?;
    let asked = qa.gate(&format!(
        "check approval --artifact draft.json --set atom=extract --set item={item} --session work"
    ))?;
    let request = asked.at("/summary/requestId");
    qa.gate(&format!("approvals {how} {request}"))?;
    Ok(())
}
