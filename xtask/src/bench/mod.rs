//! Each figure is a ratio of two things measured in one run, turn by turn, so that the machine's load bears on both.

mod books;
mod brief_echo;
mod contradiction;
mod desk;
mod evals;
mod fec;
mod grants;
mod limits;
mod month_end;
mod provenance;
mod server;

use std::{
    env, fs,
    io::Read,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use wait4::Wait4;

use crate::workspace;

type Benchmark = fn(&mut Bench) -> Result<()>;

const BENCHMARKS: &[(&str, Benchmark)] = &[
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
    ("limits", limits::run),
];

pub fn names() -> Vec<&'static str> {
    BENCHMARKS.iter().map(|(name, _)| *name).collect()
}

pub fn run(chosen: &[String]) -> Result<()> {
    let wanted = BENCHMARKS
        .iter()
        .filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|one| one == name));
    let (wanted, mut failed) = (Vec::from_iter(wanted), Vec::new());
    if let [(name, benchmark)] = wanted.as_slice() {
        return alone(name, *benchmark);
    }
    // A child's peak memory is never less than its parent's, so one benchmark's would show in all that follow.
    for (name, _) in wanted {
        let passed = Command::new(env::current_exe()?)
            .args(["bench", name])
            .status()?
            .success();
        failed.extend((!passed).then_some(*name));
    }
    ensure!(
        failed.is_empty(),
        "these missed a target, or could not run: {}",
        failed.join(", ")
    );
    Ok(())
}

fn alone(name: &str, benchmark: Benchmark) -> Result<()> {
    // Like its peers, it runs from a copy: the file as the linker left it in the page cache is 2 ms slower to start.
    let installed = tempfile::tempdir()?;
    let binary = installed
        .path()
        .join(format!("gate{}", env::consts::EXE_SUFFIX));
    fs::copy(workspace::binary()?, &binary)?;
    let mut bench = Bench {
        binary,
        home: tempfile::tempdir()?,
        missed: 0,
    };
    println!(
        "\n== {name} ({} cores)",
        std::thread::available_parallelism()?
    );
    benchmark(&mut bench)?;
    ensure!(bench.missed == 0, "targets missed: {}", bench.missed);
    Ok(())
}

struct Bench {
    binary: PathBuf,
    home: TempDir,
    missed: usize,
}

/// One process: seconds, megabytes at its peak, and what it printed.
#[derive(Clone)]
struct Measure {
    wall: f64,
    cpu: f64,
    memory: f64,
    printed: String,
}

impl Bench {
    fn folder(&self) -> &Path {
        self.home.path()
    }

    fn gate(&self) -> Command {
        workspace::gate(&self.binary, self.folder())
    }

    fn figure(&self, what: &str, measured: f64) {
        println!("{what:<62} {measured:>7.2}");
    }

    fn target(&mut self, what: &str, measured: f64, at_most: f64) {
        self.judge(
            what,
            measured,
            &format!("at most {at_most}"),
            measured <= at_most,
        );
    }

    fn floor(&mut self, what: &str, measured: f64, at_least: f64) {
        self.judge(
            what,
            measured,
            &format!("at least {at_least}"),
            measured >= at_least,
        );
    }

    fn judge(&mut self, what: &str, measured: f64, target: &str, is_met: bool) {
        self.missed += usize::from(!is_met);
        println!(
            "{what:<62} {measured:>7.2}   {target:<13} {}",
            if is_met { "met" } else { "MISSED" }
        );
    }
}

impl Measure {
    fn of(command: &mut Command) -> Result<Self> {
        let (started, mut printed) = (Instant::now(), String::new());
        let mut child = command
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot run {command:?}"))?;
        child
            .stdout
            .take()
            .context("no output")?
            .read_to_string(&mut printed)?;
        let usage = child.wait4()?.rusage;
        let (wall, cpu) = (
            started.elapsed().as_secs_f64(),
            (usage.utime + usage.stime).as_secs_f64(),
        );
        Ok(Self {
            wall,
            cpu,
            memory: usage.maxrss as f64 / 1e6,
            printed,
        })
    }

    /// Runs the commands in turn, once to warm up and then `rounds` times, and gives each one's medians.
    fn side_by_side<const N: usize>(commands: [Command; N], rounds: usize) -> Result<[Self; N]> {
        let mut starts = commands.map(|mut command| move || Self::of(&mut command));
        Self::in_turn(starts.each_mut().map(|start| start as _), rounds)
    }

    fn in_turn<const N: usize>(
        starts: [&mut dyn FnMut() -> Result<Self>; N],
        rounds: usize,
    ) -> Result<[Self; N]> {
        Ok(take_turns(starts, rounds + 1)?.map(|mut runs| {
            runs.remove(0);
            let of = |figure: fn(&Self) -> f64| median(runs.iter().map(figure).collect());
            let (cpu, memory) = (of(|run| run.cpu), of(|run| run.memory));
            runs.sort_by(|a, b| a.wall.total_cmp(&b.wall));
            Self {
                cpu,
                memory,
                ..runs.swap_remove(rounds / 2)
            }
        }))
    }

    fn show(&self, what: &str) {
        println!(
            "  {what:<40} {:>8.4} s wall {:>8.4} s CPU {:>6.0} MB",
            self.wall, self.cpu, self.memory
        );
    }
}

fn take_turns<T, const N: usize>(
    mut starts: [&mut dyn FnMut() -> Result<T>; N],
    rounds: usize,
) -> Result<[Vec<T>; N]> {
    let mut runs = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for (start, runs) in starts.iter_mut().zip(&mut runs) {
            runs.push(start()?);
        }
    }
    Ok(runs)
}

fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures.get(figures.len() / 2).copied().unwrap_or(f64::NAN)
}

/// Runs one of `crates/cli/benches`, which prints its figures as JSON.
fn in_process(name: &str) -> Result<serde_json::Value> {
    Ok(serde_json::from_str(&workspace::output(
        &mut workspace::cargo(&["bench", "--quiet", "--bench", name]),
    )?)?)
}
