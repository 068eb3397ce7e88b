//! End-to-end checks of the release binary. Each states its evidence before it looks.

mod autonomy;
mod brief_echo;
mod ci;
mod contradiction;
mod dist;
mod dolibarr;
mod effects;
mod engine;
mod fec;
mod grants;
pub mod hosts;
mod ledger;
mod mcp;
mod ops;
mod provenance;
mod reply;
mod server;
mod tui;
mod tutorials;
mod write_path;

use std::{
    cell::{Cell, RefCell},
    ffi::OsStr,
    fs,
    path::PathBuf,
    process::Command,
};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::workspace;
use reply::Reply;

type Plan = fn(&Qa) -> Result<()>;

const PLANS: &[(&str, Plan)] = &[
    ("engine", engine::plan),
    ("fec", fec::plan),
    ("brief-echo", brief_echo::plan),
    ("grants", grants::plan),
    ("mcp", mcp::plan),
    ("tui", tui::plan),
    ("contradiction", contradiction::plan),
    ("provenance", provenance::plan),
    ("write-path", write_path::plan),
    ("dolibarr", dolibarr::plan),
    ("effects", effects::plan),
    ("ledger", ledger::plan),
    ("autonomy", autonomy::plan),
    ("ops", ops::plan),
    ("server", server::plan),
    ("dist", dist::plan),
    ("ci", ci::plan),
    ("tutorials", tutorials::plan),
    ("hosts", hosts::plan),
];

/// These install much and take minutes, so they run only when named.
const SLOW_PLANS: &[&str] = &["hosts"];

pub fn names() -> Vec<&'static str> {
    PLANS.iter().map(|(name, _)| *name).collect()
}

pub fn run(chosen: &[String]) -> Result<()> {
    let wanted = crate::choose(names(), SLOW_PLANS, chosen);
    let plans = PLANS.iter().filter(|(name, _)| wanted.contains(name));
    run_plans(workspace::binary()?, plans.copied())
}

/// Runs the `dolibarr` plan on a real instance, and may record its replies.
pub fn on_dolibarr(chosen: &[String], url: &str, records: bool) -> Result<()> {
    ensure!(chosen == ["dolibarr"], "`--url` is for `qa dolibarr` alone");
    let instance = dolibarr::Instance::at(url)?;
    let plan = |qa: &Qa| dolibarr::run(qa, Some(instance.clone()), records);
    run_plans(workspace::binary()?, [("dolibarr", plan)])
}

/// Runs the main job with a binary that was just installed.
pub fn installed(binary: PathBuf) -> Result<()> {
    let plan: Plan = |qa| dist::main_job(qa, &qa.binary);
    run_plans(binary, [("install", plan)])
}

fn run_plans(
    binary: PathBuf,
    plans: impl IntoIterator<Item = (&'static str, impl Fn(&Qa) -> Result<()>)>,
) -> Result<()> {
    let mut all = 0;
    let mut failed = 0;
    for (name, plan) in plans {
        println!("\n== {name}");
        let qa = Qa {
            binary: binary.clone(),
            home: tempfile::tempdir()?,
            clock: RefCell::default(),
            checks: Cell::new(0),
            failed: Cell::new(0),
        };
        plan(&qa)?;
        all += qa.checks.get();
        failed += qa.failed.get();
    }
    println!("\nqa: {} passed, {failed} failed", all - failed);
    ensure!(failed == 0, "QA failed");
    Ok(())
}

/// One plan's scratch folder, with its own store and settings.
struct Qa {
    binary: PathBuf,
    home: TempDir,
    /// The time that `gate` is told; blank for the real one.
    clock: RefCell<String>,
    checks: Cell<u32>,
    failed: Cell<u32>,
}

impl Qa {
    /// Passes if what is observed is, word for word, what was expected.
    fn check(&self, action: &str, expected: &str, observe: impl FnOnce() -> Result<String>) {
        self.checks.update(|checks| checks + 1);
        let observed = observation(observe());
        let result = if observed == expected {
            "PASSED"
        } else {
            self.failed.update(|failed| failed + 1);
            "FAILED"
        };
        println!("\n{:>2}. {action}", self.checks.get());
        println!("    expected: {expected}\n    observed: {observed}\n    {result}");
    }

    fn command(&self, line: &str) -> Command {
        let mut gate = workspace::gate(&self.binary, self.home.path());
        gate.env("GATE_NOW", self.clock.borrow().as_str())
            .args(line.split_whitespace());
        gate
    }

    fn set_clock(&self, time: &str) {
        self.clock.replace(time.to_owned());
    }

    /// Runs `gate` with these words, and reads its JSON.
    fn gate(&self, line: &str) -> Result<Reply> {
        Reply::of(self.command(line).args(["--format", "json"]))
    }

    /// Like [`Self::gate`], on another store.
    fn gate_on(&self, store: &str, line: &str) -> Result<Reply> {
        Reply::of(
            self.command(line)
                .args(["--format", "json", "--store", store]),
        )
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    fn read(&self, name: &str) -> Result<String> {
        Ok(fs::read_to_string(self.path(name))?)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<()> {
        workspace::write(&self.path(name), content)
    }

    /// Copies a folder of `examples/` into the scratch folder.
    fn example(&self, name: &str) -> Result<()> {
        let example = workspace::root().join("examples").join(name);
        workspace::copy(&example, self.home.path())
    }
}

/// What a check saw, or why it saw nothing.
fn observation(observed: Result<String>) -> String {
    observed.unwrap_or_else(|error| format!("the check broke: {error:#}"))
}

/// Approves the oldest open request, through a function that runs `gate`.
fn approve_first(gate: impl Fn(&str) -> Result<Reply>) -> Result<Reply> {
    let request = gate("approvals list")?.at("/0/id");
    gate(&format!("approvals approve {request}"))
}

/// Closes the oldest open investigation.
fn close_investigation(qa: &Qa, options: &str) -> Result<Reply> {
    let id = qa.gate("investigation list")?.at("/0/id");
    qa.gate(&format!("investigation close {id} {options}"))
}

/// Runs a script that lies beside the plans, with the binary and the scratch folder.
fn script(qa: &Qa, interpreter: impl AsRef<OsStr>, name: &str) -> Command {
    let mut command = Command::new(interpreter);
    command
        .arg(workspace::root().join("xtask/src/qa").join(name))
        .arg(&qa.binary)
        .arg(qa.path(""));
    command
}
