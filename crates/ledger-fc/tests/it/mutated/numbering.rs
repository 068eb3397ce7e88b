//! Damaged masks and refs: a mask on the first line, then a ref on each.

use gate_core::Artifact;
use gate_ledger_fc::numbering::{NumberingGate, NumberingInput};
use gate_testing::checked;
use serde_json::json;

pub fn seeds() -> Vec<Vec<u8>> {
    let seeds = [
        "FA{yy}{mm}-{0000}\nFA2501-0001\nFA2502-0002\nFA2502-0004",
        "F{yyyy}{mm}{dd}{00@7+10}\nF2025070111\nF2026060112",
        "N°{00}-{cccc00}/{t}\nN°01-DUPO01/A\nN°02-LI##01/B",
    ];
    seeds.map(Vec::from).into()
}

pub fn read(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let (mask, refs) = text.split_once('\n').unwrap_or((&text, ""));
    let invoice =
        |(name, id): (&str, u32)| json!({"id": id, "ref": name, "status": 1, "date": "2025-07-01"});
    let counts = |invoices: &[_]| {
        let input = NumberingInput::new(Artifact::from_bytes(
            "books.json",
            json!(invoices).to_string(),
        ));
        checked(NumberingGate, input, json!({"masks": [mask]})).map(|outcome| outcome.counts)
    };
    let mut invoices = Vec::from_iter(refs.lines().zip(1..).map(invoice));
    let forwards = counts(&invoices);
    invoices.reverse();
    assert_eq!(counts(&invoices), forwards);
    forwards.is_some()
}

#[test]
fn the_order_of_the_invoices_changes_nothing() {
    gate_testing::mutate(&seeds(), 500, read);
}
