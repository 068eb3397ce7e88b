//! The check alone, timed in process by `crates/cli/benches/brief_echo.rs`.

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Bench, Targets, cargo_bench};
use crate::workspace::json_output;

pub(super) fn run(_: &Bench, targets: &mut Targets) -> Result<()> {
    let figures = json_output(&mut cargo_bench("brief_echo"))?;
    let bytes = figure(&figures, "/bytes")?;
    let check = figure(&figures, "/check")?;
    let serde = figure(&figures, "/serde")?;
    let what = format!("a plan of {bytes} bytes, 10 altered criteria, in ms");
    targets.at_most(&what, check * 1e3, 1.0);
    targets.note(
        "the same, against serde_json only parsing the plan",
        check / serde,
    );

    let traced = figure(&figures, "/traced")?;
    targets.note(
        "a Markdown plan of 200 steps that cite them, in ms",
        traced * 1e3,
    );

    // Quadratic time would give 100. The smaller text fits in the cache, so linear time may give
    // more than 10.
    let growth = figures.get("growth").and_then(Value::as_object);
    for (piece, times) in growth.context("no growth")? {
        let small = figure(times, "/0")?;
        let large = figure(times, "/1")?;
        let what = format!("10 MiB of {piece} ({:.0} ms), against 1 MiB", large * 1e3);
        targets.at_most(&what, large / small, 20.0);
    }
    Ok(())
}

fn figure(figures: &Value, pointer: &str) -> Result<f64> {
    let figure = figures.pointer(pointer).and_then(Value::as_f64);
    figure.with_context(|| format!("the figure {pointer} is missing"))
}
