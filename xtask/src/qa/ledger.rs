//! The ledger gates on the books of `examples/month_end`, with what a person answers to each.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Qa, close_investigation};

const LATE_RECEIPT: &str = "Solde au 01/02/2026;5 000,00
Date;Libellé;Débit;Crédit
26/02/2026;REMISE CHEQUE;;3 000,00
Solde au 28/02/2026;8 000,00
";

const BOOKED: &str = r#""supplierinvoices": [{
    "id": "1", "ref": "SI2601-0001", "ref_supplier": "FA-2026-0042", "status": "1", "type": 0,
    "socid": "2", "date": 1768258800,
    "total_ht": "1000.00", "total_tva": "200.00", "total_ttc": "1200.00"
}]"#;

pub(super) fn plan(qa: &Qa) -> Result<()> {
    qa.example("month_end")?;
    qa.check(
        "A number is skipped; then the gap is explained",
        "exit 1, fail; numbering/gap / exit 0, pass",
        || skipped_number(qa),
    );
    qa.check(
        "A first CA3, before and after an expert's sign-off",
        "exit 3, pending / exit 0, pass",
        || first_filing(qa),
    );
    qa.check(
        "A box is filed one euro off, twice; then the cause is given",
        "exit 1, fail; investigations open 1 / 0",
        || wrong_box(qa),
    );
    qa.check(
        "The bank shows a payment that is not booked",
        "exit 1, fail; reconcile/bank-only",
        || {
            rules(
                qa,
                "check reconcile --bank statement.csv --snapshot books.json",
            )
        },
    );
    qa.check(
        "A receipt reaches the bank three weeks late; then a person matches it",
        "exit 1, fail / exit 0, pass",
        || late_receipt(qa),
    );
    qa.check(
        "A booked supplier invoice, as claims, against its original",
        "exit 0, pass; 5 fields",
        || booked_invoice(qa),
    );
    Ok(())
}

fn skipped_number(qa: &Qa) -> Result<String> {
    let invoices = [1, 2, 4].map(|id| {
        json!({
            "id": id,
            "ref": format!("FA2602-{id:04}"),
            "status": "1",
            "type": "0",
            "date": 1_769_986_800,
            "total_ttc": "10",
        })
    });
    qa.write("invoices.json", json!(invoices).to_string())?;

    let check = "check numbering --snapshot invoices.json";
    let before = rules(qa, check)?;
    let gap = qa.gate(check)?.at("/findings/0/id");
    qa.gate(&format!("ack {gap} --reason voided"))?;
    Ok(format!("{before} / {}", qa.gate(check)?.verdict()))
}

fn first_filing(qa: &Qa) -> Result<String> {
    let check = "check filing --prepared ca3.json --set declaration=CA3";
    let before = qa.gate(check)?.verdict();
    qa.gate("signoff CA3 --by expert")?;
    Ok(format!("{before} / {}", qa.gate(check)?.verdict()))
}

fn wrong_box(qa: &Qa) -> Result<String> {
    let filed = qa.read("ca3-filed.csv")?;
    qa.write("off.csv", filed.replace("19;;200", "19;;201"))?;
    let check = "check parity --prepared ca3.json --filed off.csv";
    qa.gate(check)?;
    let verdict = qa.gate(check)?.verdict();

    let before = qa.gate("investigation list")?.count("");
    close_investigation(qa, "--cause books")?;
    let after = qa.gate("investigation list")?.count("");
    Ok(format!("{verdict}; investigations open {before} / {after}"))
}

fn late_receipt(qa: &Qa) -> Result<String> {
    qa.write("late.csv", LATE_RECEIPT)?;
    let check = "check reconcile --bank late.csv --snapshot books.json";
    let before = qa.gate(check)?;

    let findings = before.at("/findings");
    let bank = line_id(&findings, "bank-");
    let book = line_id(&findings, "book-");
    qa.gate(&format!("match {bank} --with {book} --reason late"))?;
    Ok(format!(
        "{} / {}",
        before.verdict(),
        qa.gate(check)?.verdict()
    ))
}

/// The first id with this prefix. An id is a long word, which the rule `bank-only` is not.
fn line_id<'a>(findings: &'a str, prefix: &str) -> &'a str {
    let mut words = findings.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    words
        .find(|word| word.starts_with(prefix) && word.len() > 15)
        .unwrap_or_default()
}

fn booked_invoice(qa: &Qa) -> Result<String> {
    let books = qa.read("books.json")?;
    qa.write(
        "booked.json",
        books.replace(r#""supplierinvoices": []"#, BOOKED),
    )?;
    let claims = qa.gate("dolibarr claims --snapshot booked.json --ref SI2601-0001")?;
    qa.write("claims.json", claims.json.to_string())?;

    let reply = qa.gate("check provenance --claims claims.json --source invoice.txt")?;
    let anchored = reply
        .at("/summary/fields/*/anchored")
        .matches("true")
        .count();
    Ok(format!("{}; {anchored} fields", reply.verdict()))
}

/// A check's verdict, then each rule that it raised.
fn rules(qa: &Qa, line: &str) -> Result<String> {
    let reply = qa.gate(line)?;
    let mut said = vec![reply.verdict()];
    if let Some(counts) = reply.json.get("counts").and_then(Value::as_object) {
        said.extend(counts.keys().cloned());
    }
    Ok(said.join("; "))
}
