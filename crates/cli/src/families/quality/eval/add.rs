//! `gate eval add`: what a person corrected becomes a golden case, and counts on the ladder.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use gate_core::Artifact;
use gate_evals::runner::{Answer, Atom, NewCase, Rejection, record_item};
use gate_events::atoms::{Action, Item};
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
    #[arg(long, value_name = "FIELD=VALUE", value_parser = fix)]
    fix: Vec<(String, String)>,
    /// The atom should have refused the document
    #[arg(long)]
    refuse: bool,
    /// A rejected request for approval, which gives the reason, the item, and the files that it showed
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

fn fix(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(field, value)| (field.trim().to_owned(), value.to_owned()))
        .ok_or("write it as FIELD=VALUE")
}

pub async fn run(args: Args, app: &App) -> Result<()> {
    let (atom, mut opener) = (Atom::find(&args.atom)?, Opener::default());
    let rejection = match &args.request {
        Some(id) => Some(Rejection::find(app.reading_engine().await?.log()?.as_ref(), id).await?),
        None => None,
    };
    let named =
        |name: &Option<String>| gate_values::name::optional(json!(name)).context("`--item`");
    let item = rejection
        .as_ref()
        .and_then(|rejection| rejection.item.clone())
        .or(named(&args.item)?);
    ensure!(
        args.item.is_none() || named(&args.item)? == item,
        "the request is about another item"
    );
    if let Some(other) = rejection
        .as_ref()
        .and_then(|rejection| rejection.atom.as_deref())
    {
        ensure!(
            other == atom.name(),
            "the request is about the atom `{other}`, not `{}`",
            atom.name()
        );
    }
    let case = new_case(&args, item.as_deref(), rejection.as_ref(), &mut opener).await?;
    let engine = if args.no_record {
        None
    } else {
        Some(app.writing_engine().await?)
    };
    let added = atom.add(&case)?;

    let action = if args.rejected || rejection.is_some() {
        Action::Rejected
    } else {
        Action::Corrected
    };
    let mut item = Item::new(
        atom.name(),
        item.unwrap_or_else(|| added.case.clone()),
        action,
    );
    (item.manual, item.by, item.reason) = (true, Some(args.person.name()), case.reason);
    // The answer to a request that names its atom has recorded the item by itself.
    let is_counted = rejection
        .as_ref()
        .is_some_and(|rejection| rejection.atom.is_some());
    if let Some(rejection) = rejection {
        (item.by, item.session) = (rejection.by, Some(rejection.session));
    }
    let recorded = match engine.filter(|_| !is_counted) {
        Some(engine) => engine.commit(|cx| record_item(cx, &item)).await?,
        None => false,
    };

    let files = Vec::from_iter(added.files.iter().map(|path| path.display().to_string()));
    let shown = json!({
        "atom": item.atom, "case": added.case, "files": files, "item": item.item, "action": action,
        "reason": item.reason, "recorded": recorded,
    });
    app.output.show(&shown, || {
        let mut lines = vec![format!("Added the case {}", added.case)];
        lines.extend(files.iter().map(|file| format!("  {file}")));
        let fate = if action == Action::Rejected {
            "rejected"
        } else {
            "corrected"
        };
        lines.extend(recorded.then(|| format!("Recorded the item {} as {fate}", item.item)));
        lines.push(format!(
            "Run `gate eval {}` to score it.",
            args.atom.display()
        ));
        lines
    })
}

async fn new_case(
    args: &Args,
    item: Option<&str>,
    rejection: Option<&Rejection>,
    opener: &mut Opener,
) -> Result<NewCase> {
    let mut open = async |path: &Option<PathBuf>| -> Result<Option<Artifact>> {
        Ok(match path {
            Some(path) => Some(opener.open(path.clone()).await?),
            None => None,
        })
    };
    let input = open(&args.input).await?.or_else(|| rejection?.input());
    let input = input.context(
        "the request does not show which document the atom was given; name it with `--input`",
    )?;
    let answer = match open(&args.expected).await? {
        Some(expected) => Answer::Whole(expected),
        None if args.refuse => Answer::Refusal,
        None => {
            let actual = open(&args.actual).await?.or_else(|| rejection?.output());
            Answer::Fixed(
                actual.context("`--fix` needs the atom's output; name it with `--actual`")?,
                args.fix.clone(),
            )
        }
    };
    let stem = input
        .file_name()
        .map(|name| name.rsplit_once('.').map_or(name, |(stem, _)| stem));
    let name = args
        .case
        .as_deref()
        .or(item)
        .or(stem)
        .context("name the case with `--case` or `--item`")?
        .to_owned();
    let reason = rejection
        .map(|rejection| rejection.reason.as_str())
        .or(args.reason.as_deref())
        .map(str::trim);
    ensure!(reason != Some(""), "the reason is empty");
    let mut case = NewCase::new(name, input, answer);
    (case.reason, case.replace) = (reason.map(str::to_owned), args.replace);
    Ok(case)
}
