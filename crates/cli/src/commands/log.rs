use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use gate_core::{
    Verdict,
    log::{self, Checkpoint, LogError, Verification},
};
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
    /// Print a checkpoint to keep elsewhere, since a chain cannot show that its own end was cut off
    Head,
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

pub async fn run(command: Command, app: &App) -> Result<Verdict> {
    let (done, conclusion) = match &command {
        Command::Verify { head } => (verify(*head, &command, app).await, "the log is damaged"),
        Command::Head => (verify(None, &command, app).await, "the log is damaged"),
        Command::Export { file } => (export(file, app).await.map(|()| Vec::new()), "the log is damaged; not exported"),
        Command::Import { file } => {
            (import(file, app).await.map(|()| Vec::new()), "the export is damaged; not imported")
        }
    };
    let problems = done.or_else(|error| match error.downcast::<LogError>()? {
        LogError::Damaged(problem) => Ok(vec![problem]),
        other => Err(anyhow::Error::from(other)),
    })?;
    if problems.is_empty() {
        return Ok(Verdict::Pass);
    }
    let lines = Vec::from_iter(problems.iter().map(|problem| format!("- {problem}")).chain([conclusion.to_owned()]));
    match &command {
        // Standard output carries the export itself.
        Command::Export { file } if is_standard(file) => {
            output::Output::new(Format::Human).failure(None, &lines.join("\n"))
        }
        _ => app.output.show(&json!({"verdict": Verdict::Fail, "problems": problems}), || lines)?,
    }
    Ok(Verdict::Fail)
}

/// Returns the problems, or shows that there are none.
async fn verify(since: Option<Checkpoint>, command: &Command, app: &App) -> Result<Vec<String>> {
    let engine = match app.existing_engine().await? {
        Some(engine) => engine,
        // Against a checkpoint, a store that is gone has been cut short.
        None if since.is_some() => app.reading_engine().await?,
        None => bail!("there is no store at {}", app.settings.store()?),
    };
    let found = log::verify(engine.log()?.as_ref(), since).await?;
    if found.problems.is_empty() {
        show_sound(command, &found, app)?;
    }
    Ok(found.problems)
}

fn show_sound(command: &Command, found: &Verification, app: &App) -> Result<()> {
    let (head, events, streams) = (found.head.to_string(), found.events, found.streams);
    if matches!(command, Command::Head) {
        return app.output.show(&head, || vec![head.clone()]);
    }
    let shown = json!({"verdict": Verdict::Pass, "events": events, "streams": streams, "head": head, "problems": []});
    app.output.show(&shown, || vec![format!("the log is sound (events: {events}, streams: {streams})")])
}

async fn export(file: &Path, app: &App) -> Result<()> {
    let location = app.settings.store()?;
    let store = location.open_existing().await?.with_context(|| format!("there is no store at {location}"))?;
    if is_standard(file) {
        return Ok(store.export(io::stdout()).await.map(|moved| output::note(&summary("exported", &moved)))?);
    }
    let cannot_write = || format!("cannot write {}", file.display());
    ensure!(is_replaceable(file), "{} exists and is not an export, so it is left as it is", file.display());
    let draft = Draft::of(file).with_context(cannot_write)?;
    let moved = store.export(draft.file().try_clone()?).await?;
    draft.publish().with_context(cannot_write)?;
    show_moved("exported", &moved, app)
}

/// A slip of the hand must not overwrite the store itself.
fn is_replaceable(file: &Path) -> bool {
    let is_export = |file: File| {
        let mut first = Vec::new();
        BufReader::new(file.take(256)).read_until(b'\n', &mut first).is_ok()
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
    let shown = json!({"verdict": Verdict::Pass, "events": events, "artifacts": artifacts, "head": head});
    app.output.show(&shown, || vec![summary(verb, moved)])
}

fn summary(verb: &str, moved: &Transferred) -> String {
    format!("{verb} the log (events: {}, artifacts: {}, head: {})", moved.events, moved.artifacts, moved.head)
}
