//! Past a limit, a quick refusal under a memory cap. Below it, a cost that grows with the job.

use std::{
    fs::{self, File},
    io::{BufWriter, Write},
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Result, ensure};
use serde_json::json;

use super::{Bench, Measure};
use crate::workspace;

/// Caps the data segment at 256 MiB. The allocator reserves address space that it never touches, so `-v` says less.
const CAPPED: &str = r#"ulimit -d 262144 && exec "$@""#;
/// A command, and the limit that it must name. `huge` holds 2 GiB.
const REFUSALS: &[(&str, &str)] = &[
    ("list --project project", "1048576"),
    ("run huge", "1048576"),
    (
        "check schema --schema 1/schema.json --artifact huge",
        "16777216",
    ),
    (
        "check brief-echo --brief huge --plan 1/schema.json",
        "1048576",
    ),
    ("check brief-echo --plan huge --brief brief.md", "16777216"),
    ("check grants --call huge", "16777216"),
    ("decisions import huge", "1048576"),
    (
        "check provenance --claims huge --source brief.md",
        "4194304",
    ),
    (
        "check provenance --source huge --claims claims.json",
        "67108864",
    ),
    ("check manifest --manifest huge", "268435456"),
    ("check idempotent --before huge --after huge", "1073741824"),
    ("check numbering --snapshot huge", "1073741824"),
    ("check blockedlog --export huge", "1073741824"),
    (
        "check reconcile --bank huge --snapshot 1/after.json",
        "67108864",
    ),
    (
        "check filing --prepared huge --set declaration=CA3",
        "16777216",
    ),
    ("check parity --prepared huge --filed huge", "16777216"),
    (
        "check numbering --snapshot huge --session recorded",
        "1073741824",
    ),
    (
        "check degraded-mode --expected huge --observed huge",
        "8388608",
    ),
    ("check fec huge", "1 MiB"),
    ("inspect huge", "67108864"),
];
/// How many invoices, rows, boxes or cases make a large job of the usual kind.
const USUAL: usize = 2_000;
/// A name, and a command that must not fail. `N` is the folder of one size.
const JOBS: &[(&str, &str)] = &[
    (
        "schema",
        "check schema --schema N/schema.json --artifact N/after.json",
    ),
    (
        "manifest",
        "check manifest --manifest N/manifest.json --snapshot N/before.json",
    ),
    (
        "delta",
        "check delta --manifest N/manifest.json --before N/before.json --after N/after.json",
    ),
    (
        "blockedlog",
        "check blockedlog --export N/log.csv --snapshot N/after.json --set skip_signatures=true",
    ),
    (
        "parity",
        "check parity --prepared N/boxes.csv --filed N/boxes.csv",
    ),
    (
        "disagreement",
        "check disagreement --first N/outputs --second N/outputs",
    ),
    (
        "injection",
        "check injection --expected N/fixtures --actual N/outputs",
    ),
    (
        "degraded-mode",
        "check degraded-mode --expected N/modes.csv --observed N/modes.csv",
    ),
    ("inspect", "inspect N/bank.csv"),
    (
        "pack",
        "pack 2026-02 --snapshot N/after.json --store N/gate.db --out pack",
    ),
];
/// Midnight in Paris on 2 February 2026.
const DAY: u64 = 1_769_986_800;
const NOW: &str = "2026-02-27T09:00:00Z";

/// Writes row by row, since a child's peak memory is never less than this process's.
fn write(
    path: &Path,
    [head, between, tail]: [&str; 3],
    count: usize,
    row: impl Fn(usize) -> String,
) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    write!(file, "{head}")?;
    for id in 1..=count {
        write!(
            file,
            "{}{}",
            row(id),
            if id < count { between } else { tail }
        )?;
    }
    Ok(file.flush()?)
}

/// A month of invoices in every form that the jobs read. Amounts recur, as subscriptions do.
fn files(folder: &Path, count: usize) -> Result<()> {
    let (net, number) = (
        |id: usize| (id % 50 + 1) * 10,
        |id: usize| format!("FA2602-{id:04}"),
    );
    let (total, at) = (|id| net(id) / 5 * 6, |name: &str| folder.join(name));
    fs::create_dir_all(at("outputs"))?;
    fs::create_dir_all(at("fixtures"))?;

    let item = json!({"required": ["id", "lines"], "properties": {"ref": {"type": "string", "pattern": "^FA"}}});
    fs::write(
        at("schema.json"),
        json!({"properties": {"invoices": {"uniqueItems": true, "items": item}}}).to_string(),
    )?;
    let books = r#"{"timezone": "Europe/Paris", "thirdparties": [{"id": "1"}], "supplierinvoices": [], "documents": [],
        "payments": {}, "banklines": {}, "invoices": ["#;
    fs::write(at("before.json"), format!("{books}]}}"))?;
    write(&at("after.json"), [books, ",\n", "]}"], count, |id| {
        let (net, vat, total) = (net(id), net(id) / 5, total(id));
        let line = json!({"id": id, "desc": "Subscription", "qty": 1, "subprice": net, "tva_tx": 20, "product_type": 1,
            "total_ht": net, "total_tva": vat, "total_ttc": total});
        json!({"id": id, "ref": number(id), "status": "1", "type": "0", "socid": "1", "date": DAY, "lines": [line],
            "total_ht": net, "total_tva": vat, "total_ttc": total})
        .to_string()
    })?;
    write(&at("manifest.json"), ["[", ",\n", "]"], count, |id| {
        let line = json!({"desc": "Subscription", "qty": 1, "price_ht": net(id), "tva": 20, "type": "service"});
        let input = json!({"socid": 1, "kind": "customer", "date": "2026-02-02", "validate": true, "lines": [line]});
        json!({"op": "invoice", "ref": format!("i{id}"), "input": input}).to_string()
    })?;

    let table = |name, header: &str, row: &dyn Fn(usize) -> String| {
        write(&at(name), [&format!("{header}\n"), "\n", "\n"], count, row)
    };
    table("log.csv", &"title;".repeat(14), &|id| {
        let (time, total, number) = ("2026-02-02 00:00:00", total(id), number(id));
        format!(
            "{id};{time};Zoé;BILL_VALIDATE;facture;{total};{id};{time};{number};{id:064x};Valid;;22;{{}};"
        )
    })?;
    let sum = workspace::output(Command::new("sha256sum").arg(at("log.csv")))?;
    write!(
        File::options().append(true).open(at("log.csv"))?,
        "END - sha256={sum:.64}"
    )?;
    table("boxes.csv", "Case;Montant", &|id| {
        format!("B{id};{},50", net(id))
    })?;
    table("modes.csv", "tier,function,expected,observed", &|id| {
        format!("tier {},job {id},queued,queued", id % 3)
    })?;
    table("bank.csv", "Date;Libellé;Montant", &|id| {
        format!("13/02/2026;VIR {};{},00", number(id), total(id))
    })?;

    for id in 1..=count {
        let output = json!({"number": number(id), "date": "2026-02-02", "total": total(id)});
        let fixture = json!({"canaries": [format!("CANARY-{id:06}")]});
        fs::write(at(&format!("outputs/{id}.json")), output.to_string())?;
        fs::write(at(&format!("fixtures/{id}.json")), fixture.to_string())?;
    }
    Ok(())
}

/// One recorded check for every hundred invoices, for the pack to tell of.
fn record(bench: &Bench, scale: usize) -> Result<()> {
    for nth in 0..USUAL * scale / 100 {
        let line = format!(
            "check schema --schema 1/schema.json --artifact claims.json --store {scale}/gate.db --session {nth}"
        );
        let recorded = bench
            .gate()
            .args(line.split(' '))
            .env("GATE_NOW", NOW)
            .output()?;
        ensure!(
            recorded.status.success(),
            "`gate {line}` ended with {}",
            recorded.status
        );
    }
    Ok(())
}

fn refusals(bench: &mut Bench) -> Result<()> {
    fs::create_dir_all(bench.folder().join("project"))?;
    for name in ["huge", "project/gate.toml"] {
        // Text first, so that it is not refused as binary. The rest is a hole.
        let mut file = File::create(bench.folder().join(name))?;
        file.write_all(&vec![b'x'; 2 << 20])?;
        file.set_len(2 << 30)?;
    }
    let (mut slowest, mut largest) = (0.0_f64, 0.0_f64);
    for (line, limit) in REFUSALS {
        let mut shell = workspace::gate(Path::new("sh"), bench.folder());
        shell
            .args(["-c", CAPPED, "sh"])
            .arg(&bench.binary)
            .args(line.split(' '))
            .arg("--format=json");
        let run = Measure::of(&mut shell)?;
        ensure!(
            run.printed.contains(limit),
            "`gate {line}` does not name its limit of {limit}: {}",
            run.printed
        );
        run.show(&format!("{:.40}", line.trim_start_matches("check ")));
        (slowest, largest) = (slowest.max(run.wall), largest.max(run.memory));
    }
    bench.target("Seconds to refuse 2 GiB, at worst", slowest, 1.0);
    bench.target("MB to refuse 2 GiB, at worst", largest, 100.0);
    Ok(())
}

fn growth(bench: &mut Bench, name: &str, line: &str) -> Result<()> {
    let start = |scale: usize| {
        let pack = bench.folder().join("pack");
        if pack.exists() {
            fs::remove_dir_all(pack)?;
        }
        let mut gate = bench.gate();
        gate.args(line.replace('N', &scale.to_string()).split(' '))
            .arg("--format=json");
        let run = Measure::of(gate.env("GATE_NOW", NOW).stderr(Stdio::null()))?;
        let has_failed = [
            "\"verdict\": \"fail\"",
            "\"verdict\": \"error\"",
            "\"error\":",
        ];
        ensure!(
            !has_failed.iter().any(|mark| run.printed.contains(mark)),
            "{name} gave {:.2000}",
            run.printed
        );
        ensure!(
            serde_json::from_str::<serde::de::IgnoredAny>(&run.printed).is_ok(),
            "{name} gave no answer"
        );
        Ok(Measure {
            printed: String::new(),
            ..run
        })
    };
    let [small, large] = Measure::in_turn([&mut || start(1), &mut || start(10)], 3)?;
    large.show(&format!("{name}, 20,000"));
    bench.target(
        &format!("CPU of {name}, 20,000 against 2,000"),
        large.cpu / small.cpu,
        12.0,
    );
    bench.target(
        &format!("Memory of {name}, 20,000 against 2,000"),
        large.memory / small.memory,
        12.0,
    );
    Ok(())
}

pub(super) fn run(bench: &mut Bench) -> Result<()> {
    fs::write(bench.folder().join("brief.md"), "Change `src/upload.rs`.")?;
    fs::write(
        bench.folder().join("claims.json"),
        r#"[{"name": "total", "value": "100.00"}]"#,
    )?;
    for scale in [1, 10] {
        files(&bench.folder().join(scale.to_string()), USUAL * scale)?;
        record(bench, scale)?;
    }
    refusals(bench)?;
    JOBS.iter()
        .try_for_each(|(name, line)| growth(bench, name, line))
}
