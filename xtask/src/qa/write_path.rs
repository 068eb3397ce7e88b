//! `examples/month_end`: as it is, with its faulty manifest, and with an ERP that misbehaves.

use std::fs;

use anyhow::Result;

use super::{Qa, Reply};
use crate::workspace;

pub(super) fn plan(qa: &Qa) -> Result<()> {
    qa.example("month_end")?;
    let erp = fs::read_to_string(qa.path("erp.py"))?;
    // The verdict, the last stage, and the first rule that it raised.
    let ending = |run: Reply| -> Result<String> {
        let stages = run.at("/stages/*/name");
        let (rank, last) = stages.split(", ").enumerate().last().unwrap_or_default();
        let rule = run
            .json
            .pointer(&format!("/stages/{rank}/reports/0/findings/0/rule"))
            .and_then(|rule| rule.as_str());
        let rule = rule.map(|rule| format!("{rule}; ")).unwrap_or_default();
        Ok(format!(
            "{} at {last}; {rule}open requests {}",
            run.verdict(),
            qa.gate("approvals list")?
                .json
                .as_array()
                .map_or(0, Vec::len)
        ))
    };
    let with_erp = |from: &str, to: &str| {
        qa.write("erp.py", erp.replace(from, to))?;
        ending(qa.gate("run workflow.toml")?)
    };

    qa.check(
        "A manifest that reopens a validated invoice",
        "exit 1, fail at lint; manifest/mutates-validated; open requests 0",
        || {
            qa.write(
                "reopen.json",
                r#"[{"method": "POST", "path": "/invoices/1/settodraft", "body": {}}]"#,
            )?;
            ending(qa.gate("run workflow.toml --input manifest=reopen.json")?)
        },
    );
    qa.check(
        "A misread price",
        "exit 1, fail at provenance; provenance/unanchored; open requests 0",
        || ending(qa.gate("run workflow.toml --input manifest=faulty/manifest.json")?),
    );
    qa.check(
        "An ERP that books a cent more of VAT than was drafted",
        "exit 1, fail at delta; delta/mismatch; open requests 0",
        || {
            with_erp(
                "| priced(drafted))",
                "| priced(drafted) | {\"total_tva\": \"200.01\"})",
            )
        },
    );
    qa.check(
        "An ERP that pays again on a second pass",
        "exit 1, fail at replay; idempotent/changed; open requests 0",
        || with_erp("line.get(\"num_chq\") == number", "False"),
    );
    qa.write("erp.py", &erp)?;
    qa.check(
        "The example as it is",
        "exit 3, pending at approval; open requests 1",
        || ending(qa.gate("run workflow.toml --session february")?),
    );
    qa.check(
        "Approve it, resume with one HTML report, and replay",
        "11 checks, 11 passed; exit 0, pass",
        || {
            qa.gate(&format!(
                "approvals approve {}",
                qa.gate("approvals list")?.at("/0/id")
            ))?;
            let page = workspace::output(
                &mut qa.command("run workflow.toml --session february --resume --format html"),
            )?;
            let (checks, passed) = (
                page.matches("<section").count(),
                page.matches("<header class=\"pass\"").count(),
            );
            Ok(format!(
                "{checks} checks, {passed} passed; {}",
                qa.gate("replay february")?.verdict()
            ))
        },
    );
    qa.check(
        "A validated invoice is edited behind the journal's back",
        "exit 1, fail; FA2602-0001: 3,000.00 became 720.00, in no journal",
        || {
            qa.write(
                "after.json",
                fs::read_to_string(qa.path("books.json"))?
                    .replace("\"total_ttc\": \"3000.00\"", "\"total_ttc\": \"720.00\""),
            )?;
            let reply = qa.gate("check append-only --before books.json --after after.json")?;
            Ok(format!(
                "{}; {}",
                reply.verdict(),
                reply.at("/findings/0/message")
            ))
        },
    );
    Ok(())
}
