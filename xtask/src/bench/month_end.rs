//! `examples/month_end`, from its first stage to its last, on books of 20,000 invoices.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{Bench, Measure, books::books};
use crate::workspace;

const SIZES: [usize; 2] = [2_000, 20_000];
/// What the example's manifest pays.
const PAYMENT: &str = "13/02/2026;VIR ATELIER DU CHENE VIR-260212;-1200,00\n";

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    for entry in fs::read_dir(workspace::root().join("examples/month_end"))? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            fs::copy(entry.path(), bench.folder().join(entry.file_name()))?;
        }
    }
    let [small, large] = SIZES;
    let small = close_month(bench, small)?;
    let large = close_month(bench, large)?;
    bench.target(
        "CPU of the month end, 20,000 invoices against 2,000",
        large / small,
        12.0,
    );
    Ok(())
}

/// Returns the CPU time of the two runs, on either side of the approval.
fn close_month(bench: &Bench, count: usize) -> Result<f64> {
    write_books(bench, count)?;
    let session = format!("books-of-{count}");
    let gate = |words: &[&str]| {
        let mut gate = bench.gate();
        gate.args(words).args(["--format", "json"]);
        gate
    };
    let run = ["run", "workflow.toml", "--session", &session];

    let before = Measure::of(&mut gate(&run))?;
    expect(&before, "pending")?;
    before.show(&format!("{count} invoices, up to the approval"));
    let open: Value = serde_json::from_str(&workspace::output(&mut gate(&["approvals", "list"]))?)?;
    let request = open
        .pointer("/0/id")
        .and_then(Value::as_str)
        .context("no request is open")?;
    workspace::output(&mut gate(&["approvals", "approve", request]))?;

    let after = Measure::of(gate(&run).arg("--resume"))?;
    expect(&after, "pass")?;
    after.show(&format!("{count} invoices, from the approval"));
    expect(&Measure::of(&mut gate(&["replay", &session]))?, "pass")?;
    Ok(before.cpu + after.cpu)
}

fn write_books(bench: &Bench, count: usize) -> Result<()> {
    let (mut books, statement) = books(count)?;
    let parties = books
        .get_mut("thirdparties")
        .and_then(Value::as_array_mut)
        .context("no third parties")?;
    parties.push(json!({"id": "2", "name": "Atelier du Chêne"}));
    fs::write(bench.folder().join("books.json"), books.to_string())?;
    Ok(fs::write(
        bench.folder().join("statement.csv"),
        statement + PAYMENT,
    )?)
}

fn expect(measure: &Measure, wanted: &str) -> Result<()> {
    let reply: Value = serde_json::from_str(&measure.printed)?;
    let verdict = reply
        .get("verdict")
        .and_then(Value::as_str)
        .unwrap_or_default();
    let reason = reply
        .get("reason")
        .or(reply.get("error"))
        .unwrap_or(&Value::Null);
    ensure!(
        verdict == wanted || (verdict, wanted) == ("flag", "pass"),
        "{verdict} in place of {wanted}: {reason}"
    );
    Ok(())
}
