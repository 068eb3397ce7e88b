//! The pack of what the real gates record.

use std::{fs, process::Command};

use serde_json::Value;

use crate::{Sandbox, json};

const BOOKS: &str = r#"{"timezone": "Europe/Paris", "thirdparties": [{"id": 1, "name": "Atelier"}],
 "supplierinvoices": [
  {"id": 1, "ref": "SI2601-0001", "ref_supplier": "FA-42", "status": 2, "type": 0, "socid": 1, "date": 1768258800,
   "total_ht": "1000", "total_tva": "200", "total_ttc": "1200"},
  {"id": 2, "ref": "SI2602-0002", "status": 2, "type": 0, "socid": 1, "date": 1770850800,
   "total_ht": "50", "total_tva": "10", "total_ttc": "60"}],
 "payments": {"supplierinvoices/1": [{"amount": "1200", "date": "2026-02-12 00:00:00", "fk_bank_line": 1}],
              "supplierinvoices/2": [{"amount": "60", "date": "2026-02-12 00:00:00", "fk_bank_line": 2}]},
 "banklines": {"1": [{"id": 1, "dateo": 1770850800, "amount": "-1200"}, {"id": 2, "dateo": 1770850800, "amount": "-60"}]}}"#;

fn on(day: &str, sandbox: &Sandbox, line: &str) -> Command {
    let mut gate = sandbox.command(line);
    gate.env("GATE_NOW", format!("2026-{day}T09:00:00Z"))
        .env("GATE_TOKEN", "planted-token");
    gate
}

/// An invoice is read in January and paid in February, whose books are checked in March.
fn february() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("books.json", BOOKS);
    sandbox.write("invoice.txt", "Facture n° FA-42\nTotal TTC 1 200,00 EUR\n");
    sandbox.write(
        "claims.json",
        r#"{"fields": [{"name": "number", "value": "FA-42"}, {"name": "total", "value": "1200.00"}]}"#,
    );
    sandbox.write(
        "bank.csv",
        "Date;Libellé;Débit;Crédit\n13/02/2026;VIR ATELIER;1 200,00;\n",
    );
    sandbox.write(
        "call.json",
        r#"{"tool": "shell", "tier": "T3", "input": {"command": "mysql -pplanted"}}"#,
    );
    for (day, line, verdict) in [
        (
            "01-14",
            "check provenance --claims claims.json --source invoice.txt --session a",
            "pass",
        ),
        (
            "02-10",
            "check grants --call call.json --session b",
            "pending",
        ),
        (
            "03-02",
            "check numbering --snapshot books.json --session planted-token",
            "pass",
        ),
        (
            "03-02",
            "check reconcile --bank bank.csv --snapshot books.json --set from=2026-02-01 --set to=2026-02-28 --session c",
            "fail",
        ),
    ] {
        let report = json(on(day, &sandbox, line));
        assert_eq!(report["verdict"], verdict, "{report}");
    }
    sandbox
}

fn kinds(list: &Value) -> Vec<&str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item["kind"].as_str().unwrap())
        .collect()
}

#[test]
fn a_pack_links_what_the_gates_recorded_and_is_the_same_each_time() {
    let sandbox = february();
    let pack = json(on("03-03", &sandbox, "pack février 2026 --lang fr"));
    assert_eq!(
        (&pack["verdict"], &pack["invoices"]),
        (&"flag".into(), &2.into()),
        "{pack}"
    );
    assert_eq!(
        kinds(&pack["gaps"]),
        [
            "no-fiscal-sheet",
            "check-failed",
            "open-request",
            "no-source",
            "not-on-statement"
        ]
    );
    let read =
        |name: &str| fs::read_to_string(sandbox.path("audit-pack-2026-02").join(name)).unwrap();
    assert!(read("tables/invoices.csv").contains(
        "SI2601-0001;FA-42;13/01/2026;Atelier;1000,00;200,00;1200,00;0,00;documents/invoice-"
    ));
    assert!(
        read("SHA256SUMS")
            .lines()
            .all(|line| !read(line.split_once("  ").unwrap().1).contains("planted"))
    );

    let again = json(on("06-01", &sandbox, "pack 02/2026 --lang fr --out again"));
    assert_eq!(again["digest"], pack["digest"]);
    assert_eq!(
        sandbox.json("events __packs__").as_array().unwrap().len(),
        1
    );
    let provisional = || {
        json(on("03-04", &sandbox, "pack 2026-03"))["digest"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert_eq!(provisional(), provisional());
}

#[test]
fn the_store_or_a_digest_shows_checksums_that_were_rewritten() {
    let sandbox = february();
    let digest = json(on("03-03", &sandbox, "pack 2026-02 --out p"))["digest"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_eq!(sandbox.json("pack verify p")["anchor"], "store");
    fs::remove_file(sandbox.path("p/tables/gaps.csv")).unwrap();
    assert_eq!(
        sandbox.run("pack verify p --store none.db").status.code(),
        Some(1)
    );
    let sums = fs::read_to_string(sandbox.path("p/SHA256SUMS")).unwrap();
    sandbox.write(
        "p/SHA256SUMS",
        String::from_iter(
            sums.split_inclusive('\n')
                .filter(|line| !line.contains("gaps")),
        ),
    );
    let alone = sandbox.json("pack verify p --store none.db");
    assert_eq!(
        (&alone["verdict"], &alone["anchor"]),
        (&"pass".into(), &Value::Null)
    );
    for flags in [String::new(), format!("--store none.db --digest {digest}")] {
        assert_eq!(
            kinds(&sandbox.json(&format!("pack verify p {flags}"))["problems"]),
            ["rewritten"]
        );
    }
    assert!(!sandbox.path("none.db").exists());
}

#[cfg(unix)]
#[test]
fn an_archive_that_fails_loses_nothing_and_can_be_tried_again() {
    let sandbox = Sandbox::new();
    let archive =
        |settings: &str| sandbox.write("config/gate/gate.toml", format!("[pack]\n{settings}"));
    for (settings, words) in [
        (
            r#"archive = ["sh", "-c", "echo full >&2; exit 3"]"#,
            "it said: full",
        ),
        (
            "archive = [\"sh\", \"-c\", \"sleep 60\"]\ntimeout = \"1s\"",
            "did not end",
        ),
    ] {
        archive(settings);
        let failed = json(on("03-03", &sandbox, "pack 2026-02 --out $(p);q"));
        assert_eq!(
            (&failed["verdict"], &failed["archived"]),
            (&"error".into(), &false.into())
        );
        assert!(
            failed["error"].as_str().unwrap().contains(words),
            "{failed}"
        );
    }
    archive(r#"archive = ["cp", "-R", "{}", "kept"]"#);
    assert_eq!(sandbox.json("pack archive $(p);q")["archived"], true);
    assert_eq!(sandbox.json("pack verify kept")["verdict"], "pass");
    sandbox.write("kept/extra", "");
    assert_eq!(sandbox.json("pack archive kept")["archived"], false);
}
