use gate_dolibarr::{DolibarrError, InvoiceKind, Side, Snapshot, Status, supplier_claims};
use serde_json::{Value, json};

/// Midnight on 2025-07-01 in Paris.
const JULY: i64 = 1_751_320_800;

fn books() -> Value {
    let file = |name, origin| json!({"name": null, "filename": name, "filepath": "fournisseur/facture/7/0/SI2507-0001", "gen_or_uploaded": origin, "src_object_type": "facture_fourn", "src_object_id": "7"});
    json!({
        "format": 1, "version": "22.0.1", "timezone": "Europe/Paris",
        "thirdparties": [{"id": "3", "name": "Scierie du Val", "tva_intra": "FR40123456824"}],
        "invoices": [{"id": "7", "ref": "AV2507-0001", "type": "2", "statut": "2", "date": JULY, "date_validation": "", "total_ttc": -12.1, "new": {"key": []}}],
        "supplierinvoices": [
            {"id": 7, "ref": "SI2507-0001", "ref_supplier": "S-88", "type": 0, "status": 1, "socid": "3", "date": JULY, "total_ht": "50.00000000", "total_tva": "10.00000000", "total_ttc": "60.00000000"},
            {"id": 8, "ref": "(PROV8)", "status": 0},
            {"id": 9, "ref": "SA2507-0001", "type": 2, "status": 1, "total_ht": "-9", "total_ttc": "-9", "multicurrency_code": "USD", "multicurrency_total_ht": "-10", "multicurrency_total_ttc": "-10"},
        ],
        "documents": [file("s-88-copy.pdf", "generated"), file("quote.pdf", "api"), file("s-88.pdf", "uploaded")],
        "payments": {"supplierinvoices/7": [
            {"amount": "51.00000000", "type": "VIR", "date": "2025-07-09 00:00:00", "num": "T1", "fk_bank_line": "2"},
            {"amount": "9.00000000", "type": "(CREDIT_NOTE)", "typeline": "discount", "num": ""},
        ]},
        "bankaccounts": [{"id": "10", "ref": "B", "iban": "fr76 3000", "currency_code": "EUR"}],
        "banklines": {"2": [{"id": "1", "dateo": JULY, "amount": "5", "fk_type": "SOLD", "bank_account_ref": "A"}]},
    })
}

fn read(json: &Value) -> Result<Snapshot, DolibarrError> {
    Snapshot::read(format!("\u{feff}{json}").as_bytes())
}

#[test]
fn reads_the_fields_that_carry_meaning() {
    let snapshot = read(&books()).unwrap();
    let note = &snapshot.invoices[0];
    assert_eq!(
        (note.kind, note.status, note.validated_on),
        (InvoiceKind::CreditNote, Status::Closed, None)
    );
    assert_eq!(
        (note.total.to_string().as_str(), note.date),
        ("-12.10", "2025-07-01".parse().ok())
    );
    assert!(note.payments.is_empty());

    let [cash, credit] = &snapshot.supplier_invoices[0].payments[..] else {
        panic!()
    };
    assert_eq!(
        (cash.is_cash, cash.bank_line.as_deref(), credit.is_cash),
        (true, Some("2"), false)
    );
    assert_eq!(cash.pointer, "/payments/supplierinvoices~17/0");

    let [named_by_lines, described] = &snapshot.bank_accounts[..] else {
        panic!()
    };
    assert_eq!(
        (
            named_by_lines.reference.as_deref(),
            named_by_lines.lines[0].is_opening
        ),
        (Some("A"), true)
    );
    assert_eq!(described.iban.as_deref(), Some("FR763000"));
}

#[test]
fn a_bare_list_has_the_same_days_in_any_zone() {
    for hours in [-10, 0, 2, 13] {
        let list = json!([{"id": 1, "ref": "SI1", "ref_supplier": "X", "status": 1, "date": JULY + (2 - hours) * 3600}]);
        let invoice = &read(&list).unwrap().supplier_invoices[0];
        assert_eq!(
            (invoice.side, invoice.date),
            (Side::Supplier, "2025-07-01".parse().ok())
        );
    }
}

#[test]
fn refuses_what_it_cannot_vouch_for() {
    for (json, said) in [
        (json!({"error": {"code": 401}}), "it has no `invoices`"),
        (json!({"format": 2, "invoices": []}), "its format is 2"),
        (json!([{"id": 1, "status": 1}]), "/0/ref: it is missing"),
        (
            json!({"invoices": [{"id": 1, "ref": "A", "status": 1, "total_ttc": "many"}]}),
            "/invoices/0/total_ttc",
        ),
        (
            json!([{"id": 1, "ref": "A", "status": 1, "date": i64::MAX}]),
            "is not a date",
        ),
        (
            json!([{"id": 1, "ref": "A", "status": 1, "date": "01/02/2025"}]),
            "either way",
        ),
    ] {
        let error = read(&json).unwrap_err().to_string();
        assert!(error.contains(said), "{error}");
    }
    assert!(read(&json!({"invoices": [], "payments": [], "banklines": null})).is_ok());
}

#[test]
fn booked_supplier_invoices_become_claims() {
    let claims = json!(supplier_claims(&read(&books()).unwrap()));
    let claim = |name, kind, value| json!({"name": name, "kind": kind, "value": value});
    assert_eq!(claims.as_array().unwrap().len(), 2);
    assert_eq!(claims[0]["original"], "s-88.pdf");
    assert_eq!(
        claims[0]["fields"],
        json!([
            claim("number", "reference", "S-88"),
            claim("issue_date", "date", "2025-07-01"),
            claim("net_total", "amount", "50.00"),
            claim("vat_total", "amount", "10.00"),
            claim("total", "amount", "60.00"),
            claim("seller_vat", "vat_id", "FR40123456824"),
        ])
    );
    assert_eq!(claims[1]["original"], Value::Null);
    assert_eq!(
        claims[1]["fields"][1],
        json!({"name": "total", "kind": "amount", "value": "10.00", "currency": "USD"})
    );
}

#[test]
fn a_hash_must_fit_the_content() {
    use sha2::{Digest, Sha256};

    let mut json = books();
    json.sort_all_objects();
    json["hash"] = format!("sha256:{}", hex::encode(Sha256::digest(json.to_string()))).into();
    assert_eq!(
        Snapshot::read(format!("{json:#}").as_bytes()),
        read(&books())
    );
    for pointer in [
        "/invoices/0/total_ttc",
        "/invoices/0/new",
        "/banklines/2/0/amount",
        "/version",
        "/hash",
    ] {
        let mut changed = json.clone();
        *changed.pointer_mut(pointer).unwrap() = json!("1");
        assert_eq!(read(&changed), Err(DolibarrError::Altered), "{pointer}");
    }
}

#[test]
fn a_snapshot_that_is_not_utf8_is_refused_with_its_line() {
    let file = b"{\"invoices\": [],\n\"thirdparties\": [{\"id\": 1, \"name\": \"Zo\xe9\"}]}";
    let error = Snapshot::read(file).unwrap_err().to_string();
    assert!(error.contains("line 2 is not valid UTF-8"), "{error}");
}

#[test]
fn a_snapshot_of_the_books_alone_says_which_parts_it_lacks() {
    let snapshot = read(&books()).unwrap();
    assert!(snapshot.firm.is_none() && snapshot.modules.is_none());
    assert!(snapshot.discounts.is_none() && snapshot.party_accounts.is_none());
    assert!(snapshot.bank_accounts[0].lines[0].links.is_none());
}

#[test]
fn a_credit_note_whose_total_in_currency_is_positive_is_not_foreign() {
    let note = json!([{
        "id": 1, "ref": "SA1", "status": 1, "type": 2, "total_ttc": "-12",
        "multicurrency_code": "EUR", "multicurrency_total_ttc": "12",
    }]);
    assert_eq!(read(&note).unwrap().invoices[0].foreign, None);
}
