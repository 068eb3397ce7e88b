use std::{fs, path::Path, process::Command};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use serde_json::Value;

use super::{Bench, Measure};
use crate::fec::{self, Fault};

const LINES: u64 = 1_000_000;

/// Prints the version, the number of unbalanced entries, and the seconds spent in the query alone.
const DUCKDB: &str = r#"
import sys, time, duckdb
started = time.perf_counter()
[(unbalanced,)] = duckdb.sql(f"""
    SELECT count(*) FROM (
        SELECT sum(Debit - Credit) AS balance
        FROM read_csv('{sys.argv[1]}', delim = '\t', header = true, quote = '', decimal_separator = ',',
                      types = {{'Debit': 'DECIMAL(18,2)', 'Credit': 'DECIMAL(18,2)'}})
        GROUP BY JournalCode, EcritureNum
    ) WHERE balance <> 0""").fetchall()
print(duckdb.__version__, unbalanced, time.perf_counter() - started)
"#;

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let clean = fec::write(LINES, None, &bench.folder().join("clean"))?;
    let mut duckdb = Command::new(crate::peers::python_with("duckdb")?);
    duckdb.args(["-c", DUCKDB]).arg(&clean);
    let [ours, theirs] = Measure::side_by_side([check(bench, &clean), duckdb], 9)?;
    expect(&ours, LINES, true)?;
    let [version, "0", query] = theirs.printed.split_whitespace().collect::<Vec<_>>()[..] else {
        anyhow::bail!("DuckDB printed `{}`", theirs.printed)
    };
    ours.show(&format!(
        "gate, 1M lines ({} MB), all rules",
        clean.metadata()?.len() / 1_000_000
    ));
    theirs.show(&format!("DuckDB {version}, summing each entry"));
    bench.target(
        "wall time, against DuckDB's process",
        ours.wall / theirs.wall,
        0.5,
    );
    bench.figure(
        "wall time, against DuckDB's query alone",
        ours.wall / query.parse::<f64>()?,
    );
    bench.target("peak memory, in MB", ours.memory, 100.0);

    for fault in Fault::value_variants() {
        let faulty = fec::write(LINES, Some(*fault), &bench.folder().join("faulty"))?;
        let [sound, broken] =
            Measure::side_by_side([check(bench, &clean), check(bench, &faulty)], 5)?;
        expect(&broken, LINES, false)?;
        bench.target(
            &format!("a fault on every line ({fault:?}), against a clean file"),
            broken.wall / sound.wall,
            2.0,
        );
        fs::remove_file(faulty)?;
    }

    let large = fec::write(10 * LINES, None, &bench.folder().join("large"))?;
    let [small, large] = Measure::side_by_side([check(bench, &clean), check(bench, &large)], 5)?;
    expect(&large, 10 * LINES, true)?;
    large.show("gate, 10M lines");
    bench.target("10M lines, against 1M", large.wall / small.wall, 11.0);
    Ok(())
}

fn check(bench: &Bench, file: &Path) -> Command {
    let mut gate = bench.gate();
    gate.args(["check", "fec", "--format", "json"]).arg(file);
    gate
}

/// A fast wrong answer proves nothing.
fn expect(measure: &Measure, lines: u64, passes: bool) -> Result<()> {
    let report: Value = serde_json::from_str(&measure.printed)?;
    let (read, verdict) = (
        report.pointer("/summary/dataLines").and_then(Value::as_u64),
        report.get("verdict"),
    );
    ensure!(
        read == Some(lines) && verdict.is_some_and(|verdict| verdict == "pass") == passes,
        "gate read {read:?} lines, and said {verdict:?}"
    );
    Ok(())
}
