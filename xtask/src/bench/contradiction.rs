//! A check over many decisions against one over few, and one embedding beside onnxruntime's.

use std::{cell::Cell, path::PathBuf, process::Command};

use anyhow::{Result, ensure};
use fastrand::Rng;

use super::{Bench, Measure, Targets, script};
use crate::{peers, workspace};

/// Each is one token, so the peer is given as many.
const WORDS: &str = "store orders users files events cache queue server client database index \
    search deploy cloud build test review release log alert token session password upload image \
    report invoice payment email schedule retry limit network region backup restore version \
    language library module service gateway message stream batch table column";
const LENGTH: usize = 60;
const FEW: usize = 10;
const EMBEDDED: usize = 300;
const MANY: usize = 10_000;

pub(super) fn run(bench: &Bench, targets: &mut Targets) -> Result<()> {
    let words: Vec<&str> = WORDS.split_whitespace().collect();
    let mut rng = Rng::with_seed(5);
    for count in [FEW, FEW + EMBEDDED, MANY] {
        for nth in 0..count {
            let decision = format!("## Decision\n\n{}\n", sentence(&words, &mut rng));
            bench.write(&format!("{count}/{nth}.md"), decision)?;
        }
    }
    bench.write("design.md", sentence(&words, &mut rng))?;

    checks(bench, targets)?;
    embedding(bench, targets)
}

fn sentence(words: &[&str], rng: &mut Rng) -> String {
    let chosen: Vec<&str> = (0..LENGTH)
        .filter_map(|_| rng.choice(words).copied())
        .collect();
    chosen.join(" ")
}

fn checks(bench: &Bench, targets: &mut Targets) -> Result<()> {
    for count in [FEW, MANY] {
        let import = format!("decisions import {count} --store {count}.db");
        workspace::output(&mut gate(bench, &import))?;
    }
    let checks = [FEW, MANY].map(|count| {
        let check = "check contradiction --design design.md --session s --format json";
        gate(bench, &format!("{check} --store {count}.db"))
    });
    let [few, many] = Measure::side_by_side(checks, 15)?;
    ensure!(
        many.printed.contains(&format!("\"compared\": {MANY}")),
        "not all were compared: {}",
        many.printed
    );

    few.show("a check over 10 decisions");
    many.show("a check over 10,000 decisions");
    targets.at_most(
        "wall time, 10,000 decisions against 10",
        many.wall / few.wall,
        2.0,
    );
    targets.note("CPU time, the same", many.cpu / few.cpu);
    Ok(())
}

/// Ours is the difference between two imports, which leaves out the loading of the model.
fn embedding(bench: &Bench, targets: &mut Targets) -> Result<()> {
    let stores = Cell::new(0);
    let import = |count| {
        stores.update(|nth| nth + 1);
        let line = format!("decisions import {count} --store new{}.db", stores.get());
        Measure::of(gate(bench, &line).env("RTEN_NUM_THREADS", "1"))
    };
    let mut onnxruntime = Command::new(peers::python_with("onnxruntime")?);
    onnxruntime
        .arg(script("onnx_peer.py"))
        .arg(cache().join("gate/models/all-MiniLM-L6-v2"))
        .args([LENGTH.to_string(), EMBEDDED.to_string()]);

    let [base, more, peer] = Measure::in_turn(
        [
            &mut || import(FEW),
            &mut || import(FEW + EMBEDDED),
            &mut || Measure::of(&mut onnxruntime),
        ],
        5,
    )?;
    let our_ms = (more.cpu - base.cpu) / EMBEDDED as f64 * 1e3;
    let peer_ms = peer.printed.trim().parse::<f64>()? * 1e3;
    let what = format!("one embedding ({our_ms:.1} ms), against onnxruntime ({peer_ms:.1} ms)");
    targets.at_most(&what, our_ms / peer_ms, 1.3);
    Ok(())
}

/// Keeps the model between runs.
fn cache() -> PathBuf {
    workspace::root().join("target/cache")
}

fn gate(bench: &Bench, line: &str) -> Command {
    let mut gate = bench.gate(line);
    gate.env("XDG_CACHE_HOME", cache());
    gate
}
