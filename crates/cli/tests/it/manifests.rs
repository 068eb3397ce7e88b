//! A manifest before it is sent: its bills against their sources, and its IBAN before a person.

use serde_json::json;

use crate::Sandbox;

const BILL: &str = "\
Fonderie Oriel          Facture n° FO-12
                        Date de facture : 14/03/2031

Cloche                          300,00
                    Total HT    300,00
                    TVA 20 %     60,00
                    Total TTC   360,00 EUR

IBAN FR76 3000 6000 0112 3456 7890 189
";

const WORKFLOW: &str = r#"
[gates.manifest]
closed_until = 2030-12-31

[[stage]]
name = "lint"
gates = [{ use = "manifest", inputs = { manifest = "m.json", snapshot = "books.json" } }]

[[stage]]
name = "approval"
gates = [{ use = "approval", inputs = { artifact = "m.json" } }]
"#;

fn drafted(supplier: u32, iban: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let parties =
        json!([{"id": 1, "name": "Régie Valon"}, {"id": 2, "name": "Fonderie Oriel SAS"}]);
    let books = json!({"thirdparties": parties, "invoices": [], "supplierinvoices": []});
    let manifest = json!([
        {"op": "invoice", "input": {"kind": "supplier", "socid": supplier, "ref_supplier": "FO-12",
            "date": "2031-03-14", "lines": [{"desc": "Cloche", "price_ht": 300, "tva": 20}]}},
        {"op": "bank_details", "input": {"socid": 2, "iban": iban}},
    ]);
    sandbox.write("books.json", books.to_string());
    sandbox.write("m.json", manifest.to_string());
    sandbox.write("bill.txt", BILL);
    sandbox.write("workflow.toml", WORKFLOW);
    sandbox
}

#[test]
fn provenance_takes_a_manifest() {
    let check = "check provenance --manifest m.json --snapshot books.json --source bill.txt";
    for (supplier, iban, status) in [
        (2, "FR7630006000011234567890189", 0),
        (1, "FR7630006000011234567890189", 1),
        (2, "DE89370400440532013000", 1),
    ] {
        let output = drafted(supplier, iban).run(check);
        assert_eq!(output.status.code(), Some(status), "{output:?}");
    }

    let alone = drafted(2, "").run("check provenance --manifest m.json --source bill.txt");
    assert_eq!(alone.status.code(), Some(2));
}

#[test]
fn one_confirmation_of_an_iban_serves_a_check_and_a_workflow() {
    let sandbox = drafted(2, "FR7630006000011234567890189");
    let check = "check manifest --manifest m.json --snapshot books.json";
    let run = "run workflow.toml --session march";
    assert_eq!(sandbox.run(check).status.code(), Some(3));
    assert_eq!(sandbox.run(run).status.code(), Some(3));
    assert_eq!(sandbox.json("approvals list"), json!([]));

    let report = sandbox.json(check);
    let finding = report["findings"][0]["id"].as_str().unwrap();
    assert!(
        sandbox
            .run(&format!("ack {finding} --reason called"))
            .status
            .success()
    );
    assert_eq!(sandbox.run(check).status.code(), Some(0));

    // The lint has passed, and the approval of the whole manifest is still asked for.
    assert_eq!(
        sandbox.run(&format!("{run} --resume")).status.code(),
        Some(3)
    );
    assert_eq!(sandbox.json("approvals list").as_array().unwrap().len(), 1);
}
