//! The Python package, tried as its users get it: a wheel, installed outside the checkout.

use std::{
    collections::BTreeSet,
    fs,
    path::{self, Path, PathBuf},
    process::Command,
    time::Instant,
};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::{
    peers,
    workspace::{self, output},
};

/// What the tests and the examples need. The package itself needs nothing.
const TOOLS: [&str; 6] = [
    "langgraph",
    "maturin",
    "mypy",
    "pydantic-ai-slim",
    "pytest",
    "ruff",
];

/// Copied beside the environment, so that only the installed package can be imported.
const COPIED: [(&str, &str); 6] = [
    ("crates/python/backend", "backend"),
    ("crates/python/benches", "benches"),
    ("crates/python/tests", "tests"),
    ("examples/fec", "examples/fec"),
    ("examples/python", "examples/python"),
    ("examples/provenance", "examples/provenance"),
];

pub fn check(wheel: Option<PathBuf>) -> Result<()> {
    let wheel = match wheel {
        Some(given) => path::absolute(given)?,
        None => build_wheel()?,
    };
    let environment = Environment::with(&wheel)?;
    run(environment.python().args(["-c", "import gate_checks"]))?;
    run(environment.install()?.args(TOOLS))?;
    for (from, to) in COPIED {
        let to = environment.folder().join(to);
        workspace::copy(&workspace::root().join(from), &to)?;
    }

    let tool = |line: &str| {
        let mut python = environment.python();
        python.arg("-m").args(line.split_whitespace());
        python
    };
    for ruff in ["ruff check", "ruff format --check"] {
        let mut ruff = tool(ruff);
        ruff.args(["--no-cache", "crates/python", "examples/python"]);
        run(ruff.current_dir(workspace::root()))?;
    }
    run(&mut tool("pytest --quiet -o pythonpath=examples/python"))?;
    run(&mut tool("mypy --strict --package gate_checks"))?;
    run(&mut tool("mypy --strict backend benches examples tests"))?;
    run(&mut tool("mypy.stubtest gate_checks._native"))
}

/// Builds the wheel under `target/wheels`, with any options in `MATURIN_PEP517_ARGS`.
pub fn build_wheel() -> Result<PathBuf> {
    ensure_build_is_shared()?;
    let folder = workspace::root().join("target/wheels");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }

    let mut build = uv(&["build", "--wheel", "--no-create-gitignore", "--out-dir"])?;
    workspace::remove_variables(&mut build, &["CARGO_PKG_", "CARGO_MANIFEST_"]);
    run(build.arg(&folder).current_dir(workspace::root()))?;
    let wheel = fs::read_dir(&folder)?
        .next()
        .context("no wheel was built")?;
    Ok(wheel?.path())
}

/// If PyO3 turned on one more feature of a common crate, the wheel would compile most of the
/// command a second time.
fn ensure_build_is_shared() -> Result<()> {
    let of_command = crates_with_features("gate-cli")?;
    let of_extension = crates_with_features("gate-python")?;
    let changed: Vec<_> = of_command.difference(&of_extension).collect();
    ensure!(
        changed.is_empty(),
        "gate-python needs more features of these than gate-cli does; turn them on in both: \
         {changed:?}"
    );
    Ok(())
}

fn crates_with_features(package: &str) -> Result<BTreeSet<String>> {
    let mut tree = workspace::cargo(&["tree", "--locked", "--package", package]);
    tree.args(["--edges", "normal,build", "--prefix", "none"]);
    let listed = output(tree.args(["--format", "{p} [{f}]"]))?;
    let crates = listed.lines().map(|line| line.trim_end_matches(" (*)"));
    Ok(crates.map(str::to_owned).collect())
}

/// A new virtual environment, in a temporary folder.
pub struct Environment(TempDir);

impl Environment {
    /// It holds the wheel and nothing else.
    pub fn with(wheel: &Path) -> Result<Self> {
        let environment = Self(tempfile::tempdir()?);
        let mut create = Command::new("python3");
        create.args(["-m", "venv", "--without-pip"]);
        output(create.arg(environment.folder().join(".venv")))?;
        run(environment.install()?.arg(wheel))?;
        Ok(environment)
    }

    fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn interpreter(&self) -> PathBuf {
        self.folder().join(".venv").join(peers::PYTHON_IN_VENV)
    }

    fn python(&self) -> Command {
        let mut python = Command::new(self.interpreter());
        python.current_dir(self.folder()).env_remove("PYTHONPATH");
        python
    }

    fn install(&self) -> Result<Command> {
        let mut install = uv(&["pip", "install", "--quiet", "--python"])?;
        install.arg(self.interpreter());
        Ok(install)
    }
}

/// It installs the tools in a fraction of pip's time.
fn uv(arguments: &[&str]) -> Result<Command> {
    let mut uv = Command::new(peers::python_with("uv")?);
    uv.args(["-m", "uv"]).args(arguments);
    Ok(uv)
}

/// Runs a command that must succeed, and shows its output and its time.
fn run(command: &mut Command) -> Result<()> {
    let started = Instant::now();
    let status = command
        .status()
        .with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} ended with {status}");

    let words: Vec<_> = command
        .get_args()
        .map(|word| word.display().to_string())
        .collect();
    println!("[{:.0?}] python {}", started.elapsed(), words.join(" "));
    Ok(())
}
