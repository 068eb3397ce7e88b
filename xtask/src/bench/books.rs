//! The gates that read an ERP's books, on a month of 20,000 invoices against one of 2,000.

use anyhow::{Result, ensure};
use serde_json::{Map, Value, json};

use super::{Bench, Measure, Targets};

pub(super) const SIZES: [usize; 2] = [2_000, 20_000];
/// Midnight in Paris on 1 February 2026.
const FIRST_DAY: usize = 1_769_900_400;
/// A real invoice has about 135 keys, most of them empty.
const EMPTY_KEYS: usize = 120;
/// A gate, and its inputs. `N` is the number of invoices.
const CHECKS: [(&str, &str); 6] = [
    ("append-only", "--before N.json --after N.json"),
    ("coherence", "--fec N.fec.txt --snapshot N.json"),
    ("idempotent", "--before N.json --after N.json"),
    ("numbering", "--snapshot N.json"),
    ("reconcile", "--bank N.csv --snapshot N.json"),
    (
        "vat",
        "--prepared N.ca3.json --snapshot N.json --set period=2026-02 --set basis=receipts",
    ),
];

pub(super) fn run(bench: &Bench, targets: &mut Targets) -> Result<()> {
    for count in SIZES {
        let month = Month::of(count);
        bench.write(&format!("{count}.json"), month.snapshot.to_string())?;
        bench.write(&format!("{count}.csv"), month.statement)?;
        bench.write(&format!("{count}.fec.txt"), fec(count))?;
        bench.write(&format!("{count}.ca3.json"), vat_return(count).to_string())?;
    }

    for (gate, inputs) in CHECKS {
        let checks = SIZES.map(|count| {
            let inputs = inputs.replace('N', &count.to_string());
            bench.gate(&format!("check {gate} {inputs} --format json"))
        });
        let [small, large] = Measure::side_by_side(checks, 5)?;
        let verdict = large.at("/verdict")?;
        ensure!(
            verdict == "pass" || verdict == "flag",
            "{gate} gave {verdict} on sound books"
        );

        large.show(&format!("{gate}, 20,000 invoices"));
        targets.linear(
            &format!("CPU of {gate}, 20,000 against 2,000"),
            large.cpu / small.cpu,
        );
    }
    Ok(())
}

/// The FEC of a [`Month`]. No voucher names its bank line, so each is sought by date and amount.
fn fec(count: usize) -> String {
    let mut file = crate::fec::COLUMNS.join("|") + "\n";
    for id in 1..=count {
        let Invoice {
            number, net, total, ..
        } = Invoice::new(id);
        let date = format!("202602{:02}", (id - 1) * 28 / count + 1);
        for (journal, account, debit, credit) in [
            ("VT", "411|Clients|C1|Client", total, 0),
            ("VT", "706|Ventes||", 0, net),
            ("VT", "44571|TVA||", 0, total - net),
            ("BQ", "512|Banque||", total, 0),
            ("BQ", "411|Clients|C1|Client", 0, total),
        ] {
            file += &format!(
                "{journal}|{journal}|{id}|{date}|{account}|{number}|{date}|Abonnement|{debit}|\
                 {credit}|||{date}||\n"
            );
        }
    }
    file
}

/// The CA3 of a [`Month`].
fn vat_return(count: usize) -> Value {
    let base: usize = (1..=count).map(|id| Invoice::new(id).net).sum();
    let tax = base / 5;
    json!({"A1": base, "08": {"base": base, "tax": tax}, "16": tax, "28": tax})
}

/// A month of paid invoices, and the bank's statement of it.
pub(super) struct Month {
    pub snapshot: Value,
    pub statement: String,
}

impl Month {
    pub fn of(count: usize) -> Self {
        let mut invoices = Vec::new();
        let mut payments = Map::new();
        let mut bank_lines = Vec::new();
        let mut statement = "Solde au 01/02/2026;0,00\nDate;Libellé;Montant\n".to_owned();
        for id in 1..=count {
            let day = (id - 1) * 28 / count + 1;
            let date = FIRST_DAY + (day - 1) * 86_400;
            let invoice = Invoice::new(id);
            let total = invoice.total;

            invoices.push(invoice.paid_on(date));
            let payment = json!({
                "ref": format!("PAY-{id}"),
                "amount": total,
                "date": format!("2026-02-{day:02} 00:00:00"),
                "fk_bank_line": id,
            });
            payments.insert(format!("invoices/{id}"), json!([payment]));
            bank_lines.push(json!({"id": id, "fk_account": "1", "dateo": date, "amount": total}));

            let label = if id % 2 == 0 {
                &invoice.number
            } else {
                "CLIENT"
            };
            statement += &format!("{day:02}/02/2026;VIR {label};{total},00\n");
        }

        let snapshot = json!({
            "timezone": "Europe/Paris",
            "thirdparties": [{"id": "1"}],
            "invoices": invoices,
            "supplierinvoices": [],
            "documents": [],
            "payments": payments,
            "banklines": {"1": bank_lines},
        });
        Self {
            snapshot,
            statement,
        }
    }
}

/// An invoice of one line, in whole euros. Amounts recur, as subscriptions do.
pub(super) struct Invoice {
    pub id: usize,
    pub number: String,
    pub net: usize,
    pub total: usize,
}

impl Invoice {
    pub fn new(id: usize) -> Self {
        let net = (id % 50 + 1) * 10;
        Self {
            id,
            number: format!("FA2602-{id:04}"),
            net,
            total: net + net / 5,
        }
    }

    /// As a snapshot lists it.
    pub fn listed(&self, status: &str, date: usize) -> Value {
        let vat = self.total - self.net;
        let line = json!({
            "id": self.id,
            "desc": "Subscription",
            "product_type": 1,
            "qty": 1,
            "subprice": self.net,
            "tva_tx": 20,
            "total_ht": self.net,
            "total_tva": vat,
            "total_ttc": self.total,
        });
        json!({
            "id": self.id,
            "ref": self.number,
            "status": status,
            "type": "0",
            "socid": "1",
            "date": date,
            "total_ht": self.net,
            "total_tva": vat,
            "total_ttc": self.total,
            "lines": [line],
        })
    }

    /// Listed as paid, with as many keys as a real one.
    fn paid_on(&self, date: usize) -> Value {
        let mut invoice = self.listed("2", date);
        if let Some(keys) = invoice.as_object_mut() {
            keys.extend((0..EMPTY_KEYS).map(|nth| (format!("unused_{nth}"), Value::Null)));
        }
        invoice
    }
}
