//! All the rules on an invented FEC, beside DuckDB, which only sums each entry.

use std::{env, fs, path::Path, process::Command};

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;

use super::{Bench, Measure, Targets};
use crate::{
    fec::{self, Fault},
    peers,
};

pub(super) const LINES: u64 = 1_000_000;
/// Names another sound FEC of as many lines, with tabs, to measure beside ours.
const OTHER_FILE: &str = "BENCH_FEC_FILE";

/// Prints the version, the number of unbalanced entries, and the seconds of the query alone.
const DUCKDB: &str = r#"
import sys, time, duckdb
started = time.perf_counter()
[(unbalanced,)] = duckdb.sql(f"""
    SELECT count(*) FROM (
        SELECT sum(Debit - Credit) AS balance
        FROM read_csv('{sys.argv[1]}', delim = '\t', header = true, quote = '',
                      decimal_separator = ',',
                      types = {{'Debit': 'DECIMAL(18,2)', 'Credit': 'DECIMAL(18,2)'}})
        GROUP BY JournalCode, EcritureNum
    ) WHERE balance <> 0""").fetchall()
print(duckdb.__version__, unbalanced, time.perf_counter() - started)
"#;

pub(super) fn run(bench: &Bench, targets: &mut Targets) -> Result<()> {
    let clean = fec::write(LINES, None, &bench.path("clean"))?;
    against_duckdb(bench, &clean, targets)?;
    if let Some(other) = env::var_os(OTHER_FILE) {
        let other = std::path::absolute(other)?;
        println!("{}:", other.display());
        against_duckdb(bench, &other, targets)?;
    }

    for fault in Fault::value_variants() {
        let faulty = fec::write(LINES, Some(*fault), &bench.path("faulty"))?;
        let [sound, broken] =
            Measure::side_by_side([check(bench, &clean), check(bench, &faulty)], 5)?;
        expect(&broken, LINES, false)?;
        let what = format!("a fault on every line ({fault:?}), against a clean file");
        targets.at_most(&what, broken.wall / sound.wall, 2.0);
        fs::remove_file(faulty)?;
    }

    let large = fec::write(10 * LINES, None, &bench.path("large"))?;
    let [small, large] = Measure::side_by_side([check(bench, &clean), check(bench, &large)], 5)?;
    expect(&large, 10 * LINES, true)?;
    large.show("gate, 10M lines");
    targets.at_most("10M lines, against 1M", large.wall / small.wall, 11.0);
    Ok(())
}

fn against_duckdb(bench: &Bench, file: &Path, targets: &mut Targets) -> Result<()> {
    let mut duckdb = Command::new(peers::python_with("duckdb")?);
    duckdb.args(["-c", DUCKDB]).arg(file);
    let [ours, peer] = Measure::side_by_side([check(bench, file), duckdb], 9)?;
    expect(&ours, LINES, true)?;
    let printed: Vec<&str> = peer.printed.split_whitespace().collect();
    let [version, "0", query] = printed[..] else {
        bail!("DuckDB printed `{}`", peer.printed)
    };
    let query: f64 = query.parse()?;

    let megabytes = file.metadata()?.len() / 1_000_000;
    ours.show(&format!("gate, 1M lines ({megabytes} MB), all rules"));
    peer.show(&format!("DuckDB {version}, summing each entry"));
    targets.at_most(
        "wall time, against DuckDB's process",
        ours.wall / peer.wall,
        0.3,
    );
    targets.note("wall time, against DuckDB's query alone", ours.wall / query);
    targets.at_most("peak memory, in MB", ours.memory, 100.0);
    Ok(())
}

pub(super) fn check(bench: &Bench, file: &Path) -> Command {
    let mut gate = bench.gate("check fec --format json");
    gate.arg(file);
    gate
}

/// A fast wrong answer proves nothing.
pub(super) fn expect(run: &Measure, lines: u64, passes: bool) -> Result<()> {
    let read = run.at("/summary/dataLines")?;
    let verdict = run.at("/verdict")?;
    ensure!(
        read == lines.to_string() && (verdict == "pass") == passes,
        "gate read {read} lines, and said {verdict}"
    );
    Ok(())
}
