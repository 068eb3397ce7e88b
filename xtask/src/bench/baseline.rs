//! The release binary against the baseline's: a hook costs less, and the two checks that race a
//! peer are no slower.

use anyhow::{Result, ensure};

use super::{Bench, Measure, Targets, build, fec, grants, provenance};
use crate::{
    invoice,
    workspace::{self, BASELINE, output},
};

/// Two runs of one binary differ by this much.
const NO_SLOWER: f64 = 1.05;

/// Uses the baseline's binary that `bench build` kept, or else installs it.
pub(super) fn run(targets: &mut Targets) -> Result<()> {
    let old = build::kept(BASELINE);
    if !old.exists() {
        build::install(BASELINE, &workspace::baseline()?, &[])?;
    }
    compare(
        &Bench::new(&workspace::binary()?)?,
        &Bench::new(&old)?,
        targets,
    )
}

pub(super) fn compare(new: &Bench, old: &Bench, targets: &mut Targets) -> Result<()> {
    let [ours, theirs] = hooks([new, old])?;
    show("a hook", &ours, &theirs);
    let what = format!("CPU of a hook, against {BASELINE}");
    targets.at_most(&what, ours.cpu / theirs.cpu, 0.8);

    let [ours, theirs] = fec_checks([new, old])?;
    show("a FEC of 1M lines", &ours, &theirs);
    let what = format!("wall time of a FEC check, against {BASELINE}");
    targets.at_most(&what, ours.wall / theirs.wall, NO_SLOWER);

    for (name, pages, rounds) in [("one page", 1, 201), ("200 pages", 200, 31)] {
        let [ours, theirs] = provenance_checks([new, old], pages, rounds)?;
        show(&format!("provenance, {name}"), &ours, &theirs);
        let what = format!("CPU of provenance, {name}, against {BASELINE}");
        targets.at_most(&what, ours.cpu / theirs.cpu, NO_SLOWER);
    }
    Ok(())
}

fn show(what: &str, ours: &Measure, theirs: &Measure) {
    ours.show(what);
    theirs.show(&format!("the same at {BASELINE}"));
}

/// Each binary makes its own store of ten grants, since the two may write different formats.
fn hooks(benches: [&Bench; 2]) -> Result<[Measure; 2]> {
    for bench in benches {
        grants::write_call(bench)?;
        for nth in 0..10 {
            let mut grant = bench.gate("grant create --scope global --tool shell --tier T3");
            output(grant.args(["--command", &format!("make target{nth}")]))?;
        }
    }
    let [new, old] = benches;
    let hook = |bench| grants::allowed_call(bench, "gate.db");
    Measure::in_turn([&mut || hook(new), &mut || hook(old)], 201)
}

fn fec_checks(benches: [&Bench; 2]) -> Result<[Measure; 2]> {
    let folder = tempfile::tempdir()?;
    let file = crate::fec::write(fec::LINES, None, folder.path())?;
    let runs = Measure::side_by_side(benches.map(|bench| fec::check(bench, &file)), 31)?;
    for run in &runs {
        fec::expect(run, fec::LINES, true)?;
    }
    Ok(runs)
}

fn provenance_checks(benches: [&Bench; 2], pages: usize, rounds: usize) -> Result<[Measure; 2]> {
    let folder = tempfile::tempdir()?;
    let pdf = folder.path().join("invoice.pdf");
    workspace::write(&pdf, invoice::pdf(pages, ""))?;

    let claims = provenance::true_claims();
    let checks = benches.map(|bench| provenance::check(bench, &claims, &pdf));
    let runs = Measure::side_by_side(checks, rounds)?;
    for run in &runs {
        ensure!(
            run.at("/verdict")? == "pass",
            "a true claim failed: {}",
            run.printed
        );
    }
    Ok(runs)
}
