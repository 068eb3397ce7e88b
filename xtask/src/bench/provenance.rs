//! A whole check of a PDF, beside `pdftotext`, which only extracts its text.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::{Bench, Measure, Targets};
use crate::{invoice, workspace};

pub(super) fn run(bench: &Bench, targets: &mut Targets) -> Result<()> {
    for (name, pages, rounds) in [("one page", 1, 41), ("200 pages", 200, 9)] {
        let pdf = write_invoice(bench, pages)?;
        let commands = [check(bench, &true_claims(), &pdf), pdftotext(&pdf)];
        let [ours, peer] = Measure::side_by_side(commands, rounds)?;
        ensure!(
            ours.at("/verdict")? == "pass",
            "a true claim failed: {}",
            ours.printed
        );

        ours.show(name);
        peer.show("pdftotext");
        targets.at_most(
            &format!("CPU, {name}, against pdftotext"),
            ours.cpu / peer.cpu,
            1.0,
        );
    }
    if let Some(folder) = env::var_os("INVOICES") {
        real_invoices(bench, Path::new(&folder), targets)?;
    }
    absent_values(bench, targets)
}

/// Real invoices embed fonts, colour profiles and XML. With no claims known for them, a total is
/// looked for.
fn real_invoices(bench: &Bench, folder: &Path, targets: &mut Targets) -> Result<()> {
    bench.write("total.json", r#"[{"name": "total", "value": "100.00"}]"#)?;
    let mut count = 0;
    let mut our_cpu = 0.0;
    let mut peer_cpu = 0.0;
    for entry in fs::read_dir(folder)? {
        let pdf = dunce::canonicalize(entry?.path())?;
        if pdf.extension().is_some_and(|extension| extension == "pdf") {
            let commands = [
                check(bench, &bench.path("total.json"), &pdf),
                pdftotext(&pdf),
            ];
            let [ours, peer] = Measure::side_by_side(commands, 7)?;
            count += 1;
            our_cpu += ours.cpu;
            peer_cpu += peer.cpu;
        }
    }
    if count > 0 {
        let what = format!("CPU, the {count} PDFs in $INVOICES, against pdftotext");
        targets.at_most(&what, our_cpu / peer_cpu, 1.0);
    }
    Ok(())
}

fn absent_values(bench: &Bench, targets: &mut Targets) -> Result<()> {
    let fields: Vec<Value> = (0..50).map(absent_field).collect();
    let claims = bench.path("absent.json");
    workspace::write(&claims, json!({"fields": fields}).to_string())?;

    let pdfs = [write_invoice(bench, 20)?, write_invoice(bench, 200)?];
    let [short, long] = Measure::side_by_side(pdfs.map(|pdf| check(bench, &claims, &pdf)), 9)?;
    long.show("200 pages, 50 absent values");
    let what = "CPU, 50 absent values in 200 pages, against 20";
    targets.at_most(what, long.cpu / short.cpu, 11.0);
    Ok(())
}

fn absent_field(nth: usize) -> Value {
    let (name, kind, value) = match nth % 3 {
        0 => ("total", "amount", format!("{}.99", 100 + nth)),
        1 => ("due_date", "date", format!("2026-04-{:02}", nth / 2 + 1)),
        _ => ("number", "reference", format!("AR-9{nth:04}")),
    };
    json!({"name": name, "kind": kind, "value": value})
}

fn write_invoice(bench: &Bench, pages: usize) -> Result<PathBuf> {
    let path = bench.path(&format!("{pages}.pdf"));
    workspace::write(&path, invoice::pdf(pages, ""))?;
    Ok(path)
}

/// Eight fields that [`invoice::pdf`] holds.
pub(super) fn true_claims() -> PathBuf {
    workspace::root().join("examples/provenance/claims.json")
}

pub(super) fn check(bench: &Bench, claims: &Path, pdf: &Path) -> Command {
    let mut gate = bench.gate("check provenance --format json");
    gate.arg("--claims").arg(claims).arg("--source").arg(pdf);
    gate
}

fn pdftotext(pdf: &Path) -> Command {
    let mut peer = Command::new("pdftotext");
    peer.arg("-q").arg(pdf).arg("-");
    peer
}
