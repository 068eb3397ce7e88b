//! One invented invoice, as text, PDF and scan; and its payment at the bank.

use std::process::Command;

use anyhow::Result;
use serde_json::json;

use super::{Qa, Reply};
use crate::{invoice, workspace};

const STATEMENT: &str = "Compte courant

Date;Libellé;Débit;Crédit
13/02/2026;VIR FA-2026-0042;1 200,00;
14/02/2026;CB MARCHE;18,40;
";

pub(super) fn plan(qa: &Qa) -> Result<()> {
    qa.example("provenance")?;
    invoice(qa)?;
    payment(qa)
}

fn invoice(qa: &Qa) -> Result<()> {
    let truth = qa.read("claims.json")?;
    let pdf = invoice::pdf(1, "");
    qa.write("invoice.pdf", &pdf)?;
    let check = |source: &str, total: &str| {
        qa.write("claims.json", truth.replace("1200.00", total))?;
        qa.gate(&format!(
            "check provenance --claims claims.json --source {source}"
        ))
    };

    qa.check("Eight true fields, in the text", "exit 0, pass", || {
        Ok(check("invoice.txt", "1200.00")?.findings())
    });
    qa.check(
        "The same in the PDF, and the total's anchor",
        "exit 0, pass; page 1, box [461.0,259.2,530.1,270.2], Total TTC 1 200,00 EUR",
        || {
            let reply = check("invoice.pdf", "1200.00")?;
            let [page, bounds, quote] = ["page", "box", "quote"]
                .map(|key| reply.at(&format!("/summary/fields/5/anchor/{key}")));
            Ok(format!(
                "{}; page {page}, box {bounds}, {quote}",
                reply.findings()
            ))
        },
    );
    qa.check(
        "A total that is a cent off",
        "exit 1, fail; rules totals-differ, unanchored; nearest 1 200,00 EUR",
        || {
            let reply = check("invoice.pdf", "1200.01")?;
            let nearest = reply.at("/summary/fields/5/candidates/0/text");
            Ok(format!("{}; nearest {nearest}", rules(reply)))
        },
    );
    qa.write(
        "hidden.pdf",
        invoice::pdf(
            1,
            "1 g BT /F 11 Tf 350 400 Td (Total TTC 9 900,00 EUR) Tj ET",
        ),
    )?;
    qa.check(
        "A total that is only in white text",
        "exit 1, fail; rules totals-differ, unanchored, hidden-text",
        || check("hidden.pdf", "9900.00").map(rules),
    );
    qa.check(
        "An item claimed as the total",
        "exit 1, fail; rules totals-differ, misplaced",
        || check("invoice.pdf", "760.00").map(rules),
    );
    qa.write("cut.pdf", pdf.split_at(pdf.len() / 2).0)?;
    qa.check(
        "A truncated PDF",
        "exit 2, error; cannot read cut.pdf: it is cut short; get the file again",
        || {
            let reply = check("cut.pdf", "1200.00")?;
            Ok(reply.verdict_and("/error"))
        },
    );
    qa.check("A scan", "exit 0, flag; 8 by OCR", || {
        workspace::output(
            Command::new("pdftoppm")
                .args(["-r", "300", "-png", "-singlefile", "invoice.pdf", "scan"])
                .current_dir(qa.path("")),
        )?;
        let reply = check("scan.png --session scan", "1200.00")?;
        Ok(format!(
            "{}; {} by OCR",
            reply.verdict(),
            reply
                .at("/summary/fields/*/anchor/evidence")
                .matches("ocr")
                .count()
        ))
    });
    qa.check(
        "With no tesseract: that scan, then its replay",
        "exit 2, error; says how to install it: true; exit 0, pass",
        || {
            let bare = |line: &str| {
                Reply::of(qa.command(&format!("{line} --format json")).env("PATH", ""))
            };
            let reply = bare("check provenance --claims claims.json --source scan.png")?;
            let says_how = reply.at("/error").contains("apt install tesseract-ocr");
            Ok(format!(
                "{}; says how to install it: {says_how}; {}",
                reply.verdict(),
                bare("replay scan")?.verdict()
            ))
        },
    );
    qa.check("The approval card", "1 picture, 8 marks", || {
        let page =
            workspace::output(&mut qa.command(
                "check provenance --claims claims.json --source invoice.pdf --format html",
            ))?;
        Ok(format!(
            "{} picture, {} marks",
            page.matches("data:image/png").count(),
            page.matches("class=\"spot pass\"").count()
        ))
    });
    Ok(())
}

fn payment(qa: &Qa) -> Result<()> {
    qa.write("bank.csv", STATEMENT)?;
    let paid = |date: &str, from: &str| {
        let fields = [
            json!({"name": "amount", "kind": "amount", "value": "-1200.00"}),
            json!({"name": "date", "kind": "date", "value": date}),
        ];
        qa.write("paid.json", json!({"fields": fields}).to_string())?;
        qa.gate(&format!("check provenance --claims paid.json {from}"))
    };
    let feed = r#"--set feed=["cat","bank.csv"]"#;
    qa.check(
        "Its payment: in a saved statement, then in the feed",
        "exit 0, flag; provenance/not-fresh / exit 0, pass",
        || {
            Ok(format!(
                "{} / {}",
                paid("2026-02-13", "--source bank.csv")?.findings(),
                paid("2026-02-13", feed)?.findings()
            ))
        },
    );
    qa.check(
        "The amount of one line with the date of another",
        "exit 1, fail; provenance/misplaced at line 5",
        || Ok(paid("2026-02-14", feed)?.findings()),
    );
    Ok(())
}

/// `exit 1, fail; rules totals-differ, misplaced`.
fn rules(reply: Reply) -> String {
    let rules = reply.at("/findings/*/rule").replace("provenance/", "");
    format!("{}; rules {rules}", reply.verdict())
}
