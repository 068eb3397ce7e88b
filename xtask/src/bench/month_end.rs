//! `examples/month_end`, from its first stage to its ledger, on books of 20,000 invoices.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{
    Bench, Measure, Targets,
    books::{Month, SIZES},
};
use crate::{
    json::text,
    workspace::{self, json_output, output},
};

/// What the example's manifest pays.
const PAYMENT: &str = "13/02/2026;VIR ATELIER DU CHENE VIR-260212;-1200,00\n";

pub(super) fn run(bench: &Bench, targets: &mut Targets) -> Result<()> {
    workspace::copy(
        &workspace::root().join("examples/month_end"),
        bench.folder(),
    )?;
    // Its return and its FEC fit only the example's own books. `bench books` measures those gates.
    let workflow = std::fs::read_to_string(bench.folder().join("workflow.toml"))?;
    let (stages, _) = workflow.rsplit_once("[[stage]]").context("no stage")?;
    bench.write("workflow.toml", stages)?;

    let [few, many] = SIZES;
    let small = close_month(bench, few)?;
    let large = close_month(bench, many)?;
    targets.linear(
        "CPU of the month end, 20,000 invoices against 2,000",
        large / small,
    );
    Ok(())
}

/// Returns the CPU time of the two runs, on either side of the approval.
fn close_month(bench: &Bench, count: usize) -> Result<f64> {
    write_books(bench, count)?;
    let gate = |line: &str| bench.gate(&format!("{line} --format json"));
    let session = format!("books-of-{count}");
    let run = format!("run workflow.toml --session {session}");

    let before = Measure::of(&mut gate(&run))?;
    expect(&before, "pending")?;
    before.show(&format!("{count} invoices, up to the approval"));
    let request = text(&json_output(&mut gate("approvals list"))?, "/0/id");
    output(&mut gate(&format!("approvals approve {request}")))?;

    let after = Measure::of(gate(&run).arg("--resume"))?;
    expect(&after, "pass")?;
    after.show(&format!("{count} invoices, from the approval"));
    expect(
        &Measure::of(&mut gate(&format!("replay {session}")))?,
        "pass",
    )?;
    Ok(before.cpu + after.cpu)
}

fn write_books(bench: &Bench, count: usize) -> Result<()> {
    let mut month = Month::of(count);
    let parties = month
        .snapshot
        .get_mut("thirdparties")
        .and_then(Value::as_array_mut)
        .context("no third parties")?;
    parties.push(json!({"id": "2", "name": "Atelier du Chêne"}));
    bench.write("books.json", month.snapshot.to_string())?;
    bench.write("statement.csv", month.statement + PAYMENT)
}

fn expect(run: &Measure, wanted: &str) -> Result<()> {
    let verdict = run.at("/verdict")?;
    ensure!(
        verdict == wanted || (verdict == "flag" && wanted == "pass"),
        "{verdict} in place of {wanted}; reason: {}; error: {}",
        run.at("/reason")?,
        run.at("/error")?
    );
    Ok(())
}
