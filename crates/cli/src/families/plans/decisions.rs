//! `gate decisions`: the project's earlier decisions.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

use anyhow::{Result, ensure};
use gate_contradiction::{
    ContradictionConfig, ContradictionGate, Decision, Record, RecordFiles, Related, Skipped,
    decisions,
};
use gate_core::{Context, Gate};
use gate_engine::Engine;
use serde_json::json;

use crate::{
    App,
    args::Subcommands,
    output::{self, columns},
    progress::Bar,
};

const LONGEST_TITLE: usize = 70;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Add the project's decision records, in Nygard's or MADR's Markdown; running it again adds
    /// only what changed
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

pub async fn run(Subcommands { command }: Subcommands<Command>, app: &App) -> Result<()> {
    let config: ContradictionConfig = app.settings.config(ContradictionGate::ABOUT.name)?;
    config.require_log()?;

    match command {
        Command::Import { paths } => import(&paths, &config, app).await,
        Command::List => list(app).await,
        Command::Search { text, limit } => search(&text.join(" "), limit, &config, app).await,
        Command::Supersede { old, new } => supersede(&old, &new, app).await,
        Command::Embed => embed(&config, app).await,
    }
}

async fn import(paths: &[PathBuf], config: &ContradictionConfig, app: &App) -> Result<()> {
    let engine = app.writing_engine().await?;
    let files = RecordFiles::read(paths, &app.project.checkout)?;
    let notes = Vec::from_iter(files.skipped.iter().map(skipped_line));
    ensure!(
        !files.records.is_empty(),
        "no decision record in Markdown was found\n{}",
        notes.join("\n")
    );

    let imported = engine
        .commit(|cx| decisions::import(in_project(cx, app), &files.records))
        .await?;
    if let Err(error) = embed_all(&engine, config, app).await {
        output::warn(&format!(
            "the decisions are kept, and the next check will embed them: {error:#}"
        ));
    }

    let undated = undated(&files.records, &imported.added);
    let json = json!({
        "added": imported.added,
        "updated": imported.updated,
        "unchanged": imported.unchanged,
        "skipped": files.skipped,
        "undated": undated,
    });
    app.output.show(&json, || {
        let changed = imported.added.iter().chain(&imported.updated);
        let mut lines = columns(changed.map(decision_row));
        for (file, why) in &undated {
            lines.push(format!("Dated {file} today: {why}"));
        }
        lines.extend(notes);
        lines.push(format!(
            "{} added, {} updated, {} unchanged.",
            imported.added.len(),
            imported.updated.len(),
            imported.unchanged
        ));
        lines
    })
}

/// The files of the new decisions that took the day of import, each with the reason.
fn undated<'a>(records: &'a [Record], added: &[Decision]) -> BTreeMap<&'a str, String> {
    let new_files = BTreeSet::from_iter(added.iter().filter_map(|own| own.file.as_deref()));
    records
        .iter()
        .filter(|record| new_files.contains(record.file()))
        .filter_map(|record| Some((record.file(), record.why_undated()?)))
        .collect()
}

async fn list(app: &App) -> Result<()> {
    let engine = app.reading_engine().await?;
    let all = decisions::list(&in_project(engine.reader(), app)).await?;

    app.output.show(&all, || {
        if all.is_empty() {
            let advice = "This project has no decision yet; see `gate decisions import`.";
            return vec![advice.to_owned()];
        }
        let head = ["ID", "DATE", "DECISION", "FROM", "OUT OF FORCE"];
        table(head, all.iter().map(decision_row))
    })
}

async fn search(text: &str, limit: usize, config: &ContradictionConfig, app: &App) -> Result<()> {
    let engine = app.reading_engine().await?;
    let gate = ContradictionGate::new();

    let bar = Bar::new("embedding");
    let search = |cx| {
        let cx = in_project(cx, app).with_progress(bar.listener());
        gate.search(cx, text, limit, config)
    };
    let found = engine.commit(search).await?;
    drop(bar);

    app.output.show(&found, || {
        let head = ["SCORE", "COSINE", "ID", "DATE", "DECISION", "FROM"];
        table(head, found.iter().map(related_row))
    })
}

async fn supersede(old: &str, new: &str, app: &App) -> Result<()> {
    let engine = app.reading_engine().await?;
    let retired = engine
        .commit(|cx| decisions::supersede(in_project(cx, app), old, new))
        .await?;

    app.output
        .show(&retired, || columns([decision_row(&retired)]))
}

async fn embed(config: &ContradictionConfig, app: &App) -> Result<()> {
    let engine = app.reading_engine().await?;
    embed_all(&engine, config, app).await?;

    app.output.show(&json!({"embedded": true}), || {
        vec!["Every decision in force has a vector from this model.".to_owned()]
    })
}

/// One commit holds a limited number of vectors, so this goes on until none is left.
async fn embed_all(engine: &Engine, config: &ContradictionConfig, app: &App) -> Result<()> {
    let gate = ContradictionGate::new();
    let bar = Bar::new("embedding");
    let embed_some = |cx| gate.embed(in_project(cx, app).with_progress(bar.listener()), config);

    loop {
        let left = engine.commit(embed_some).await?;
        if left == 0 {
            return Ok(());
        }
    }
}

fn in_project(cx: Context, app: &App) -> Context {
    cx.with_scope(app.scope(None, None))
}

fn table<const N: usize>(head: [&str; N], rows: impl Iterator<Item = [String; N]>) -> Vec<String> {
    columns(std::iter::once(head.map(str::to_owned)).chain(rows))
}

fn decision_row(decision: &Decision) -> [String; 5] {
    [
        decision.id.clone(),
        decision.decided_at.strftime("%Y-%m-%d").to_string(),
        gate_core::shortened(decision.subject(), LONGEST_TITLE).replace('\n', " "),
        decision.origin(),
        decision.retired.clone().unwrap_or_default(),
    ]
}

fn related_row(related: &Related) -> [String; 6] {
    let score = format!("{:.2}", related.score);
    let cosine = format!("{:.2}", related.cosine);
    let [id, date, subject, origin, _] = decision_row(&related.decision);
    [score, cosine, id, date, subject, origin]
}

fn skipped_line(skipped: &Skipped) -> String {
    format!("Skipped {}: {}", skipped.file, skipped.reason)
}
