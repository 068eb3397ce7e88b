//! `gate eval add`: what a person corrected becomes a golden case, and counts on the ladder.

use std::path::{Path, PathBuf};

use anyhow::Result;
use gate_core::Artifact;
use gate_evals::runner::{Added, Answer, Atom, Correction, Rejection};
use gate_events::atoms::Action;
use serde_json::json;

use crate::{App, args::Person, inputs::Opener};

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("answer").required(true).args(["expected", "fix", "refuse"]))]
pub struct Args {
    /// The atom: its folder, its atom.toml, or its name under ./atoms
    atom: PathBuf,
    /// The document that the atom was given
    #[arg(long, value_name = "FILE", required_unless_present = "request")]
    input: Option<PathBuf>,
    /// The right answer, whole
    #[arg(long, value_name = "FILE")]
    expected: Option<PathBuf>,
    /// The atom's output, which `--fix` corrects
    #[arg(long, value_name = "FILE", conflicts_with_all = ["expected", "refuse"])]
    actual: Option<PathBuf>,
    /// A right value, such as total=12.50 or lines.0.account=6064; no value clears the field
    #[arg(long, value_name = "FIELD=VALUE", value_parser = parse_fix)]
    fix: Vec<(String, String)>,
    /// The atom should have refused the document
    #[arg(long)]
    refuse: bool,
    /// A rejected request for approval, which gives the reason, the item, and the files that it
    /// showed
    #[arg(long, value_name = "ID", conflicts_with_all = ["reason", "rejected"])]
    request: Option<String>,
    /// Why the atom's answer would not do
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// Record the item as rejected, not as corrected
    #[arg(long, requires = "reason")]
    rejected: bool,
    /// The item's id [default: the case's name]
    #[arg(long, value_name = "ID")]
    item: Option<String>,
    /// The case's name [default: the item's id, else the input's name]
    #[arg(long, value_name = "NAME")]
    case: Option<String>,
    /// Replace the case of that name
    #[arg(long)]
    replace: bool,
    /// Only add the case: it is not a real item that the atom got wrong
    #[arg(long)]
    no_record: bool,
    #[command(flatten)]
    person: Person,
}

fn parse_fix(text: &str) -> Result<(String, String), &'static str> {
    let (field, value) = text.split_once('=').ok_or("write it as FIELD=VALUE")?;
    Ok((field.trim().to_owned(), value.to_owned()))
}

pub async fn run(args: Args, app: &App) -> Result<()> {
    let atom = Atom::find(&args.atom)?;
    let mut opener = Opener::default();
    let case = correction(&args, &mut opener, app)
        .await?
        .into_case(&atom)?;

    // Opened first, so that no case is written whose item cannot be recorded.
    let engine = if args.no_record {
        None
    } else {
        Some(app.writing_engine().await?)
    };
    let added = atom.add(&case)?;
    let recorded = match engine {
        Some(engine) => engine.commit(|cx| added.record(cx)).await?,
        None => false,
    };
    show(&added, recorded, &args.atom, app)
}

async fn correction(args: &Args, opener: &mut Opener, app: &App) -> Result<Correction> {
    let mut rejection = None;
    if let Some(id) = &args.request {
        let engine = app.reading_engine().await?;
        rejection = Some(Rejection::find(engine.log()?.as_ref(), id).await?);
    }

    let input = open(&args.input, opener).await?;
    let answer = match open(&args.expected, opener).await? {
        Some(file) => Answer::Whole(file),
        None if args.refuse => Answer::Refusal,
        None => Answer::Fixed {
            output: open(&args.actual, opener).await?,
            fixes: args.fix.clone(),
        },
    };

    let mut correction = Correction::new(answer, args.person.name());
    correction.input = input;
    correction.rejection = rejection;
    correction.reason = args.reason.clone();
    correction.rejected = args.rejected;
    correction.item = args.item.clone();
    correction.case = args.case.clone();
    correction.replace = args.replace;
    Ok(correction)
}

async fn open(path: &Option<PathBuf>, opener: &mut Opener) -> Result<Option<Artifact>> {
    match path {
        Some(path) => opener.open(path.clone()).await.map(Some),
        None => Ok(None),
    }
}

fn show(added: &Added, recorded: bool, atom: &Path, app: &App) -> Result<()> {
    let item = &added.item;
    let files = Vec::from_iter(added.files.iter().map(|path| path.display().to_string()));
    let json = json!({
        "atom": item.atom,
        "case": added.case,
        "files": files,
        "item": item.item,
        "action": item.action,
        "reason": item.reason,
        "recorded": recorded,
    });
    app.output.show(&json, || {
        let mut lines = vec![format!("Added the case {}", added.case)];
        lines.extend(files.iter().map(|file| format!("  {file}")));
        if recorded {
            let action = match item.action {
                Action::Rejected => "rejected",
                _ => "corrected",
            };
            lines.push(format!("Recorded the item {} as {action}", item.item));
        }
        lines.push(format!("Run `gate eval {}` to score it.", atom.display()));
        lines
    })
}
