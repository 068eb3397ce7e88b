//! `gate log export` and `gate log import`.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use anyhow::{Context, Result, ensure};
use gate_core::Verdict;
use gate_store::Transferred;
use serde_json::json;

use crate::{App, draft::Draft, output};

const EXPORT_START: &[u8] = br#"{"format":"gate-log""#;

pub async fn export(file: &Path, app: &App) -> Result<()> {
    let location = app.settings.store()?;
    let store = location
        .open_existing()
        .await?
        .with_context(|| format!("there is no store at {location}"))?;
    if is_standard_stream(file) {
        let moved = store.export(Box::new(io::stdout())).await?;
        output::note(&summary("exported", &moved));
        return Ok(());
    }

    ensure!(
        is_replaceable(file),
        "{} exists and is not an export, so it is left as it is",
        file.display()
    );
    let cannot_write = || format!("cannot write {}", file.display());
    let draft = Draft::of(file).with_context(cannot_write)?;
    let moved = store.export(Box::new(draft.file().try_clone()?)).await?;
    draft.publish().with_context(cannot_write)?;
    show("exported", &moved, app)
}

pub async fn import(file: &Path, app: &App) -> Result<()> {
    let text: Box<dyn Read + Send> = if is_standard_stream(file) {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(file).with_context(|| format!("cannot read {}", file.display()))?)
    };
    let store = app.settings.store()?.open().await?;
    let moved = store.import(text).await?;
    show("imported", &moved, app)
}

pub fn is_standard_stream(file: &Path) -> bool {
    file == "-"
}

/// A slip of the hand must not overwrite the store itself.
fn is_replaceable(file: &Path) -> bool {
    if !file.exists() {
        return true;
    }
    file.is_file()
        && first_line(file).is_ok_and(|line| line.is_empty() || line.starts_with(EXPORT_START))
}

fn first_line(file: &Path) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    BufReader::new(File::open(file)?.take(256)).read_until(b'\n', &mut line)?;
    Ok(line)
}

fn show(verb: &str, moved: &Transferred, app: &App) -> Result<()> {
    let shown = json!({
        "verdict": Verdict::Pass,
        "events": moved.events,
        "artifacts": moved.artifacts,
        "head": moved.head.to_string(),
    });
    app.output.show(&shown, || vec![summary(verb, moved)])
}

fn summary(verb: &str, moved: &Transferred) -> String {
    format!(
        "{verb} the log (events: {}, artifacts: {}, head: {})",
        moved.events, moved.artifacts, moved.head
    )
}
