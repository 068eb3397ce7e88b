use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use gate_core::{
    Digest, GateError, Timestamp, Verdict,
    log::{Checkpoint, LogError, Verification},
};
use gate_engine::{Engine, EraseTarget};
use gate_store::Transferred;
use serde_json::json;

use crate::{app::App, args::Format, draft::Draft, output};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Check every hash chain, the indexes and the stored artifacts
    Verify {
        /// Also check that the log still begins with what this checkpoint saw
        #[arg(long, value_name = "CHECKPOINT")]
        head: Option<Checkpoint>,
    },
    /// Print a checkpoint to keep elsewhere, since whoever can write the store can rewrite all of it
    Head,
    /// Remove an artifact, a session's contents or all before a date, for good
    Erase {
        #[command(flatten)]
        target: Target,
        /// Why, for the record
        #[arg(long, value_name = "TEXT")]
        reason: String,
    },
    /// Write the whole log as text, to back it up or to move it to another store
    Export {
        /// The file to write, or - for standard output
        #[arg(default_value = "-")]
        file: PathBuf,
    },
    /// Fill a new store from an export, wholly or not at all
    Import {
        /// The export, or - for standard input
        file: PathBuf,
    },
}

#[derive(Debug, clap::Args)]
#[group(required = true, multiple = false)]
pub struct Target {
    /// An artifact, with the findings and events that quote it
    #[arg(long, value_name = "SHA256")]
    artifact: Option<Digest>,
    /// A session's contents, and the artifacts that no other session uses
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// All before this day in UTC, such as 2026-01-01, or before a time such as 2026-01-01T12:00:00+01:00
    #[arg(long, value_name = "DATE", value_parser = day_or_time)]
    before: Option<Timestamp>,
}

fn day_or_time(text: &str) -> Result<Timestamp, &'static str> {
    text.parse()
        .or_else(|_| format!("{text}T00:00:00Z").parse())
        .map_err(|_| "write a day as 2026-01-31")
}

pub async fn run(command: Command, app: &App) -> Result<Verdict> {
    let (done, conclusion) = match &command {
        Command::Verify { head } => (verify(*head, app).await, "the log is damaged"),
        Command::Head => (head(app).await.map(|()| Vec::new()), "the log is damaged"),
        Command::Erase { target, reason } => (
            erase(target, reason, app).await.map(|()| Vec::new()),
            "the log is damaged; the erasure stopped",
        ),
        Command::Export { file } => (
            export(file, app).await.map(|()| Vec::new()),
            "the log is damaged; not exported",
        ),
        Command::Import { file } => (
            import(file, app).await.map(|()| Vec::new()),
            "the export is damaged; not imported",
        ),
    };
    let problems = done.or_else(|error| match error.downcast::<LogError>()? {
        LogError::Damaged(problem) => Ok(vec![problem]),
        other => Err(anyhow::Error::from(other)),
    })?;
    if problems.is_empty() {
        return Ok(Verdict::Pass);
    }
    let lines = Vec::from_iter(
        problems
            .iter()
            .map(|problem| format!("- {problem}"))
            .chain([conclusion.to_owned()]),
    );
    match &command {
        // Standard output carries the export itself.
        Command::Export { file } if is_standard(file) => {
            output::Output::new(Format::Human).failure(None, &lines.join("\n"))
        }
        _ => app.output.show(
            &json!({"verdict": Verdict::Fail, "problems": problems}),
            || lines,
        )?,
    }
    Ok(Verdict::Fail)
}

/// Returns the problems, or shows that there are none.
async fn verify(since: Option<Checkpoint>, app: &App) -> Result<Vec<String>> {
    let engine = match app.existing_engine().await? {
        Some(engine) => engine,
        // Against a checkpoint, a store that is gone has been cut short.
        None if since.is_some() => app.reading_engine().await?,
        None => bail!("there is no store at {}", app.settings.store()?),
    };
    let found = engine.verify(since).await.map_err(unwrapped)?;
    if found.problems.is_empty() {
        show_sound(&found, app)?;
    }
    Ok(found.problems)
}

fn show_sound(found: &Verification, app: &App) -> Result<()> {
    let Verification {
        events,
        streams,
        erased,
        head,
        ..
    } = found;
    let shown = json!({
        "verdict": Verdict::Pass,
        "events": events,
        "streams": streams,
        "erased": erased,
        "head": head.to_string(),
        "problems": [],
    });
    let erased = if *erased > 0 {
        format!(", erased: {erased}")
    } else {
        String::new()
    };
    app.output.show(&shown, || {
        vec![format!(
            "the log is sound (events: {events}, streams: {streams}{erased})"
        )]
    })
}

async fn head(app: &App) -> Result<()> {
    let head = existing(app).await?.log()?.checkpoint().await?.to_string();
    app.output.show(&head, || vec![head.clone()])
}

async fn erase(target: &Target, reason: &str, app: &App) -> Result<()> {
    let target = match target {
        Target {
            artifact: Some(digest),
            ..
        } => EraseTarget::Artifact(*digest),
        Target {
            session: Some(id), ..
        } => EraseTarget::Session(id.clone()),
        Target {
            before: Some(date), ..
        } => EraseTarget::Before(*date),
        _ => bail!("give --artifact, --session or --before"),
    };
    let done = existing(app)
        .await?
        .erase(target, reason)
        .await
        .map_err(unwrapped)?;
    let shown = json!({
        "verdict": Verdict::Pass,
        "events": done.events,
        "artifacts": done.artifacts,
        "artifactsInUse": done.artifacts_in_use,
    });
    let mut lines = vec![format!(
        "erased (events: {}, artifacts: {})",
        done.events, done.artifacts
    )];
    if done.artifacts_in_use > 0 {
        let count = done.artifacts_in_use;
        lines.push(format!(
            "artifacts kept because other events use them: {count}; `--artifact` removes one"
        ));
    }
    app.output.show(&shown, || lines)
}

async fn existing(app: &App) -> Result<Engine> {
    let location = app.settings.store()?;
    app.existing_engine()
        .await?
        .with_context(|| format!("there is no store at {location}"))
}

/// Lets [`run`] tell damage from any other failure.
fn unwrapped(error: GateError) -> anyhow::Error {
    match error {
        GateError::Log(error) => error.into(),
        other => other.into(),
    }
}

async fn export(file: &Path, app: &App) -> Result<()> {
    let location = app.settings.store()?;
    let store = location
        .open_existing()
        .await?
        .with_context(|| format!("there is no store at {location}"))?;
    if is_standard(file) {
        return Ok(store
            .export(io::stdout())
            .await
            .map(|moved| output::note(&summary("exported", &moved)))?);
    }
    let cannot_write = || format!("cannot write {}", file.display());
    ensure!(
        is_replaceable(file),
        "{} exists and is not an export, so it is left as it is",
        file.display()
    );
    let draft = Draft::of(file).with_context(cannot_write)?;
    let moved = store.export(draft.file().try_clone()?).await?;
    draft.publish().with_context(cannot_write)?;
    show_moved("exported", &moved, app)
}

/// A slip of the hand must not overwrite the store itself.
fn is_replaceable(file: &Path) -> bool {
    let is_export = |file: File| {
        let mut first = Vec::new();
        BufReader::new(file.take(256))
            .read_until(b'\n', &mut first)
            .is_ok()
            && (first.is_empty() || first.starts_with(br#"{"format":"gate-log""#))
    };
    !file.exists() || file.is_file() && File::open(file).is_ok_and(is_export)
}

async fn import(file: &Path, app: &App) -> Result<()> {
    let text: Box<dyn Read + Send> = if is_standard(file) {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(file).with_context(|| format!("cannot read {}", file.display()))?)
    };
    let moved = app.settings.store()?.open().await?.import(text).await?;
    show_moved("imported", &moved, app)
}

fn is_standard(file: &Path) -> bool {
    file == "-"
}

fn show_moved(verb: &str, moved: &Transferred, app: &App) -> Result<()> {
    let (head, events, artifacts) = (moved.head.to_string(), moved.events, moved.artifacts);
    let shown =
        json!({"verdict": Verdict::Pass, "events": events, "artifacts": artifacts, "head": head});
    app.output.show(&shown, || vec![summary(verb, moved)])
}

fn summary(verb: &str, moved: &Transferred) -> String {
    format!(
        "{verb} the log (events: {}, artifacts: {}, head: {})",
        moved.events, moved.artifacts, moved.head
    )
}
