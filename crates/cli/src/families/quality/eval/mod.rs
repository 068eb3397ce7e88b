//! `gate eval`: an atom's golden set and injection suite.

mod add;
mod run;

use std::{fs, path::PathBuf};

use anyhow::{Context, Result, bail};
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
    /// Run nothing, and fail unless scores.json is current and passed [default: every atom under ./atoms]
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
        /// A text that the atom can handle, in which to plant the instructions [default: two invented invoices]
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
    let done = match (args.command, args.atoms.as_slice()) {
        (Some(_), atoms) if has_options || !atoms.is_empty() => {
            bail!("`add` and `starter` come before their arguments")
        }
        (Some(Command::Add(args)), _) => add::run(*args, app).await,
        (Some(Command::Starter { atom, clean }), _) => starter(&Atom::find(&atom)?, clean, app),
        (None, []) if args.check => return check(&Atom::all()?, args.markdown, app),
        (None, atoms) if args.check => return check(atoms, args.markdown, app),
        (None, [atom]) if args.accept => accept(&Atom::find(atom)?, app),
        (None, [atom]) => {
            return run::run(Atom::find(atom)?, args.running, args.markdown, app).await;
        }
        (None, _) => bail!("name one atom; only `--check` takes several, or none"),
    };
    done.map(|()| Verdict::Pass)
}

fn check(given: &[PathBuf], markdown: Option<PathBuf>, app: &App) -> Result<Verdict> {
    let standings = given
        .iter()
        .map(|atom| Atom::find(atom)?.standing())
        .collect::<Result<Vec<_>, _>>()?;
    write_markdown(markdown, || {
        Vec::from_iter(standings.iter().map(Standing::markdown)).join("\n")
    })?;
    let verdict = standings
        .iter()
        .map(|standing| standing.verdict)
        .fold(Verdict::Pass, Ord::max);
    let lines = |(standing, given): (&Standing, &PathBuf)| {
        let mut lines = vec![format!("{}: {}", standing.atom, standing.verdict)];
        lines.extend(
            standing
                .problems
                .iter()
                .map(|problem| format!("  {problem}")),
        );
        lines.extend(
            standing
                .regressions
                .iter()
                .map(|regression| format!("  {regression}")),
        );
        if standing.verdict == Verdict::Fail {
            lines.push(format!(
                "  run `gate eval {}`, and commit its scores.json",
                given.display()
            ));
        }
        lines
    };
    let shown = json!({"verdict": verdict, "atoms": standings});
    app.output
        .show(&shown, || {
            standings.iter().zip(given).flat_map(lines).collect()
        })
        .map(|()| verdict)
}

fn accept(atom: &Atom, app: &App) -> Result<()> {
    let accepted = atom.accept()?;
    app.output.show(
        &json!({"atom": atom.name(), "accepted": accepted}),
        || match accepted.as_slice() {
            [] => vec!["There is no regression to accept.".to_owned()],
            accepted => accepted
                .iter()
                .map(|regression| format!("Accepted {regression}"))
                .collect(),
        },
    )
}

fn starter(atom: &Atom, clean: Option<PathBuf>, app: &App) -> Result<()> {
    let written = atom.add_starter(clean.map(Artifact::from_path).as_ref())?;
    let files = Vec::from_iter(written.iter().map(|path| path.display().to_string()));
    app.output.show(
        &json!({"atom": atom.name(), "files": files}),
        || match files.len() {
            0 => vec!["The starter suite is there already.".to_owned()],
            count => vec![format!(
                "Wrote {count} files in {}",
                atom.folder().join("injection").display()
            )],
        },
    )
}

fn write_markdown(file: Option<PathBuf>, text: impl FnOnce() -> String) -> Result<()> {
    file.map_or(Ok(()), |file| {
        fs::write(&file, text()).with_context(|| format!("cannot write {}", file.display()))
    })
}
