//! End-to-end checks of the release binary. Each states its evidence before it looks.

mod autonomy;
mod brief_echo;
mod contradiction;
mod dist;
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
mod write_path;

use std::{
    cell::{Cell, RefCell},
    fs,
    path::{Path, PathBuf},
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
    ("effects", effects::plan),
    ("ledger", ledger::plan),
    ("autonomy", autonomy::plan),
    ("ops", ops::plan),
    ("server", server::plan),
    ("dist", dist::plan),
    ("hosts", hosts::plan),
];

/// These install much and take minutes, so they run only when named.
const SLOW_PLANS: &[&str] = &["hosts"];

pub fn names() -> Vec<&'static str> {
    PLANS.iter().map(|(name, _)| *name).collect()
}

pub fn run(chosen: &[String]) -> Result<()> {
    let is_chosen = |name: &str| {
        if chosen.is_empty() {
            !SLOW_PLANS.contains(&name)
        } else {
            chosen.iter().any(|one| one == name)
        }
    };
    follow(
        workspace::binary()?,
        PLANS.iter().copied().filter(|(name, _)| is_chosen(name)),
    )
}

/// Runs the main job with a binary that was just installed.
pub fn installed(binary: PathBuf) -> Result<()> {
    let plan: Plan = |qa| dist::main_job(qa, &qa.binary);
    follow(binary, [("install", plan)])
}

fn follow(binary: PathBuf, plans: impl IntoIterator<Item = (&'static str, Plan)>) -> Result<()> {
    let (mut all, mut failed) = (0, 0);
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
        (all, failed) = (all + qa.checks.get(), failed + qa.failed.get());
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
        let observed = observe().unwrap_or_else(|error| format!("the check broke: {error:#}"));
        self.failed
            .update(|failed| failed + u32::from(observed != expected));
        let result = if observed == expected {
            "PASSED"
        } else {
            "FAILED"
        };
        println!(
            "\n{:>2}. {action}\n    expected: {expected}\n    observed: {observed}\n    {result}",
            self.checks.get()
        );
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

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<()> {
        let path = self.path(name);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        Ok(fs::write(path, content)?)
    }

    /// Copies a folder of `examples/` into the scratch folder.
    fn example(&self, name: &str) -> Result<()> {
        fn copy(from: &Path, to: &Path) -> std::io::Result<()> {
            if from.is_file() {
                return fs::copy(from, to).map(drop);
            }
            fs::create_dir_all(to)?;
            fs::read_dir(from)?.try_for_each(|entry| {
                entry.and_then(|entry| copy(&entry.path(), &to.join(entry.file_name())))
            })
        }
        Ok(copy(
            &workspace::root().join("examples").join(name),
            self.home.path(),
        )?)
    }
}
