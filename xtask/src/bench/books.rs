use std::{fmt::Write, fs};

use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};

use super::{Bench, Measure};

const SIZES: [usize; 2] = [2_000, 20_000];
/// Midnight in Paris on 1 February 2026.
const FIRST_DAY: usize = 1_769_900_400;
/// A real invoice has about 135 keys, most of them empty.
const EMPTY_KEYS: usize = 120;

/// A month of paid invoices, and the bank's statement of it. Amounts recur, as subscriptions do.
pub(super) fn books(count: usize) -> Result<(Value, String)> {
    let (mut invoices, mut payments, mut lines) = (Vec::new(), Map::new(), Vec::new());
    let mut statement = "Solde au 01/02/2026;0,00\nDate;Libellé;Montant\n".to_owned();
    for id in 1..=count {
        let (day, total, number) = (
            (id - 1) * 28 / count,
            (id % 50 + 1) * 12,
            format!("FA2602-{id:04}"),
        );
        let (date, [net, vat]) = (FIRST_DAY + day * 86_400, [total / 6 * 5, total / 6]);
        let line = json!({"id": id, "desc": "Subscription", "qty": 1, "subprice": net, "tva_tx": 20, "total_ht": net, "total_tva": vat, "total_ttc": total});
        let mut invoice = json!({"id": id, "ref": number, "status": "2", "type": "0", "socid": "1", "date": date,
            "total_ht": net, "total_tva": vat, "total_ttc": total, "lines": [line]});
        invoice.as_object_mut().into_iter().for_each(|keys| {
            keys.extend((0..EMPTY_KEYS).map(|nth| (format!("unused_{nth}"), Value::Null)))
        });
        invoices.push(invoice);
        let paid = format!("2026-02-{:02} 00:00:00", day + 1);
        payments.insert(
            format!("invoices/{id}"),
            json!([{"ref": format!("PAY-{id}"), "amount": total, "date": paid, "fk_bank_line": id}]),
        );
        lines.push(json!({"id": id, "fk_account": "1", "dateo": date, "amount": total}));
        writeln!(
            statement,
            "{:02}/02/2026;VIR {};{total},00",
            day + 1,
            if id % 2 == 0 { &number } else { "CLIENT" }
        )?;
    }
    let books = json!({"timezone": "Europe/Paris", "thirdparties": [{"id": "1"}], "invoices": invoices, "supplierinvoices": [],
        "documents": [], "payments": payments, "banklines": {"1": lines}});
    Ok((books, statement))
}

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    for count in SIZES {
        let (books, statement) = books(count)?;
        fs::write(
            bench.folder().join(format!("{count}.json")),
            books.to_string(),
        )?;
        fs::write(bench.folder().join(format!("{count}.csv")), statement)?;
    }
    for line in [
        "append-only --before N.json --after N.json",
        "idempotent --before N.json --after N.json",
        "numbering --snapshot N.json",
        "reconcile --bank N.csv --snapshot N.json",
    ] {
        let check = |count: usize| {
            let mut gate = bench.gate();
            gate.args(["check", "--format", "json"])
                .args(line.replace('N', &count.to_string()).split(' '));
            gate
        };
        let ([small, large], gate) = (
            Measure::side_by_side(SIZES.map(check), 5)?,
            line.split(' ').next().unwrap_or_default(),
        );
        let verdict = serde_json::from_str::<Value>(&large.printed)?
            .get("verdict")
            .cloned()
            .unwrap_or_default();
        ensure!(
            verdict == "pass" || verdict == "flag",
            "{gate} gave {verdict} on sound books"
        );
        large.show(&format!("{gate}, 20,000 invoices"));
        bench.target(
            &format!("CPU of {gate}, 20,000 against 2,000"),
            large.cpu / small.cpu,
            12.0,
        );
    }
    Ok(())
}
