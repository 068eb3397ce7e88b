use gate_core::Artifact;
use serde_json::{Value, json};

use crate::{Firm, books, gaps, invoice};

fn firm_with(books: &Value) -> Firm {
    let mut firm = Firm::new();
    firm.request.snapshot = Some(Artifact::from_bytes("books.json", books.to_string()));
    firm
}

fn line(rate: f64, net: f64) -> Value {
    let vat = net * rate / 100.0;
    json!({"tva_tx": rate, "total_ht": net, "total_tva": vat, "total_ttc": net + vat})
}

#[tokio::test]
async fn the_firm_its_vat_and_its_deposits_are_shown() {
    let mut books = books(&[invoice(1, "AC-1"), invoice(2, "FA-2"), invoice(3, "FA-3")]);
    books["company"] = json!({"name": "Brume <SARL>", "idprof2": "999 123 458 00013"});
    books["invoices"][0]["type"] = 3.into();
    books["invoices"][0]["lines"] = json!([line(20.0, 100.0)]);
    books["invoices"][1]["lines"] = json!([line(20.0, -100.0), line(20.0, 200.0)]);
    books["invoices"][1]["lines"][0]["fk_remise_except"] = 7.into();
    books["discounts"] = json!([{"rowid": 7, "fk_facture_source": 1, "amount_ttc": 120}]);
    let mut bill = invoice(1, "SI-1");
    bill["vat_reverse_charge"] = 1.into();
    bill["total_tva"] = 0.into();
    bill["lines"] = json!([line(0.0, 60.0), line(0.0, 40.0)]);
    bill["lines"][0]["fk_product"] = 1.into();
    books["supplierinvoices"] = json!([bill]);
    books["products"] = json!([{"id": 1, "ref": "BOOK", "tva_tx": "5.500"}]);

    let firm = firm_with(&books);
    let pack = firm.pack().await;
    assert_eq!(
        json!(pack.description.firm),
        json!({"name": "Brume <SARL>", "siren": "999123458", "vatId": null})
    );
    let page = firm.read("index.html");
    for text in [
        ", SIREN 999123458.",
        "120.00 applied to FA-2",
        "120.00 deducted in its total: deposit AC-1",
    ] {
        assert!(page.contains(text), "{text}");
    }
    assert!(!page.contains("<SARL>"));

    let vat = firm.read("tables/vat.csv").replace('\u{a0}', " ");
    assert_eq!(
        Vec::from_iter(vat.lines().skip(1)),
        [
            "Customer invoices,20 %,200.00,40.00,,\"AC-1, FA-2\"",
            "Customer invoices,not broken down by the invoices' lines,100.00,20.00,,FA-3",
            "Supplier invoices,\"reverse charge, with no rate in the books\",40.00,0.00,,SI-1",
            "Supplier invoices,reverse charge at 5.5 %,60.00,0.00,3.30,SI-1",
        ]
    );
}

#[tokio::test]
async fn an_invoice_is_no_gap_until_it_falls_due() {
    let names = ["due", "later", "part", "closed"];
    let mut books = books(&Vec::from_iter(
        names.iter().zip(0..).map(|(name, id)| invoice(id, name)),
    ));
    for (index, day) in ["03-31", "04-01", "04-01", "04-01"].iter().enumerate() {
        books["invoices"][index]["date_lim_reglement"] = format!("2026-{day} 00:00:00").into();
    }
    books["invoices"][3]["status"] = 2.into();
    books["payments"] = json!({"invoices/2": [{"amount": 20, "typeline": "discount"}]});

    let firm = firm_with(&books);
    let pack = firm.pack().await;
    assert_eq!(
        names.map(|name| gaps(&pack, name)[1..].concat()),
        ["no-payment", "", "", "closed-unpaid"]
    );
    assert!(
        firm.read("index.html")
            .contains("100.00 not due until 2026-04-01")
    );
}

#[tokio::test]
async fn each_movement_leads_to_its_statement_line_or_is_a_gap() {
    let line = |id, day| json!({"id": id, "dateo": format!("2026-{day} 00:00:00"), "amount": -6});
    let mut books = books(&[]);
    books["banklines"] = json!({
        "1": [line(1, "03-05")], "2": [line(2, "03-05")], "3": [line(3, "02-05")],
        "4": [line(4, "03-05"), line(5, "03-20")],
    });
    let mut firm = firm_with(&books);
    for account in ["1", "4"] {
        let found =
            json!({"file": "in/m.zip/b.xml", "line": 9, "date": "2026-03-06", "amount": "-6.00"});
        let cleared = json!([{"books": ["/banklines/1/0"], "bank": [found]}]);
        let summary = json!({"account": account, "from": "2026-03-01", "to": "2026-03-15", "cleared": cleared});
        let snapshot = books.to_string();
        let files = [
            ("snapshot", "books", snapshot.as_bytes()),
            ("bank", "other.csv", b"Date"),
            ("bank", "in/m.zip", b"PK"),
        ];
        let check = json!({"gate": "reconcile", "summary": summary});
        firm.check("04-02", "s", check, &files).await;
    }

    let pack = firm.pack().await;
    assert_eq!(
        [1, 2, 3, 4].map(|id| gaps(&pack, &format!("Bank account {id}")).concat()),
        ["", "unreconciled-account", "", "unreconciled-account"]
    );
    let table = firm.read("tables/bank.csv");
    assert!(
        table.contains("reconciled with m.zip/b.xml | line 9: -6.00 on 2026-03-06"),
        "{table}"
    );
}

#[tokio::test]
async fn each_bill_of_a_manifest_is_tied_to_its_source() {
    let mut firm = firm_with(&books(&[invoice(1, "A-1"), invoice(2, "B-2")]));
    let field = |name, value| json!({"name": name, "value": value, "anchored": true});
    let bill = |number, total| {
        [
            field("supplier", "Acme"),
            field("number", number),
            field("total", total),
        ]
    };
    let fields = [bill("A-1", "99.00"), bill("B-2", "120.00")].concat();
    let check = json!({"gate": "provenance", "summary": {"fields": fields}});
    let files = [
        ("manifest", "m.json", b"[]".as_slice()),
        ("source", "b.txt", b"B-2"),
    ];
    firm.check("02-12", "s", check, &files).await;

    let pack = firm.pack().await;
    assert_eq!(gaps(&pack, "A-1"), ["no-source", "no-payment"]);
    assert_eq!(gaps(&pack, "B-2"), ["no-payment"]);
}
