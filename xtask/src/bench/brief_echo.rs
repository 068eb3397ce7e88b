use anyhow::{Context, Result};
use serde_json::Value;

use super::{Bench, in_process};

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let figures = in_process("brief_echo")?;
    let figure = |value: &Value, pointer: &str| {
        value
            .pointer(pointer)
            .and_then(Value::as_f64)
            .context("a figure is missing")
    };
    let (bytes, check, serde) = (
        figure(&figures, "/bytes")?,
        figure(&figures, "/check")?,
        figure(&figures, "/serde")?,
    );
    bench.target(
        &format!("a plan of {bytes} bytes, 10 reworded criteria, in ms"),
        check * 1e3,
        1.0,
    );
    bench.figure(
        "the same, against serde_json only parsing the plan",
        check / serde,
    );
    // Quadratic time would give 100. The smaller text fits in the cache, so linear time may give more than 10.
    for (piece, times) in figures
        .get("growth")
        .and_then(Value::as_object)
        .context("no growth")?
    {
        let (small, large) = (figure(times, "/0")?, figure(times, "/1")?);
        bench.target(
            &format!("10 MiB of {piece} ({:.0} ms), against 1 MiB", large * 1e3),
            large / small,
            20.0,
        );
    }
    Ok(())
}
