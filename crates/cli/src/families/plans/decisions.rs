use std::path::PathBuf;

use anyhow::{Result, ensure};
use gate_contradiction::{
    ContradictionConfig, ContradictionGate, Decision, MemoryBackend, Shelf, decisions,
};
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

pub async fn run(Subcommands { command }: Subcommands<Command>, app: &App) -> Result<()> {
    let (config, scope): (ContradictionConfig, _) =
        (app.settings.config("contradiction")?, app.scope(None, None));
    ensure!(
        config.memory == MemoryBackend::Log,
        "decisions kept `in_memory` end with their process, so no command can reach them"
    );
    let is_import = matches!(command, Command::Import { .. });
    let engine = if is_import {
        app.writing_engine().await?
    } else {
        app.reading_engine().await?
    };
    match command {
        Command::Import { paths } => import(&paths, &engine, &config, app).await,
        Command::List => {
            let all = decisions::list(&engine.reader().with_scope(scope)).await?;
            let head = ["ID", "DATE", "DECISION", "FROM", "OUT OF FORCE"].map(str::to_owned);
            app.output.show(&all, || match all.as_slice() {
                [] => vec![
                    "This project has no decision yet; see `gate decisions import`.".to_owned(),
                ],
                all => columns([head].into_iter().chain(all.iter().map(row))),
            })
        }
        Command::Search { text, limit } => {
            let (gate, text, bar) = (
                ContradictionGate::new(),
                text.join(" "),
                Bar::new("embedding"),
            );
            let search = |cx: gate_core::Context| {
                gate.search(
                    cx.with_scope(scope.clone()).with_progress(bar.listener()),
                    &text,
                    limit,
                    &config,
                )
            };
            let found = engine.commit(search).await?;
            drop(bar);
            let rows = found.iter().map(|related| {
                let [id, date, title, origin, _] = row(&related.decision);
                [
                    format!("{:.2}", related.score),
                    format!("{:.2}", related.cosine),
                    id,
                    date,
                    title,
                    origin,
                ]
            });
            let head = ["SCORE", "COSINE", "ID", "DATE", "DECISION", "FROM"].map(str::to_owned);
            app.output
                .show(&found, || columns([head].into_iter().chain(rows)))
        }
        Command::Supersede { old, new } => {
            let old = engine
                .commit(|cx| decisions::supersede(cx.with_scope(scope.clone()), &old, &new))
                .await?;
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
        .commit(|cx| {
            gate.embed(
                cx.with_scope(app.scope(None, None))
                    .with_progress(bar.listener()),
                config,
            )
        })
        .await?
        > 0
    {}
    Ok(())
}

async fn import(
    paths: &[PathBuf],
    engine: &Engine,
    config: &ContradictionConfig,
    app: &App,
) -> Result<()> {
    let Shelf {
        records, skipped, ..
    } = Shelf::read(paths, &app.project.checkout)?;
    let notes = Vec::from_iter(
        skipped
            .iter()
            .map(|(file, reason)| format!("Skipped {file}: {reason}")),
    );
    ensure!(
        !records.is_empty(),
        "no decision record in Markdown was found\n{}",
        notes.join("\n")
    );
    let imported = engine
        .commit(|cx| decisions::import(cx.with_scope(app.scope(None, None)), &records))
        .await?;
    if let Err(error) = embed(engine, config, app).await {
        output::warn(&format!(
            "the decisions are kept, and the next check will embed them: {error:#}"
        ));
    }
    let skipped = Vec::from_iter(
        skipped
            .iter()
            .map(|(file, reason)| json!({"file": file, "reason": reason})),
    );
    let (added, updated, unchanged) = (&imported.added, &imported.updated, imported.unchanged);
    app.output.show(
        &json!({"added": added, "updated": updated, "unchanged": unchanged, "skipped": skipped}),
        || {
            let total = format!(
                "{} added, {} updated, {unchanged} unchanged.",
                added.len(),
                updated.len()
            );
            [
                columns(added.iter().chain(updated).map(row)),
                notes,
                vec![total],
            ]
            .concat()
        },
    )
}

fn row(decision: &Decision) -> [String; 5] {
    let said = if decision.title.is_empty() {
        &decision.text
    } else {
        &decision.title
    };
    let title = gate_core::shortened(said, LONGEST_TITLE).replace('\n', " ");
    let date = decision.decided_at.strftime("%Y-%m-%d").to_string();
    [
        decision.id.clone(),
        date,
        title,
        decision.origin(),
        decision.retired.clone().unwrap_or_default(),
    ]
}
