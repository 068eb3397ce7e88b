use std::{cell::Cell, fs, process::Command};

use anyhow::{Result, ensure};

use super::{Bench, Measure};
use crate::{peers, workspace};

/// Each is one token, so the peer is given as many.
const WORDS: &str = "store orders users files events cache queue server client database index search deploy cloud build test \
    review release log alert token session password upload image report invoice payment email schedule retry limit \
    network region backup restore version language library module service gateway message stream batch table column";
const LENGTH: usize = 60;
const FEW: usize = 10;
const EMBEDDED: usize = 300;
const MANY: usize = 10_000;

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let (words, mut random) = (
        Vec::from_iter(WORDS.split_whitespace()),
        fastrand::Rng::with_seed(5),
    );
    let mut text =
        || Vec::from_iter((0..LENGTH).filter_map(|_| random.choice(&words).copied())).join(" ");
    for count in [FEW, FEW + EMBEDDED, MANY] {
        let folder = bench.folder().join(count.to_string());
        fs::create_dir(&folder)?;
        (0..count).try_for_each(|nth| {
            fs::write(
                folder.join(format!("{nth}.md")),
                format!("## Decision\n\n{}\n", text()),
            )
        })?;
    }
    fs::write(bench.folder().join("design.md"), text())?;
    let gate = |line: String| {
        let mut gate = bench.gate();
        gate.args(line.split(' '))
            .env("XDG_CACHE_HOME", workspace::root().join("target/cache"));
        gate
    };

    for count in [FEW, MANY] {
        workspace::output(&mut gate(format!(
            "decisions import {count} --store {count}.db"
        )))?;
    }
    let check = |count| {
        gate(format!(
            "check contradiction --design design.md --session s --format json --store {count}.db"
        ))
    };
    let [few, many] = Measure::side_by_side([check(FEW), check(MANY)], 15)?;
    ensure!(
        many.printed.contains(&format!("\"compared\": {MANY}")),
        "not all were compared: {}",
        many.printed
    );

    let (stores, python) = (Cell::new(0), peers::python_with("onnxruntime")?);
    let import = |count| {
        stores.update(|nth| nth + 1);
        Measure::of(
            gate(format!(
                "decisions import {count} --store new{}.db",
                stores.get()
            ))
            .env("RTEN_NUM_THREADS", "1"),
        )
    };
    let peer = || {
        let mut peer = Command::new(&python);
        peer.arg(workspace::root().join("xtask/src/bench/onnx_peer.py"))
            .arg(workspace::root().join("target/cache/gate/models/all-MiniLM-L6-v2"));
        Measure::of(peer.args([LENGTH, EMBEDDED].map(|number| number.to_string())))
    };
    let [base, more, peer] = Measure::in_turn(
        [
            &mut || import(FEW),
            &mut || import(FEW + EMBEDDED),
            &mut || peer(),
        ],
        5,
    )?;
    let (own, peer) = (
        (more.cpu - base.cpu) / EMBEDDED as f64,
        peer.printed.trim().parse::<f64>()?,
    );

    few.show("a check over 10 decisions");
    many.show("a check over 10,000 decisions");
    bench.target(
        "wall time, 10,000 decisions against 10",
        many.wall / few.wall,
        2.0,
    );
    bench.figure("CPU time, the same", many.cpu / few.cpu);
    bench.target(
        &format!(
            "one embedding ({:.1} ms), against onnxruntime ({:.1} ms)",
            own * 1e3,
            peer * 1e3
        ),
        own / peer,
        1.3,
    );
    Ok(())
}
