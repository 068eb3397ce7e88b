//! `golden` on 100,000 cases against 10,000.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{Bench, Measure, Targets};

const SIZES: [usize; 2] = [10_000, 100_000];

pub(super) fn run(bench: &Bench, targets: &mut Targets) -> Result<()> {
    for count in SIZES {
        for id in 0..count {
            let (expected, actual) = case(id);
            bench.write(&format!("{count}/expected/{id}.json"), expected.to_string())?;
            bench.write(&format!("{count}/actual/{id}.json"), actual.to_string())?;
        }
    }

    let checks = SIZES.map(|count| {
        let inputs = format!("--expected {count}/expected --actual {count}/actual");
        bench.gate(&format!(
            "check golden {inputs} --set critical=total,date --format json"
        ))
    });
    let [small, large] = Measure::side_by_side(checks, 5)?;
    let accuracy = large.at("/summary/criticalAccuracy")?;
    ensure!(
        accuracy == "0.995",
        "golden gave {accuracy}, where 99.5 % of the critical fields are right"
    );

    small.show("golden, 10,000 cases");
    large.show("golden, 100,000 cases");
    targets.linear(
        "CPU of golden, 100,000 cases against 10,000",
        large.cpu / small.cpu,
    );
    Ok(())
}

/// An invoice of ten fields, and an output that spells them otherwise and swaps the lines. One
/// total in a hundred is wrong.
fn case(id: usize) -> (Value, Value) {
    let number = format!("FA-{id:06}");
    let day = 13 + id % 16;
    let euros = 100 + id % 900;
    let cents = if id.is_multiple_of(100) { 51 } else { 50 };
    let paper = json!({"name": "Paper", "quantity": 4, "price": euros});
    let toner = json!({"name": "Toner", "quantity": 1, "price": euros});

    let expected = json!({
        "number": number,
        "date": format!("2026-03-{day}"),
        "total": format!("{euros}.50"),
        "supplier": "Harbour Paper",
        "lines": [paper, toner],
    });
    let actual = json!({
        "number": number,
        "date": format!("{day}/03/2026"),
        "total": format!("{euros},{cents} €"),
        "supplier": "HARBOUR PAPER",
        "lines": [toner, paper],
    });
    (expected, actual)
}
