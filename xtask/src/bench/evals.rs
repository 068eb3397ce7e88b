use std::{fs, path::Path};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{Bench, Measure};

const SIZES: [usize; 2] = [10_000, 100_000];

/// Invoices of ten fields. The outputs spell them otherwise and swap their lines, and one total in a hundred is wrong.
fn cases(folder: &Path, count: usize) -> Result<()> {
    for side in ["expected", "actual"] {
        fs::create_dir_all(folder.join(side))?;
    }
    for id in 0..count {
        let (number, day, euros) = (format!("FA-{id:06}"), 13 + id % 16, 100 + id % 900);
        let [paper, toner] = [("Paper", 4), ("Toner", 1)]
            .map(|(name, count)| json!({"name": name, "quantity": count, "price": euros}));
        let expected = json!({"number": number, "date": format!("2026-03-{day}"), "total": format!("{euros}.50"),
            "supplier": "Harbour Paper", "lines": [paper, toner]});
        let cents = if id % 100 == 0 { 51 } else { 50 };
        let actual = json!({"number": number, "date": format!("{day}/03/2026"), "total": format!("{euros},{cents} €"),
            "supplier": "HARBOUR PAPER", "lines": [toner, paper]});
        for (side, case) in [("expected", expected), ("actual", actual)] {
            fs::write(
                folder.join(side).join(format!("{id}.json")),
                case.to_string(),
            )?;
        }
    }
    Ok(())
}

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    for count in SIZES {
        cases(&bench.folder().join(count.to_string()), count)?;
    }
    let check = |count: usize| {
        let line = "check golden --expected N/expected --actual N/actual --set critical=total,date --format json";
        let mut gate = bench.gate();
        gate.args(line.replace('N', &count.to_string()).split(' '));
        gate
    };
    let [small, large] = Measure::side_by_side(SIZES.map(check), 5)?;
    let accuracy = serde_json::from_str::<Value>(&large.printed)?
        .pointer("/summary/criticalAccuracy")
        .cloned();
    ensure!(
        accuracy == Some(json!(0.995)),
        "golden gave {accuracy:?}, where 99.5 % of the critical fields are right"
    );
    small.show("golden, 10,000 cases");
    large.show("golden, 100,000 cases");
    bench.target(
        "CPU of golden, 100,000 cases against 10,000",
        large.cpu / small.cpu,
        12.0,
    );
    Ok(())
}
