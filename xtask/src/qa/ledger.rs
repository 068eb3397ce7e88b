//! The ledger gates on the books of `examples/month_end`, with what a person answers to each.

use std::fs;

use anyhow::Result;
use serde_json::json;

use super::Qa;

pub(super) fn plan(qa: &Qa) -> Result<()> {
    qa.example("month_end")?;
    let rules = |line: &str| -> Result<String> {
        let reply = qa.gate(line)?;
        let counts = reply
            .json
            .get("counts")
            .and_then(|counts| counts.as_object());
        Ok([reply.verdict()]
            .into_iter()
            .chain(counts.into_iter().flat_map(|counts| counts.keys().cloned()))
            .collect::<Vec<_>>()
            .join("; "))
    };
    let edit = |from: &str, to: &str, old: &str, new: &str| {
        qa.write(to, fs::read_to_string(qa.path(from))?.replace(old, new))
    };

    qa.check("A number is skipped; then the gap is explained", "exit 1, fail; numbering/gap / exit 0, pass", || {
        let invoice = |id: u32| json!({"id": id, "ref": format!("FA2602-{id:04}"), "status": "1", "type": "0", "date": 1_769_986_800, "total_ttc": "10"});
        qa.write("invoices.json", json!([1, 2, 4].map(invoice)).to_string())?;
        let (line, before) = ("check numbering --snapshot invoices.json", rules("check numbering --snapshot invoices.json")?);
        qa.gate(&format!("ack {} --reason voided", qa.gate(line)?.at("/findings/0/id")))?;
        Ok(format!("{before} / {}", qa.gate(line)?.verdict()))
    });

    let filing = "check filing --prepared ca3.json --set declaration=CA3";
    qa.check(
        "A first CA3, before and after an expert's sign-off",
        "exit 3, pending / exit 0, pass",
        || {
            let before = qa.gate(filing)?.verdict();
            qa.gate("signoff CA3 --by expert")?;
            Ok(format!("{before} / {}", qa.gate(filing)?.verdict()))
        },
    );
    qa.check(
        "A box is filed one euro off, twice; then the cause is given",
        "exit 1, fail; investigations open 1 / 0",
        || {
            edit("ca3-filed.csv", "off.csv", "19;;200", "19;;201")?;
            let parity = || qa.gate("check parity --prepared ca3.json --filed off.csv");
            let open = || {
                anyhow::Ok(
                    qa.gate("investigation list")?
                        .json
                        .as_array()
                        .map_or(0, Vec::len),
                )
            };
            let (verdict, before) = (parity().and_then(|_| parity())?.verdict(), open()?);
            qa.gate(&format!(
                "investigation close {} --cause books",
                qa.gate("investigation list")?.at("/0/id")
            ))?;
            Ok(format!(
                "{verdict}; investigations open {before} / {}",
                open()?
            ))
        },
    );

    let reconcile = |bank: &str| format!("check reconcile --bank {bank} --snapshot books.json");
    qa.check(
        "The bank shows a payment that is not booked",
        "exit 1, fail; reconcile/bank-only",
        || rules(&reconcile("statement.csv")),
    );
    qa.check("A receipt reaches the bank three weeks late; then a person matches it", "exit 1, fail / exit 0, pass", || {
        qa.write("late.csv", "Solde au 01/02/2026;5 000,00\nDate;Libellé;Débit;Crédit\n26/02/2026;REMISE CHEQUE;;3 000,00\nSolde au 28/02/2026;8 000,00\n")?;
        let before = qa.gate(&reconcile("late.csv"))?;
        let text = before.at("/findings");
        let id = |side: &str| text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').find(|word| word.starts_with(side) && word.len() > 15).unwrap_or_default();
        qa.gate(&format!("match {} --with {} --reason late", id("bank-"), id("book-")))?;
        Ok(format!("{} / {}", before.verdict(), qa.gate(&reconcile("late.csv"))?.verdict()))
    });

    qa.check("A booked supplier invoice, as claims, against its original", "exit 0, pass; 5 fields", || {
        let booked = r#""supplierinvoices": [{"id": "1", "ref": "SI2601-0001", "ref_supplier": "FA-2026-0042", "status": "1", "type": 0,
            "socid": "2", "date": 1768258800, "total_ht": "1000.00", "total_tva": "200.00", "total_ttc": "1200.00"}]"#;
        edit("books.json", "booked.json", "\"supplierinvoices\": []", booked)?;
        qa.write("claims.json", qa.gate("dolibarr claims --snapshot booked.json --ref SI2601-0001")?.json.to_string())?;
        let reply = qa.gate("check provenance --claims claims.json --source invoice.txt")?;
        Ok(format!("{}; {} fields", reply.verdict(), reply.at("/summary/fields/*/anchored").matches("true").count()))
    });
    Ok(())
}
