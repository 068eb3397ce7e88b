use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use gate_contradiction::{ContradictionConfig, ContradictionGate, Decision, MemoryBackend, Record, decisions};
use gate_core::Artifact;
use gate_engine::Engine;
use serde_json::json;

use crate::{
    app::App,
    output::{self, columns},
    progress::Bar,
};

const LONGEST_TITLE: usize = 70;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Add the project's decision records, in Nygard's or MADR's Markdown; running it again adds only what changed
    Import {
        /// Files, or folders such as docs/adr
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
    },
    /// Show the project's decisions, oldest first
    List,
    /// Show the decisions in force that are nearest to a text
    Search {
        /// What to look for
        #[arg(required = true)]
        text: Vec<String>,
        /// How many at most
        #[arg(long, value_name = "N", default_value_t = 5)]
        limit: usize,
    },
    /// Put a decision out of force, so that it is flagged no more
    Supersede {
        /// Its id, its session, its file, or its file's number
        old: String,
        /// The decision that replaces it, named likewise
        new: String,
    },
    /// Embed every decision with the present model, so that no check has to
    Embed,
}

pub async fn run(command: Command, app: &App) -> Result<()> {
    let (config, scope): (ContradictionConfig, _) = (app.settings.config("contradiction")?, app.scope(None, None));
    ensure!(
        config.memory == MemoryBackend::Log,
        "decisions kept `in_memory` end with their process, so no command can reach them"
    );
    let is_import = matches!(command, Command::Import { .. });
    let engine = if is_import { app.writing_engine().await? } else { app.reading_engine().await? };
    match command {
        Command::Import { paths } => import(&paths, &engine, &config, app).await,
        Command::List => {
            let all = decisions::list(&engine.reader().with_scope(scope)).await?;
            let head = ["ID", "DATE", "DECISION", "FROM", "OUT OF FORCE"].map(str::to_owned);
            app.output.show(&all, || match all.as_slice() {
                [] => vec!["This project has no decision yet; see `gate decisions import`.".to_owned()],
                all => columns([head].into_iter().chain(all.iter().map(row))),
            })
        }
        Command::Search { text, limit } => {
            let (gate, text, bar) = (ContradictionGate::new(), text.join(" "), Bar::new("embedding"));
            let search = |cx: gate_core::Context| {
                gate.search(cx.with_scope(scope.clone()).with_progress(bar.listener()), &text, limit, &config)
            };
            let found = engine.commit(search).await?;
            drop(bar);
            let rows = found.iter().map(|related| {
                let [id, date, title, origin, _] = row(&related.decision);
                [format!("{:.2}", related.score), format!("{:.2}", related.cosine), id, date, title, origin]
            });
            let head = ["SCORE", "COSINE", "ID", "DATE", "DECISION", "FROM"].map(str::to_owned);
            app.output.show(&found, || columns([head].into_iter().chain(rows)))
        }
        Command::Supersede { old, new } => {
            let old = engine.commit(|cx| decisions::supersede(cx.with_scope(scope.clone()), &old, &new)).await?;
            app.output.show(&old, || columns([row(&old)]))
        }
        Command::Embed => {
            embed(&engine, &config, app).await?;
            app.output.show(&json!({"embedded": true}), || {
                vec!["Every decision in force has a vector from this model.".to_owned()]
            })
        }
    }
}

async fn embed(engine: &Engine, config: &ContradictionConfig, app: &App) -> Result<()> {
    let (gate, bar) = (ContradictionGate::new(), Bar::new("embedding"));
    while engine
        .commit(|cx| gate.embed(cx.with_scope(app.scope(None, None)).with_progress(bar.listener()), config))
        .await?
        > 0
    {}
    Ok(())
}

async fn import(paths: &[PathBuf], engine: &Engine, config: &ContradictionConfig, app: &App) -> Result<()> {
    let (mut files, mut records, mut skipped) = (Vec::new(), Vec::new(), Vec::new());
    for path in paths {
        let real = path.canonicalize().with_context(|| format!("cannot read {}", path.display()))?;
        markdown_files(real, true, &mut files).with_context(|| format!("cannot read {}", path.display()))?;
    }
    files.sort();
    files.dedup();
    for file in files {
        // Named from the top of the checkout, so that every clone and worktree agrees.
        let name = file.strip_prefix(&app.project.checkout).unwrap_or(&file).display().to_string().replace('\\', "/");
        match Record::read(&Artifact::from_path(&file).named(&name)) {
            _ if is_template(&file) => skipped.push((name, "it is a template".to_owned())),
            _ if is_index(&file) => skipped.push((name, "it is an index".to_owned())),
            Ok(Some(record)) => records.push(record),
            Ok(None) => skipped.push((name, "it has no Decision section".to_owned())),
            Err(error) => skipped.push((name, error.to_string())),
        }
    }
    let notes = Vec::from_iter(skipped.iter().map(|(file, reason)| format!("Skipped {file}: {reason}")));
    ensure!(!records.is_empty(), "no decision record in Markdown was found\n{}", notes.join("\n"));
    let imported = engine.commit(|cx| decisions::import(cx.with_scope(app.scope(None, None)), &records)).await?;
    if let Err(error) = embed(engine, config, app).await {
        output::warn(&format!("the decisions are kept, and the next check will embed them: {error:#}"));
    }
    let skipped = Vec::from_iter(skipped.iter().map(|(file, reason)| json!({"file": file, "reason": reason})));
    let (added, updated, unchanged) = (&imported.added, &imported.updated, imported.unchanged);
    app.output.show(&json!({"added": added, "updated": updated, "unchanged": unchanged, "skipped": skipped}), || {
        let total = format!("{} added, {} updated, {unchanged} unchanged.", added.len(), updated.len());
        [columns(added.iter().chain(updated).map(row)), notes, vec![total]].concat()
    })
}

/// Unless each record has a numbered folder of its own, as in `0007-cache/README.md`.
fn is_index(file: &Path) -> bool {
    let (stem, folder) =
        (file.file_stem().unwrap_or_default(), file.parent().and_then(Path::file_name).unwrap_or_default());
    let is_numbered =
        folder.to_string_lossy().to_lowercase().trim_start_matches("adr-").starts_with(|c: char| c.is_ascii_digit());
    !is_numbered && ["readme", "index", "_index", "toc"].iter().any(|name| stem.eq_ignore_ascii_case(name))
}

/// `template.md` and `0000-adr-template.md` are; `0007-choose-a-template-engine.md` is not.
fn is_template(file: &Path) -> bool {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut words = stem.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    stem.contains("template")
        && words.all(|word| ["template", "adr", "madr", "decision", "record", "bare", "minimal"].contains(&word))
}

/// A link to a folder is not followed, since it may loop.
fn markdown_files(path: PathBuf, is_named: bool, files: &mut Vec<PathBuf>) -> std::io::Result<()> {
    if fs::symlink_metadata(&path)?.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| markdown_files(entry?.path(), false, files));
    }
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    files.extend((is_named || ["md", "markdown", "mdx"].iter().any(|known| extension == *known)).then_some(path));
    Ok(())
}

fn row(decision: &Decision) -> [String; 5] {
    let said = if decision.title.is_empty() { &decision.text } else { &decision.title };
    let title = gate_core::shortened(said, LONGEST_TITLE).replace('\n', " ");
    let date = decision.decided_at.strftime("%Y-%m-%d").to_string();
    [decision.id.clone(), date, title, decision.origin(), decision.retired.clone().unwrap_or_default()]
}
