use std::sync::Arc;

use anyhow::{Context, Result};
use gate_contradiction::{ContradictionConfig, ContradictionGate};
use gate_core::{Gate, log::MemoryLog};

use crate::{App, Diagnosis};

const CHECK: &str = "embedder";

pub async fn embedder(app: &App) -> Diagnosis {
    try_embedder(app).await.unwrap_or_else(|error| {
        let mend = "mend [gates.contradiction.embedder], or remove it to use the default model";
        Diagnosis::broken(CHECK, format!("{error:#}"), mend)
    })
}

async fn try_embedder(app: &App) -> Result<Diagnosis> {
    let config: ContradictionConfig = app.settings.config(ContradictionGate::ABOUT.name)?;
    if !config.enabled {
        let mend = "set `enabled = true` to use it";
        return Ok(Diagnosis::absent(
            CHECK,
            "`contradiction` is not enabled",
            mend,
        ));
    }
    if config.embedder.needs_download() {
        let found = "the default model is downloaded on first use";
        let mend = "`gate decisions embed` gets it now (91 MB); offline, set `folder` under \
                    [gates.contradiction.embedder]";
        return Ok(Diagnosis::absent(CHECK, found, mend));
    }

    // With no decision to embed, this only tests the embedder.
    let engine = app.engine().with_log(Arc::new(MemoryLog::new()));
    let cx = engine.reader().with_scope(app.scope(None, None));
    let gate = ContradictionGate::new();
    let embedding = tokio::time::timeout(Diagnosis::TIMEOUT, gate.embed(cx, &config));
    drop(embedding.await.context("it took too long")??);
    Ok(Diagnosis::ok(CHECK, "it tells unrelated sentences apart"))
}
