//! An invented firm's books, in Dolibarr's shape.

use serde_json::{Value, json};

/// Midnight in Paris on 3 March 2031.
pub const DAY: i64 = 1_930_258_800;

/// One line at 20 %. `net` is a multiple of 5.
pub fn invoice(id: u32, number: &str, status: u8, net: i32) -> Value {
    let [net, tax, total] =
        [net, net / 5, net + net / 5].map(|amount| format!("{amount}.00000000"));
    json!({
        "id": id.to_string(), "ref": number, "status": status.to_string(), "type": "0", "socid": "1", "date": DAY,
        "total_ht": net, "total_tva": tax, "total_ttc": total, "note_private": null, "fk_facture_source": null,
        "lines": [{"id": (id * 10).to_string(), "desc": "Tuning &amp; repair", "qty": "1", "subprice": net,
                   "tva_tx": "20.0000", "product_type": "1", "total_ht": net, "total_tva": tax, "total_ttc": total}],
    })
}

/// A validated invoice of 960 with an upload and a PDF, a draft of 120, and a supplier's invoice of
/// 60.
pub fn books() -> Value {
    let file = |name, md5, origin| {
        json!({"filename": name, "label": md5, "gen_or_uploaded": origin,
        "src_object_type": "facture", "src_object_id": "1"})
    };
    json!({
        "timezone": "Europe/Paris",
        "thirdparties": [{"id": "1", "name": "Orgues Fictives", "code_client": "CU-1", "town": "Dole"}],
        "invoices": [invoice(1, "FA3103-0001", 1, 800), invoice(2, "(PROV2)", 0, 100)],
        "supplierinvoices": [invoice(1, "SI3103-0001", 1, 50)],
        "documents": [file("order.pdf", "aa", "api"), file("FA3103-0001.pdf", "bb", "generated")],
        "payments": {},
        "banklines": {"1": []},
    })
}

pub fn push(list: &mut Value, item: Value) {
    if list.is_null() {
        *list = json!([]);
    }
    list.as_array_mut().unwrap().push(item);
}

/// Books a payment of `invoices/N` or `supplierinvoices/N`, and its bank line.
pub fn pay(books: &mut Value, invoice: &str, id: u32, amount: &str) {
    let sign = if invoice.starts_with("supplier") {
        "-"
    } else {
        ""
    };
    let payment = json!({"ref": format!("PAY-{id}"), "amount": amount, "type": "VIR", "num": "T1",
                         "date": "2031-03-03 00:00:00", "fk_bank_line": id.to_string()});
    push(&mut books["payments"][invoice], payment);
    let line = json!({"id": id.to_string(), "amount": format!("{sign}{amount}"), "dateo": DAY, "fk_account": "1",
        "num_chq": "T1"});
    push(&mut books["banklines"]["1"], line);
}

pub fn edited(edit: impl FnOnce(&mut Value)) -> Value {
    let mut books = books();
    edit(&mut books);
    books
}

/// The books, with FA3103-0001 paid in full.
pub fn paid() -> Value {
    edited(|books| {
        pay(books, "invoices/1", 1, "960.00000000");
        books["invoices"][0]["status"] = json!("2");
        books["invoices"][0]["remaintopay"] = json!("0");
        books["documents"][1]["label"] = json!("cc");
    })
}
