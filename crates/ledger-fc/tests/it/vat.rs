use gate_core::{Artifact, Report, Scope, Severity, Verdict};
use gate_engine::{Check, Engine, Registry};
use gate_ledger_fc::vat::VatGate;
use serde_json::{Value, json};

const GOODS: u8 = 0;
const SERVICE: u8 = 1;

/// Books in which each party is named by its country, and each invoice by its id.
struct Books(Value);

impl Books {
    fn new() -> Self {
        let parties = [
            json!({"id": "FR", "name": "Tuilerie Évrard", "country_code": "FR"}),
            json!({"id": "DE", "name": "Holz", "country_code": "DE", "tva_intra": "DE999999999"}),
            json!({"id": "IT", "name": "Rossi", "country_code": "IT"}),
            json!({"id": "US", "name": "Cloud", "country_code": "US"}),
            json!({"id": "??", "name": "Nowhere"}),
        ];
        Self(
            json!({"thirdparties": parties, "invoices": [], "supplierinvoices": [], "payments": {}}),
        )
    }

    /// Adds a sale, or a bill if its id begins with `S`. A line is a nature, a net and a rate.
    fn add(&mut self, id: &str, party: &str, day: &str, lines: &[(u8, f64, f64)]) -> &mut Value {
        let vat = |net: f64, rate: f64| (net * rate).round() / 100.0;
        let net: f64 = lines.iter().map(|line| line.1).sum();
        let tax: f64 = lines.iter().map(|line| vat(line.1, line.2)).sum();
        let lines = Vec::from_iter(lines.iter().map(|&(nature, net, rate)| {
            json!({"product_type": nature, "tva_tx": rate, "total_ht": net, "total_tva": vat(net, rate)})
        }));
        let list = self.0[route(id)].as_array_mut().unwrap();
        list.push(json!({
            "id": id, "ref": id, "socid": party, "date": format!("2027-{day}"), "status": 1,
            "type": if net < 0.0 { 2 } else { 0 }, "lines": lines,
            "total_ht": format!("{net:.2}"), "total_tva": format!("{tax:.2}"),
            "total_ttc": format!("{:.2}", net + tax),
        }));
        list.last_mut().unwrap()
    }

    fn pay(&mut self, id: &str, day: &str, amount: i32) {
        self.settle(
            id,
            json!({"amount": amount, "date": format!("2027-{day}"), "type": "VIR"}),
        );
    }

    fn apply(&mut self, id: &str, credit: &str, amount: i32) {
        self.settle(
            id,
            json!({"amount": amount, "ref": credit, "typeline": "discount"}),
        );
    }

    fn settle(&mut self, id: &str, row: Value) {
        let payments = self.0["payments"].as_object_mut().unwrap();
        let rows = payments
            .entry(format!("{}/{id}", route(id)))
            .or_insert(json!([]));
        rows.as_array_mut().unwrap().push(row);
    }

    /// `prepared` is such as `08=20 16=20`. By default it is January's, on receipts.
    async fn check(&self, prepared: &str, settings: Value) -> Report {
        run(self.request(prepared, settings)).await
    }

    fn request(&self, prepared: &str, settings: Value) -> Check {
        let prepared = prepared.replace(' ', "\n").replace('=', ";");
        let mut check = Check::new("vat")
            .input("prepared", Artifact::from_bytes("prepared", prepared))
            .input(
                "snapshot",
                Artifact::from_bytes("books", self.0.to_string()),
            )
            .set("period", "2027-01")
            .set("basis", "receipts");
        for (key, value) in settings.as_object().unwrap() {
            check = check.set(key, value.clone());
        }
        check
    }

    /// The boxes that are no totals, before rounding.
    async fn boxes(&self, settings: Value) -> String {
        let report = self.check("16=0", settings).await;
        assert_eq!(report.error, None);
        assert_eq!(report.outcome.summary["unclassified"], json!([]));
        let mut boxes = Vec::new();
        for (name, filled) in report.outcome.summary["boxes"].as_object().unwrap() {
            if let Some(exact) = filled["exact"].as_str() {
                boxes.push(format!("{name}={}", exact.trim_end_matches(".00")).replace(' ', "_"));
            }
        }
        boxes.sort_by_key(|text| text.replace('=', " "));
        boxes.join(" ")
    }
}

fn route(id: &str) -> &'static str {
    if id.starts_with('S') {
        "supplierinvoices"
    } else {
        "invoices"
    }
}

async fn run(check: Check) -> Report {
    let engine = Engine::new(Registry::new().with(VatGate));
    engine.check(check, &Scope::default()).await
}

fn faults(report: &Report) -> Vec<&str> {
    assert_eq!(report.error, None);
    let findings = report.outcome.findings.iter();
    let faults = findings.filter(|finding| finding.severity != Severity::Info);
    faults.map(|finding| finding.rule.as_str()).collect()
}

#[tokio::test]
async fn a_return_that_only_adds_up_fails_and_each_box_opens_to_its_invoices() {
    let mut books = Books::new();
    books.add("F1", "FR", "01-01", &[(GOODS, 1000.0, 20.0)]);
    books.add("F2", "FR", "01-31", &[(GOODS, 500.0, 20.0)]);
    books.add("F3", "FR", "02-01", &[(GOODS, 700.0, 20.0)]);

    let right = books
        .check("A1=1500 08_base=1500 08=300 16=300 28=300", json!({}))
        .await;
    assert_eq!(right.verdict(), Verdict::Pass);
    assert_eq!(
        right.outcome.summary["boxes"]["08"]["invoices"],
        json!([{"ref": "F1", "amount": "200.00"}, {"ref": "F2", "amount": "100.00"}])
    );
    let table = right.outcome.tables.last().unwrap();
    assert_eq!(
        (table.title.as_str(), table.rows.len()),
        ("Box 08: VAT at 20 %", 2)
    );

    let quarter = "A1=2200 08_base=2200 08=440 16=440 28=440";
    assert_eq!(
        faults(&books.check(quarter, json!({})).await),
        ["vat/mismatch"; 3]
    );
    for period in [json!("2027-Q1"), json!("t1 2027"), json!(2027)] {
        let report = books.check(quarter, json!({"period": period})).await;
        assert_eq!(report.verdict(), Verdict::Pass);
    }

    let nil = json!({"period": "03/2027"});
    assert_eq!(
        books.check("16=0", nil.clone()).await.verdict(),
        Verdict::Pass
    );
    assert_eq!(
        faults(&books.check("16=9 28=9", nil.clone()).await),
        ["vat/total"]
    );
    assert_eq!(
        faults(&books.check("16=0 2O=9", nil).await),
        ["vat/unknown-box"]
    );
}

#[tokio::test]
async fn services_wait_for_payment_on_receipts_and_goods_never_do() {
    let mut books = Books::new();
    books.add(
        "F1",
        "FR",
        "01-10",
        &[(GOODS, 100.0, 10.0), (SERVICE, 1000.0, 20.0)],
    );
    books.pay("F1", "01-20", 400);
    books.pay("F1", "02-20", 1000);
    books.add("S1", "FR", "01-10", &[(SERVICE, 300.0, 20.0)]);
    books.pay("S1", "02-03", 360);

    let january = "08=61.07 08_base=305.34 9B=10 9B_base=100 A1=405.34";
    assert_eq!(books.boxes(json!({})).await, january);
    assert_eq!(
        books.boxes(json!({"period": "2027-02"})).await,
        "08=138.93 08_base=694.66 20=60 A1=694.66"
    );
    assert_eq!(
        books.boxes(json!({"basis": "invoices"})).await,
        "08=200 08_base=1000 20=60 9B=10 9B_base=100 A1=1100"
    );
    for settings in [
        json!({"on_debits": "tuilerie evrard"}),
        json!({"purchase_basis": "invoices"}),
    ] {
        assert!(books.boxes(settings).await.contains("20=60"));
    }
}

#[tokio::test]
async fn a_deposit_is_taxed_once_when_it_is_paid() {
    for is_a_line in [true, false] {
        let mut books = Books::new();
        books.add("D1", "FR", "01-05", &[(SERVICE, 300.0, 20.0)])["type"] = json!(3);
        books.pay("D1", "02-01", 360);
        if is_a_line {
            let lines = [(GOODS, -300.0, 20.0), (SERVICE, 1000.0, 20.0)];
            books.add("F1", "FR", "03-01", &lines)["lines"][0]["fk_remise_except"] = json!(1);
        } else {
            books.add("F1", "FR", "03-01", &[(SERVICE, 1000.0, 20.0)]);
            books.apply("F1", "D1", 360);
        }
        books.pay("F1", "04-01", 840);

        let deposit = "08=60 08_base=300 A1=300";
        let rest = "08=140 08_base=700 A1=700";
        for (basis, months) in [
            ("receipts", ["", deposit, "", rest]),
            ("invoices", ["", deposit, rest, ""]),
        ] {
            for (boxes, month) in months.into_iter().zip(1..) {
                let settings = json!({"basis": basis, "period": format!("2027-{month}")});
                assert_eq!(books.boxes(settings).await, boxes, "{basis} {month}");
            }
        }
    }
}

#[tokio::test]
async fn a_credit_note_on_receipts_counts_when_it_is_refunded_and_is_no_payment() {
    let mut books = Books::new();
    books.add(
        "F1",
        "FR",
        "01-05",
        &[(SERVICE, 1000.0, 20.0), (SERVICE, 100.0, 10.0)],
    );
    books.add("C1", "FR", "01-06", &[(SERVICE, -100.0, 10.0)]);
    books.apply("F1", "C1", 110);
    books.pay("F1", "01-20", 1200);
    books.add("C2", "FR", "01-25", &[(SERVICE, -50.0, 20.0)]);
    books.pay("C2", "02-02", -60);

    assert_eq!(books.boxes(json!({})).await, "08=200 08_base=1000 A1=1000");
    assert_eq!(
        books.boxes(json!({"period": "2027-02"})).await,
        "21=10 B5=50"
    );
}

#[tokio::test]
async fn a_refund_from_a_supplier_is_paid_back_whatever_its_sign() {
    for amount in [-120, 120] {
        let mut books = Books::new();
        books.add("S1", "FR", "01-05", &[(SERVICE, -100.0, 20.0)]);
        books.pay("S1", "01-06", amount);
        assert_eq!(books.boxes(json!({})).await, "15=20");
    }
}

#[tokio::test]
async fn credit_notes_are_shown_apart_or_netted() {
    let mut books = Books::new();
    books.add("F1", "FR", "01-05", &[(GOODS, 1000.0, 20.0)]);
    books.add("C1", "FR", "01-06", &[(GOODS, -100.0, 20.0)]);
    books.add("S1", "FR", "01-07", &[(GOODS, 200.0, 20.0)]);
    books.add("S2", "FR", "01-08", &[(GOODS, -50.0, 20.0)]);

    for (prepared, verdict) in [
        (
            "A1=1000 B5=100 08_base=1000 08=200 15=10 16=210 20=40 21=20 23=60 28=150",
            Verdict::Pass,
        ),
        (
            "A1=900 08_base=900 08=180 16=180 20=30 23=30 28=150",
            Verdict::Pass,
        ),
        (
            "A1=900 B5=100 08_base=900 08=180 16=180 20=30 21=20 23=50 28=130",
            Verdict::Fail,
        ),
        (
            "A1=900 08_base=900 08=180 16=180 20=40 23=40 28=140",
            Verdict::Fail,
        ),
    ] {
        assert_eq!(
            books.check(prepared, json!({})).await.verdict(),
            verdict,
            "{prepared}"
        );
    }
}

#[tokio::test]
async fn trade_abroad_and_reverse_charge_have_their_own_lines() {
    for (id, party, nature, is_marked, settings, boxes) in [
        ("F1", "DE", GOODS, 0, json!({}), "F2=100"),
        ("F1", "DE", SERVICE, 0, json!({}), "E2=100"),
        ("F1", "US", GOODS, 0, json!({}), "E1=100"),
        ("F1", "FR", GOODS, 0, json!({"exempt": "F1"}), "E2=100"),
        ("S1", "FR", SERVICE, 0, json!({}), ""),
        ("S1", "US", SERVICE, 0, json!({"exempt": ["Cloud"]}), ""),
        (
            "S1",
            "DE",
            GOODS,
            1,
            json!({}),
            "08=20 08_base=100 17=20 20=20 B2=100",
        ),
        (
            "S1",
            "DE",
            SERVICE,
            1,
            json!({}),
            "08=20 08_base=100 20=20 A3=100",
        ),
        (
            "S1",
            "US",
            SERVICE,
            0,
            json!({"reverse_charge": "Cloud"}),
            "08=20 08_base=100 20=20 A3=100",
        ),
        (
            "S1",
            "US",
            GOODS,
            0,
            json!({"reverse_charge": "S1"}),
            "20=20 24=20 A4=100 I1=20 I1_base=100",
        ),
        ("S1", "FR", SERVICE, 1, json!({}), ""),
        (
            "S1",
            "FR",
            SERVICE,
            1,
            json!({"basis": "invoices", "fixed_assets": "S1"}),
            "08=20 08_base=100 19=20 A2=100",
        ),
        (
            "S1",
            "DE",
            SERVICE,
            1,
            json!({"reverse_charge_rates": {"Holz": 5.5}, "not_deductible": "S1"}),
            "09=5.50 09_base=100 A3=100",
        ),
    ] {
        let mut books = Books::new();
        books.add(id, party, "01-15", &[(nature, 100.0, 0.0)])["vat_reverse_charge"] =
            json!(is_marked);
        assert_eq!(books.boxes(settings).await, boxes, "{id} {party}");
    }
}

#[tokio::test]
async fn a_foreign_invoice_is_paid_in_full_whatever_its_euros_came_to() {
    let mut books = Books::new();
    let invoice = books.add("F1", "FR", "01-05", &[(SERVICE, 1000.0, 20.0)]);
    invoice["status"] = json!(2);
    invoice["multicurrency_code"] = json!("USD");
    invoice["multicurrency_total_ttc"] = json!(1500);
    books.pay("F1", "01-20", 1150);
    assert_eq!(books.boxes(json!({})).await, "08=200 08_base=1000 A1=1000");
}

#[tokio::test]
async fn a_replacement_takes_back_the_invoice_that_it_replaces() {
    let mut books = Books::new();
    books.add("F1", "FR", "01-05", &[(GOODS, 100.0, 20.0)])["status"] = json!(3);
    let replacement = books.add("F2", "FR", "02-05", &[(GOODS, 150.0, 20.0)]);
    replacement["type"] = json!(1);
    replacement["fk_facture_source"] = json!("F1");

    assert_eq!(books.boxes(json!({})).await, "08=20 08_base=100 A1=100");
    assert_eq!(
        books.boxes(json!({"period": "2027-02"})).await,
        "08=10 08_base=50 A1=50"
    );
}

#[tokio::test]
async fn what_cannot_be_classified_is_named_and_fails_its_own_period() {
    for (id, party, line, (key, value), cause) in [
        ("F1", "FR", (GOODS, 100.0, 0.0), ("note", 0), "untaxed-sale"),
        (
            "F1",
            "IT",
            (GOODS, 100.0, 0.0),
            ("note", 0),
            "no-vat-number",
        ),
        ("F1", "??", (GOODS, 100.0, 0.0), ("note", 0), "no-country"),
        (
            "F1",
            "DE",
            (GOODS, 100.0, 19.0),
            ("note", 0),
            "unknown-rate",
        ),
        ("F1", "FR", (9, 100.0, 20.0), ("note", 0), "no-nature"),
        ("F1", "FR", (GOODS, 100.0, 20.0), ("total_tva", 5), "totals"),
        ("F1", "FR", (GOODS, 100.0, 20.0), ("total_ttc", 5), "totals"),
        (
            "F1",
            "FR",
            (GOODS, 100.0, 20.0),
            ("type", 7),
            "unknown-type",
        ),
        (
            "F1",
            "FR",
            (GOODS, 100.0, 20.0),
            ("status", 0),
            "issued-draft",
        ),
        ("F1", "FR", (GOODS, 100.0, 20.0), ("status", 3), "abandoned"),
        (
            "S1",
            "US",
            (SERVICE, 100.0, 0.0),
            ("note", 0),
            "untaxed-purchase",
        ),
        (
            "S1",
            "US",
            (GOODS, 100.0, 0.0),
            ("vat_reverse_charge", 1),
            "import",
        ),
        ("S1", "DE", (GOODS, 100.0, 20.0), ("note", 0), "foreign-vat"),
        (
            "S1",
            "DE",
            (GOODS, 100.0, 20.0),
            ("vat_reverse_charge", 1),
            "taxed-reverse-charge",
        ),
        (
            "F1",
            "FR",
            (SERVICE, 100.0, 20.0),
            ("status", 2),
            "closed-unpaid",
        ),
    ] {
        let mut books = Books::new();
        books.add(id, party, "01-15", &[line])[key] = json!(value);

        let report = books.check("16=0", json!({})).await;
        assert_eq!(
            report.outcome.summary["unclassified"],
            json!([{"ref": id, "cause": cause}])
        );
        assert!(faults(&report).contains(&"vat/unclassified"));
        for settings in [json!({"period": "2026-12"}), json!({"left_out": id})] {
            assert_eq!(
                books.check("16=0", settings).await.verdict(),
                Verdict::Pass,
                "{cause}"
            );
        }
    }
}

#[tokio::test]
async fn the_other_rounding_method_is_named_and_is_no_tolerance() {
    let mut books = Books::new();
    books.add("F1", "FR", "01-05", &[(GOODS, 1004.6, 10.0)]);
    for (tax, rounding, rules) in [
        (100, "ledger", &[][..]),
        (101, "ledger", &["vat/rounding-method"]),
        (101, "base", &[]),
        (100, "base", &["vat/rounding-method"]),
        (99, "ledger", &["vat/mismatch"]),
    ] {
        let prepared = format!("A1=1005 9B_base=1005 9B={tax} 16={tax} 28={tax}");
        let report = books.check(&prepared, json!({"rounding": rounding})).await;
        assert_eq!(faults(&report), rules, "{tax} {rounding}");
    }

    books.add("F2", "FR", "01-05", &[(GOODS, 99.6, 20.0)]);
    for (sales, verdict) in [
        (1104, Verdict::Pass),
        (1105, Verdict::Pass),
        (1103, Verdict::Fail),
    ] {
        let prepared = format!("A1={sales} 08_base=100 08=20 9B_base=1005 9B=100 16=120 28=120");
        assert_eq!(books.check(&prepared, json!({})).await.verdict(), verdict);
    }
}

#[tokio::test]
async fn what_no_invoice_shows_must_be_given() {
    let mut books = Books::new();
    books.add("S1", "FR", "01-05", &[(GOODS, 1000.0, 20.0)]);
    let carried = "22=200 23=200 25=200 27=200";
    for (prepared, settings, rules) in [
        ("20=200 23=200 25=200 26=150 27=50", json!({}), &[][..]),
        ("20=200 23=200 25=200 26=900", json!({}), &["vat/excess"]),
        (
            "19=150 20=50 23=200 25=200 27=200",
            json!({}),
            &["vat/fixed-assets"],
        ),
        (
            "20=200 2C=7 23=207 25=207 27=207",
            json!({}),
            &["vat/not-in-books"],
        ),
        (
            "20=200 2C=7 23=207 25=207 27=207",
            json!({"declared": {"2c": 7}}),
            &[],
        ),
        (
            "16=0",
            json!({"period": "2027-02"}),
            &["vat/carried-credit"],
        ),
        (
            "16=0",
            json!({"period": "2027-02", "carried_credit": 0}),
            &[],
        ),
        (carried, json!({"period": "2027-02"}), &["vat/not-in-books"]),
        (
            carried,
            json!({"period": "2027-02", "carried_credit": 200}),
            &[],
        ),
    ] {
        assert_eq!(
            faults(&books.check(prepared, settings).await),
            rules,
            "{prepared}"
        );
    }

    let check = books.request(carried, json!({"period": "2027-02"}));
    let check = check.input("previous", Artifact::from_bytes("previous", "27;50"));
    assert_eq!(faults(&run(check).await), ["vat/mismatch"]);

    for (previous, rules) in [
        ("25;200", &[][..]),
        ("16;0\n23;200", &[]),
        ("25;200\n26;200", &["vat/not-in-books"]),
        ("16;70\n27;200", &["vat/previous-return"]),
    ] {
        let check = books.request(carried, json!({"period": "2027-02"}));
        let check = check.input("previous", Artifact::from_bytes("previous", previous));
        assert_eq!(faults(&run(check).await), rules, "{previous}");
    }
}

#[tokio::test]
async fn drafts_and_another_basis_in_the_books_are_flagged() {
    let mut books = Books::new();
    books.add("(PROV1)", "FR", "01-05", &[(GOODS, 100.0, 20.0)])["status"] = json!(0);
    books.0["settings"] = json!({"TAX_MODE_SELL_SERVICE": "invoice"});
    let report = books.check("16=0", json!({})).await;
    assert_eq!(faults(&report), ["vat/draft", "vat/other-basis"]);
}

#[tokio::test]
async fn bad_settings_and_books_that_prove_nothing_are_errors() {
    let mut books = Books::new();
    assert_eq!(
        books.check("16=0", json!({})).await.verdict(),
        Verdict::Error
    );

    books.add("F1", "FR", "02-05", &[(GOODS, 100.0, 20.0)]);
    for settings in [
        json!({"period": "2027-13"}),
        json!({"period": "2027-Q5"}),
        json!({"period": ""}),
        json!({"basis": "cash"}),
        json!({"exempt": "F9"}),
        json!({"declared": {"16": 5}}),
        json!({"rate_lines": "20"}),
        json!({"carried_credit": "some"}),
    ] {
        assert_eq!(
            books.check("16=0", settings.clone()).await.verdict(),
            Verdict::Error,
            "{settings}"
        );
    }

    books.0["company"] = json!({"name": "Firm", "currency_code": "CHF"});
    assert_eq!(
        books.check("16=0", json!({})).await.verdict(),
        Verdict::Error
    );
}
