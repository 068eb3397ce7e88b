//! Past a limit, a quick refusal under a memory cap. Below it, a cost that grows with the job.

use std::{
    fs::{self, File},
    io::{BufWriter, Write},
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Result, ensure};
use serde::de::IgnoredAny;
use serde_json::json;

use super::{Bench, Measure, Targets, books::Invoice};
use crate::workspace;

/// Caps the data segment at 256 MiB. The allocator reserves address space that it never touches, so
/// `-v` says less.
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
const DAY: usize = 1_769_986_800;
const NOW: &str = "2026-02-27T09:00:00Z";
/// A snapshot, up to its first invoice.
const SNAPSHOT_HEAD: &str = r#"{"timezone": "Europe/Paris", "thirdparties": [{"id": "1"}],
    "supplierinvoices": [], "documents": [], "payments": {}, "banklines": {}, "invoices": ["#;

pub(super) fn run(bench: &Bench, targets: &mut Targets) -> Result<()> {
    bench.write("brief.md", "Change `src/upload.rs`.")?;
    bench.write("claims.json", r#"[{"name": "total", "value": "100.00"}]"#)?;
    for scale in [1, 10] {
        let month = MonthFiles {
            folder: &bench.path(&scale.to_string()),
            invoices: USUAL * scale,
        };
        month.write_all()?;
        record_checks(bench, scale)?;
    }

    refusals(bench, targets)?;
    for (name, line) in JOBS {
        let [small, large] = Measure::in_turn(
            [&mut || job(bench, line, 1), &mut || job(bench, line, 10)],
            3,
        )?;
        large.show(&format!("{name}, 20,000"));
        let sizes = "20,000 against 2,000";
        targets.linear(&format!("CPU of {name}, {sizes}"), large.cpu / small.cpu);
        targets.linear(
            &format!("Memory of {name}, {sizes}"),
            large.memory / small.memory,
        );
    }
    Ok(())
}

fn refusals(bench: &Bench, targets: &mut Targets) -> Result<()> {
    for name in ["huge", "project/gate.toml"] {
        // Text first, so that it is not refused as binary. The rest is a hole.
        bench.write(name, vec![b'x'; 2 << 20])?;
        File::options()
            .write(true)
            .open(bench.path(name))?
            .set_len(2 << 30)?;
    }

    let mut slowest: f64 = 0.0;
    let mut largest: f64 = 0.0;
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
        slowest = slowest.max(run.wall);
        largest = largest.max(run.memory);
    }
    targets.at_most("Seconds to refuse 2 GiB, at worst", slowest, 1.0);
    targets.at_most("MB to refuse 2 GiB, at worst", largest, 100.0);
    Ok(())
}

/// Runs one of [`JOBS`]. Its answer is neither parsed into values nor kept, since a child's peak
/// memory is never less than this process's.
fn job(bench: &Bench, line: &str, scale: usize) -> Result<Measure> {
    if bench.path("pack").exists() {
        fs::remove_dir_all(bench.path("pack"))?;
    }
    let mut gate = bench.gate(&line.replace('N', &scale.to_string()));
    gate.arg("--format=json")
        .env("GATE_NOW", NOW)
        .stderr(Stdio::null());
    let mut run = Measure::of(&mut gate)?;

    let printed = std::mem::take(&mut run.printed);
    let failures = [
        r#""verdict": "fail""#,
        r#""verdict": "error""#,
        r#""error":"#,
    ];
    let has_failed = failures.iter().any(|mark| printed.contains(mark));
    ensure!(!has_failed, "`gate {line}` gave {printed:.2000}");
    let is_json = serde_json::from_str::<IgnoredAny>(&printed).is_ok();
    ensure!(is_json, "`gate {line}` gave no answer");
    Ok(run)
}

/// One recorded check for every hundred invoices, for the pack to list.
fn record_checks(bench: &Bench, scale: usize) -> Result<()> {
    let check = "check schema --schema 1/schema.json --artifact claims.json";
    for nth in 0..USUAL * scale / 100 {
        let line = format!("{check} --store {scale}/gate.db --session {nth}");
        let status = bench.gate(&line).env("GATE_NOW", NOW).output()?.status;
        ensure!(status.success(), "`gate {line}` ended with {status}");
    }
    Ok(())
}

/// A month of invoices, in every form that the jobs read. They are written row by row, to keep this
/// process small.
struct MonthFiles<'a> {
    folder: &'a Path,
    invoices: usize,
}

impl MonthFiles<'_> {
    fn write_all(&self) -> Result<()> {
        let invoice = json!({
            "required": ["id", "lines"],
            "properties": {"ref": {"type": "string", "pattern": "^FA"}},
        });
        let schema = json!({"properties": {"invoices": {"uniqueItems": true, "items": invoice}}});
        self.write("schema.json", schema)?;

        self.write("before.json", format!("{SNAPSHOT_HEAD}]}}"))?;
        self.write_rows("after.json", [SNAPSHOT_HEAD, ",\n", "]}"], |invoice| {
            invoice.listed("1", DAY).to_string()
        })?;
        self.write_rows("manifest.json", ["[", ",\n", "]"], operation)?;
        self.write_blockedlog()?;

        self.write_table("boxes.csv", "Case;Montant", |invoice| {
            format!("B{};{},50", invoice.id, invoice.net)
        })?;
        self.write_table("modes.csv", "tier,function,expected,observed", |invoice| {
            format!("tier {},job {},queued,queued", invoice.id % 3, invoice.id)
        })?;
        self.write_table("bank.csv", "Date;Libellé;Montant", |invoice| {
            format!("13/02/2026;VIR {};{},00", invoice.number, invoice.total)
        })?;

        for id in 1..=self.invoices {
            let Invoice { number, total, .. } = Invoice::new(id);
            let output = json!({"number": number, "date": "2026-02-02", "total": total});
            self.write(&format!("outputs/{id}.json"), output)?;
            let fixture = json!({"canaries": [format!("CANARY-{id:06}")]});
            self.write(&format!("fixtures/{id}.json"), fixture)?;
        }
        Ok(())
    }

    fn write_blockedlog(&self) -> Result<()> {
        self.write_table("log.csv", &"title;".repeat(14), |invoice| {
            let Invoice {
                id, number, total, ..
            } = invoice;
            let time = "2026-02-02 00:00:00";
            format!(
                "{id};{time};Zoé;BILL_VALIDATE;facture;{total};{id};{time};{number};{id:064x};\
                 Valid;;22;{{}};"
            )
        })?;

        let path = self.folder.join("log.csv");
        let sum = workspace::output(Command::new("sha256sum").arg(&path))?;
        let mut file = File::options().append(true).open(&path)?;
        Ok(write!(file, "END - sha256={sum:.64}")?)
    }

    fn write(&self, name: &str, content: impl ToString) -> Result<()> {
        workspace::write(&self.folder.join(name), content.to_string())
    }

    fn write_table(&self, name: &str, header: &str, row: fn(Invoice) -> String) -> Result<()> {
        self.write_rows(name, [&format!("{header}\n"), "\n", "\n"], row)
    }

    fn write_rows(
        &self,
        name: &str,
        [head, separator, tail]: [&str; 3],
        row: fn(Invoice) -> String,
    ) -> Result<()> {
        let mut file = BufWriter::new(File::create(self.folder.join(name))?);
        write!(file, "{head}")?;
        for id in 1..=self.invoices {
            let ending = if id < self.invoices { separator } else { tail };
            write!(file, "{}{ending}", row(Invoice::new(id)))?;
        }
        Ok(file.flush()?)
    }
}

/// What a manifest holds to create the invoice.
fn operation(invoice: Invoice) -> String {
    let line = json!({
        "desc": "Subscription",
        "qty": 1,
        "price_ht": invoice.net,
        "tva": 20,
        "type": "service",
    });
    let input = json!({
        "socid": 1,
        "kind": "customer",
        "date": "2026-02-02",
        "validate": true,
        "lines": [line],
    });
    json!({"op": "invoice", "ref": format!("i{}", invoice.id), "input": input}).to_string()
}
