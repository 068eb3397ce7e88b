use std::fs;

use gate_core::{Artifact, Lang};
use serde_json::{Value, json};

use crate::{Firm, books, gaps, invoice};

fn claims(number: &str, total: &str) -> Value {
    let field = |name, value| json!({"name": name, "value": value, "anchored": true});
    json!({"gate": "provenance", "summary": {"fields": [field("number", number), field("total", total)]}})
}

#[tokio::test]
async fn each_break_between_an_invoice_and_the_bank_is_named() {
    let mut firm = Firm::new();
    let names = [
        "whole",
        "unpaid",
        "part",
        "over",
        "closed",
        "absent",
        "lineless",
        "unchecked",
        "credited",
        "note",
        "draft",
        "old",
    ];
    let mut books = books(&Vec::from_iter(
        names.iter().zip(0..).map(|(name, id)| invoice(id, name)),
    ));
    books["invoices"][4]["status"] = 2.into();
    (
        books["invoices"][9]["type"],
        books["invoices"][9]["total_ttc"],
    ) = (2.into(), "-120".into());
    books["invoices"][10]["status"] = 0.into();
    books["invoices"][11]["date"] = 1_768_258_800.into();
    let paid = |amount, line| json!([{"amount": amount, "date": "2026-03-12 00:00:00", "fk_bank_line": line}]);
    books["payments"] = json!({
        "invoices/0": paid(120, 1), "invoices/2": paid(20, 1), "invoices/3": paid(121, 1), "invoices/5": paid(120, 2),
        "invoices/6": paid(120, 9), "invoices/7": paid(120, 3),
        "invoices/8": [{"amount": 120, "typeline": "discount", "ref": "note"}],
    });
    let line = |id| json!({"id": id, "dateo": 1_773_270_000, "amount": 120});
    books["banklines"] = json!({"1": [line(1), line(2)]});
    let reconciled = books.to_string();
    // This line was booked after the reconciliation, inside its period.
    books["banklines"]["1"]
        .as_array_mut()
        .unwrap()
        .push(line(3));
    firm.request.snapshot = Some(Artifact::from_bytes("books.json", books.to_string()));
    for name in names {
        firm.check(
            "02-20",
            "earlier",
            claims(&name.to_uppercase(), "120.00"),
            &[("source", "a.txt", name.as_bytes())],
        )
        .await;
    }
    let absent = json!({"rule": "reconcile/books-only", "severity": "error", "message": "", "location": {"pointer": "/banklines/1/1"}});
    let summary =
        json!({"account": "1", "from": "2026-03-01", "to": "2026-03-31", "unexplained": 1});
    let mut check =
        json!({"gate": "reconcile", "verdict": "fail", "summary": summary, "findings": [absent]});
    let files = [
        ("snapshot", "books", reconciled.as_bytes()),
        ("bank", "statement.csv", b"Date".as_slice()),
    ];
    firm.check("04-02", "s", check.clone(), &files).await;

    let pack = firm.pack().await;
    let expected = [
        "",
        "no-payment",
        "partly-paid",
        "overpaid",
        "closed-unpaid",
        "not-on-statement",
        "no-bank-line",
        "not-reconciled",
        "",
        "",
        "draft",
        "",
    ];
    assert_eq!(names.map(|name| gaps(&pack, name).concat()), expected);
    assert_eq!(pack.description.invoices, 11);
    assert!(
        firm.read("tables/payments.csv")
            .contains("whole,,2026-03-12,120.00,,,1,reconciled with statement.csv")
    );

    // With an exception past the cap, any line could be that one.
    let mut capped = Firm::new();
    check["summary"]["unexplained"] = 2.into();
    capped.check("04-02", "s", check, &files).await;
    assert_eq!(
        gaps(&capped.pack().await, "whole"),
        ["no-source", "not-reconciled"]
    );
}

#[tokio::test]
async fn a_document_is_linked_only_if_it_is_that_invoices() {
    let mut firm = Firm::new();
    let names = ["same", "other", "listed", "outside", "named", "namesake"];
    let mut books = books(&Vec::from_iter(
        names.iter().zip(1..).map(|(name, id)| invoice(id, name)),
    ));
    // The MD5 of `abc`.
    let attached = |id, folder, name| json!({"src_object_type": "facture", "src_object_id": id, "filepath": folder, "filename": name, "label": "900150983cd24fb0d6963f7d28e17f72"});
    books["documents"] = json!([
        attached(1, "facture", "a.pdf"),
        attached(2, "facture", "b.pdf"),
        attached(3, "facture", "c.pdf"),
        attached(4, "..", "d.pdf")
    ]);
    let folder = firm.scratch.path().join("documents");
    fs::create_dir_all(folder.join("facture")).unwrap();
    for (name, content) in [
        ("facture/a.pdf", "abc"),
        ("facture/b.pdf", "abd"),
        ("../d.pdf", "abc"),
        ("named.pdf", "n"),
    ] {
        fs::write(folder.join(name), content).unwrap();
    }
    firm.request.documents = Some(folder);
    firm.check(
        "04-02",
        "s",
        json!({"gate": "numbering"}),
        &[("snapshot", "books", books.to_string().as_bytes())],
    )
    .await;
    firm.check(
        "03-12",
        "s",
        claims("namesake", "99.00"),
        &[("source", "another supplier.txt", b"99")],
    )
    .await;
    let pack = firm.pack().await;
    let expected = [
        "no-payment",
        "source-differs",
        "source-not-copied",
        "source-not-copied",
        "no-payment",
        "no-source",
    ];
    assert_eq!(names.map(|name| gaps(&pack, name)[0]), expected);
    assert_eq!(firm.read("documents/a-ba7816bf8f01.pdf"), "abc");
}

#[tokio::test]
async fn users_text_stays_text_and_names_suit_every_system() {
    let mut firm = Firm::new();
    let mut books = books(&[invoice(1, "[x](http://a.example)<script>")]);
    (
        books["thirdparties"][0]["name"],
        books["invoices"][0]["total_ht"],
    ) = ("=1+1;@x".into(), "-1234.5".into());
    firm.check(
        "04-02",
        "<img src=x>",
        json!({"gate": "numbering"}),
        &[("snapshot", "b", books.to_string().as_bytes())],
    )
    .await;
    let long = "é".repeat(300);
    for name in [
        "CON.txt",
        "../../up.pdf",
        "C:\\x\\a:b*?.PDF",
        "run.exe",
        "page.html",
        "-",
        "Reçu d'été .txt",
        "日本.txt",
        &long,
    ] {
        firm.check(
            "03-12",
            "s",
            json!({"gate": "provenance"}),
            &[("source", name, name.as_bytes())],
        )
        .await;
    }
    firm.request.lang = Lang::Fr;
    let pack = firm.pack().await;
    assert_eq!(crate::problems(&pack.folder), [""; 0]);
    let copies = firm
        .names()
        .into_iter()
        .filter_map(|name| Some(name.strip_prefix("documents/")?.to_owned()));
    let without_digest = |mut name: String| {
        name.replace_range(name.len() - 16..name.len() - 4, "#");
        name
    };
    let mut copies = Vec::from_iter(copies.map(without_digest));
    copies.sort();
    let cut = format!("{}-#.txt", "e".repeat(60));
    assert_eq!(
        copies,
        [
            "#.txt",
            "#.txt",
            "CON-#.txt",
            "Recu-d-ete-#.txt",
            "a-b-#.pdf",
            &cut,
            "page-html-#.txt",
            "run-exe-#.txt",
            "up-#.pdf"
        ]
    );
    assert!(
        firm.read("tables/invoices.csv")
            .contains(";10/03/2026;\"'=1+1;'@x\";-1234,50;")
    );
    assert!(
        firm.read("summary.md")
            .contains(r"\[x\](http\://a.example)\<script\>")
    );
    let pages = firm.read("index.html") + &firm.read("journal.html");
    assert!(
        ["<script", "<img", "href=\"http", "url("]
            .iter()
            .all(|markup| !pages.contains(markup))
    );
}
