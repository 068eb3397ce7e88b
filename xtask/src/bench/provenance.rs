use std::{env, fs, path::Path, process::Command};

use anyhow::{Result, ensure};
use serde_json::json;

use super::{Bench, Measure};
use crate::{invoice, workspace};

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    let folder = bench.folder().to_owned();
    for pages in [1, 20, 200] {
        fs::write(folder.join(format!("{pages}.pdf")), invoice::pdf(pages, ""))?;
    }
    let absent = (0..50).map(|nth| match nth % 3 {
        0 => json!({"name": "total", "kind": "amount", "value": format!("{}.99", 100 + nth)}),
        1 => json!({"name": "due_date", "kind": "date", "value": format!("2026-04-{:02}", nth / 2 + 1)}),
        _ => json!({"name": "number", "kind": "reference", "value": format!("AR-9{nth:04}")}),
    });
    fs::write(
        folder.join("absent.json"),
        json!({"fields": Vec::from_iter(absent)}).to_string(),
    )?;
    let truth = workspace::root().join("examples/provenance/claims.json");
    let pair = |claims: &Path, pdf: &Path| {
        let (mut gate, mut peer) = (bench.gate(), Command::new("pdftotext"));
        gate.args(["check", "provenance", "--format", "json", "--claims"])
            .arg(claims)
            .arg("--source")
            .arg(pdf);
        peer.arg("-q").arg(pdf).arg("-");
        [gate, peer]
    };

    let [one, one_peer] = Measure::side_by_side(pair(&truth, &folder.join("1.pdf")), 41)?;
    let [long, long_peer] = Measure::side_by_side(pair(&truth, &folder.join("200.pdf")), 9)?;
    ensure!(
        [&one, &long]
            .iter()
            .all(|run| run.printed.contains("\"verdict\": \"pass\"")),
        "a true claim failed: {}",
        long.printed
    );
    let [[short, _], [many, _]] = [20, 200].map(|pages| {
        pair(
            &folder.join("absent.json"),
            &folder.join(format!("{pages}.pdf")),
        )
    });
    let [short, many] = Measure::side_by_side([short, many], 9)?;

    // Real invoices embed fonts, colour profiles and XML. With no claims known for them, the total is looked for.
    let mut real = (0, 0.0, 0.0);
    fs::write(
        folder.join("total.json"),
        r#"[{"name": "total", "value": "100.00"}]"#,
    )?;
    for entry in env::var_os("INVOICES")
        .map(fs::read_dir)
        .transpose()?
        .into_iter()
        .flatten()
    {
        let path = dunce::canonicalize(entry?.path())?;
        if path.extension().is_some_and(|extension| extension == "pdf") {
            let [own, peer] = Measure::side_by_side(pair(&folder.join("total.json"), &path), 7)?;
            real = (real.0 + 1, real.1 + own.cpu, real.2 + peer.cpu);
        }
    }

    for (what, run) in [
        ("1 page", &one),
        ("pdftotext", &one_peer),
        ("200 pages", &long),
        ("pdftotext", &long_peer),
        ("200 pages, 50 absent values", &many),
    ] {
        run.show(what);
    }
    bench.target(
        "CPU, one page, against pdftotext",
        one.cpu / one_peer.cpu,
        1.0,
    );
    bench.target(
        "CPU, 200 pages, against pdftotext",
        long.cpu / long_peer.cpu,
        1.0,
    );
    if let (count @ 1.., own, peer) = real {
        bench.target(
            &format!("CPU, the {count} PDFs in $INVOICES, against pdftotext"),
            own / peer,
            1.0,
        );
    }
    bench.target(
        "CPU, 50 absent values in 200 pages, against 20",
        many.cpu / short.cpu,
        11.0,
    );
    Ok(())
}
