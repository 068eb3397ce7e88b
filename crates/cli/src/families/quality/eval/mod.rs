//! `gate eval`: an atom's golden set and injection suite.

mod add;
mod run;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use gate_core::{Artifact, Verdict};
use gate_evals::runner::{Atom, Standing};
use serde_json::json;

use crate::App;

#[derive(Debug, clap::Args)]
#[command(
    arg_required_else_help = true,
    override_usage = "gate eval [OPTIONS] [ATOM]...\n       gate eval <COMMAND>"
)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// The atom: its folder, its atom.toml, or its name under ./atoms
    #[arg(value_name = "ATOM")]
    atoms: Vec<PathBuf>,
    /// Run nothing, and fail unless scores.json is current and passed [default: every atom under
    /// ./atoms]
    #[arg(long, conflicts_with = "running")]
    check: bool,
    /// Run nothing, and accept the regressions that scores.json lists
    #[arg(long, conflicts_with_all = ["check", "running", "markdown"])]
    accept: bool,
    /// Write the scores, and the fields that went from right to wrong, for a pull request
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    #[command(flatten)]
    running: run::Options,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Turn a correction, a reclassification or a rejection into a golden case
    Add(Box<add::Args>),
    /// Write a first injection suite, in English and French, in the atom's folder
    Starter {
        /// The atom: its folder, its atom.toml, or its name under ./atoms
        atom: PathBuf,
        /// A text that the atom can handle, in which to plant the instructions [default: two
        /// invented invoices]
        #[arg(long, value_name = "FILE")]
        clean: Option<PathBuf>,
    },
}

pub async fn run(args: Args, app: &App) -> Result<Verdict> {
    // Clap's own rule would also refuse a global option before the subcommand.
    let has_options = args.check
        || args.accept
        || args.markdown.is_some()
        || args.running != run::Options::default();

    if let Some(command) = args.command {
        ensure!(
            !has_options && args.atoms.is_empty(),
            "`add` and `starter` come before their arguments"
        );
        match command {
            Command::Add(args) => add::run(*args, app).await?,
            Command::Starter { atom, clean } => starter(&Atom::find(&atom)?, clean, app)?,
        }
        return Ok(Verdict::Pass);
    }

    match args.atoms.as_slice() {
        [] if args.check => check(&Atom::all()?, args.markdown, app),
        atoms if args.check => check(atoms, args.markdown, app),
        [atom] if args.accept => {
            accept(&Atom::find(atom)?, app)?;
            Ok(Verdict::Pass)
        }
        [atom] => run::run(Atom::find(atom)?, args.running, args.markdown, app).await,
        _ => bail!("name one atom; only `--check` takes several, or none"),
    }
}

fn check(paths: &[PathBuf], markdown: Option<PathBuf>, app: &App) -> Result<Verdict> {
    let mut standings = Vec::new();
    for path in paths {
        let atom = Atom::find(path)?;
        standings.push(atom.standing()?);
    }
    if let Some(file) = markdown {
        let text = Vec::from_iter(standings.iter().map(Standing::markdown)).join("\n");
        fs::write(&file, text).with_context(|| format!("cannot write {}", file.display()))?;
    }

    let verdicts = standings.iter().map(|standing| standing.verdict);
    let verdict = verdicts.fold(Verdict::Pass, Ord::max);
    let json = json!({"verdict": verdict, "atoms": standings});
    app.output.show(&json, || {
        standings
            .iter()
            .zip(paths)
            .flat_map(|(standing, path)| standing_lines(standing, path))
            .collect()
    })?;
    Ok(verdict)
}

fn standing_lines(standing: &Standing, path: &Path) -> Vec<String> {
    let mut lines = vec![format!("{}: {}", standing.atom, standing.verdict)];
    for problem in &standing.problems {
        lines.push(format!("  {problem}"));
    }
    for regression in &standing.regressions {
        lines.push(format!("  {regression}"));
    }
    if standing.verdict == Verdict::Fail {
        lines.push(format!(
            "  run `gate eval {}`, and commit its scores.json",
            path.display()
        ));
    }
    lines
}

fn accept(atom: &Atom, app: &App) -> Result<()> {
    let accepted = atom.accept()?;
    let json = json!({"atom": atom.name(), "accepted": accepted});
    app.output.show(&json, || {
        if accepted.is_empty() {
            return vec!["There is no regression to accept.".to_owned()];
        }
        accepted
            .iter()
            .map(|regression| format!("Accepted {regression}"))
            .collect()
    })
}

fn starter(atom: &Atom, clean: Option<PathBuf>, app: &App) -> Result<()> {
    let written = atom.add_starter(clean.map(Artifact::from_path).as_ref())?;
    let files = Vec::from_iter(written.iter().map(|path| path.display().to_string()));
    let folder = atom.folder().join("injection");
    let line = match files.len() {
        0 => "The starter suite is there already.".to_owned(),
        count => format!("Wrote {count} files in {}", folder.display()),
    };
    let json = json!({"atom": atom.name(), "files": files});
    app.output.show(&json, || vec![line])
}
