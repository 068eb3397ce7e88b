//! `examples/month_end`: as it is, with its faulty manifest, and with an ERP that misbehaves.

use anyhow::Result;

use super::{Qa, approve_first};
use crate::workspace;

pub(super) fn plan(qa: &Qa) -> Result<()> {
    qa.example("month_end")?;
    let erp = qa.read("erp.py")?;
    let with_erp = |from: &str, to: &str| {
        qa.write("erp.py", erp.replace(from, to))?;
        run(qa, "")
    };

    qa.check(
        "A manifest that reopens a validated invoice",
        "exit 1, fail at lint; manifest/mutates-validated; open requests 0",
        || {
            qa.write(
                "reopen.json",
                r#"[{"method": "POST", "path": "/invoices/1/settodraft", "body": {}}]"#,
            )?;
            run(qa, "--input manifest=reopen.json")
        },
    );
    qa.check(
        "A misread price",
        "exit 1, fail at provenance; provenance/unanchored; open requests 0",
        || run(qa, "--input manifest=faulty/manifest.json"),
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
        || run(qa, "--session february"),
    );
    qa.check(
        "Approve it, resume with one HTML report, and replay",
        "13 checks, 13 passed; exit 0, pass",
        || {
            approve_first(|line| qa.gate(line))?;
            let page = workspace::output(
                &mut qa.command("run workflow.toml --session february --resume --format html"),
            )?;
            let checks = page.matches("<section").count();
            let passed = page.matches("<header class=\"pass\"").count();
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
            let books = qa.read("books.json")?;
            let edited = books.replace(r#""total_ttc": "3000.00""#, r#""total_ttc": "720.00""#);
            qa.write("after.json", edited)?;
            let reply = qa.gate("check append-only --before books.json --after after.json")?;
            Ok(reply.verdict_and("/findings/0/message"))
        },
    );
    Ok(())
}

/// Runs the workflow. Gives its verdict, its last stage, the first rule that this stage raised, and
/// how many requests are open.
fn run(qa: &Qa, options: &str) -> Result<String> {
    let run = qa.gate(&format!("run workflow.toml {options}"))?;
    let last = format!("/stages/{}", run.count("/stages").saturating_sub(1));
    let mut said = format!("{} at {}", run.verdict(), run.at(&format!("{last}/name")));

    let findings = format!("{last}/reports/0/findings");
    if run.count(&findings) > 0 {
        said += &format!("; {}", run.at(&format!("{findings}/0/rule")));
    }
    let open = qa.gate("approvals list")?.count("");
    Ok(format!("{said}; open requests {open}"))
}
