//! Each figure is a ratio of two things measured in one run, turn by turn, so that the machine's
//! load bears on both.

mod baseline;
mod books;
mod brief_echo;
mod build;
mod contradiction;
mod desk;
mod evals;
mod fec;
mod grants;
mod limits;
mod measure;
mod month_end;
mod provenance;
mod python;
mod server;

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    thread,
};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::workspace;
use measure::Measure;

/// Measures with the release binary, and sets the figures against their targets.
type Benchmark = fn(&Bench, &mut Targets) -> Result<()>;

const USUAL: &[(&str, Benchmark)] = &[
    ("fec", fec::run),
    ("brief-echo", brief_echo::run),
    ("grants", grants::run),
    ("desk", desk::run),
    ("contradiction", contradiction::run),
    ("provenance", provenance::run),
    ("books", books::run),
    ("month-end", month_end::run),
    ("evals", evals::run),
    ("server", server::run),
    ("python", python::run),
    ("limits", limits::run),
];

/// These compile another commit from cold, so they run only when named.
const SLOW: [&str; 2] = ["build", "baseline"];

pub fn names() -> Vec<&'static str> {
    USUAL.iter().map(|(name, _)| *name).chain(SLOW).collect()
}

pub fn run(chosen: &[String]) -> Result<()> {
    let wanted = crate::choose(names(), &SLOW, chosen);
    if let [name] = wanted[..] {
        return run_here(name);
    }

    // A child's peak memory is never less than its parent's, so in one process a benchmark's would
    // show in all that follow.
    let mut failed = Vec::new();
    for name in wanted {
        let mut own_process = Command::new(env::current_exe()?);
        if !own_process.args(["bench", name]).status()?.success() {
            failed.push(name);
        }
    }
    ensure!(
        failed.is_empty(),
        "these missed a target, or could not run: {}",
        failed.join(", ")
    );
    Ok(())
}

fn run_here(name: &str) -> Result<()> {
    println!("\n== {name} ({} cores)", thread::available_parallelism()?);
    let mut targets = Targets::default();
    match USUAL.iter().find(|(known, _)| *known == name) {
        Some((_, benchmark)) => benchmark(&Bench::new(&workspace::binary()?)?, &mut targets)?,
        None if name == "build" => build::run(&mut targets)?,
        None => baseline::run(&mut targets)?,
    }
    ensure!(targets.missed == 0, "targets missed: {}", targets.missed);
    Ok(())
}

/// A binary to measure, and a scratch folder with its store and settings.
struct Bench {
    binary: PathBuf,
    home: TempDir,
    _installed: TempDir,
}

impl Bench {
    /// Like its peers, the binary runs from a copy: as the linker left it in the page cache, the
    /// file is 2 ms slower to start.
    fn new(original: &Path) -> Result<Self> {
        let installed = tempfile::tempdir()?;
        let binary = installed
            .path()
            .join(format!("gate{}", env::consts::EXE_SUFFIX));
        fs::copy(original, &binary)?;
        Ok(Self {
            binary,
            home: tempfile::tempdir()?,
            _installed: installed,
        })
    }

    fn folder(&self) -> &Path {
        self.home.path()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<()> {
        workspace::write(&self.path(name), content)
    }

    /// `gate` with these words.
    fn gate(&self, line: &str) -> Command {
        let mut gate = workspace::gate(&self.binary, self.folder());
        gate.args(line.split_whitespace());
        gate
    }
}

/// Prints figures, and counts those that miss their target.
#[derive(Default)]
struct Targets {
    missed: usize,
}

impl Targets {
    /// A figure with no target.
    fn note(&self, what: &str, measured: f64) {
        println!("{what:<62} {measured:>7.2}");
    }

    fn at_most(&mut self, what: &str, measured: f64, limit: f64) {
        self.judge(
            what,
            measured,
            &format!("at most {limit}"),
            measured <= limit,
        );
    }

    fn at_least(&mut self, what: &str, measured: f64, limit: f64) {
        self.judge(
            what,
            measured,
            &format!("at least {limit}"),
            measured >= limit,
        );
    }

    /// For a job ten times larger. A cost that grows with the square would give 100.
    fn linear(&mut self, what: &str, ratio: f64) {
        self.at_most(what, ratio, 12.0);
    }

    fn judge(&mut self, what: &str, measured: f64, target: &str, is_met: bool) {
        self.missed += usize::from(!is_met);
        let result = if is_met { "met" } else { "MISSED" };
        println!("{what:<62} {measured:>7.2}   {target:<13} {result}");
    }
}

/// A script that lies beside the benchmarks.
fn script(name: &str) -> PathBuf {
    workspace::root().join("xtask/src/bench").join(name)
}

/// Runs one of `crates/cli/benches`.
fn cargo_bench(name: &str) -> Command {
    workspace::cargo(&["bench", "--quiet", "--bench", name, "--"])
}
