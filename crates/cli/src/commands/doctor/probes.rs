//! Each probe uses the thing as a real command would.

use std::{process::Command, sync::Arc, time::Duration};

use anyhow::Context;
use gate_client::Client;
use gate_contradiction::{ContradictionConfig, ContradictionGate};
use gate_core::log::{self, MemoryLog};
use gate_llm::Message;
use gate_provenance::ProvenanceConfig;
use tokio::time::timeout;

use super::Diagnosis;
use crate::app::App;

const PATIENCE: Duration = Duration::from_secs(20);

pub(super) fn settings(app: &App) -> Diagnosis {
    match (&app.withheld, &app.project_file, app.settings.now) {
        (Some(withheld), ..) => Diagnosis::broken(
            "settings",
            withheld,
            "read that file, then run `gate trust`",
        ),
        (.., Some(now)) => Diagnosis::broken(
            "settings",
            format!("the clock is held at {now}"),
            "unset `now` or GATE_NOW",
        ),
        (_, Some(file), _) => Diagnosis::ok("settings", format!("{} applies", file.display())),
        _ => Diagnosis::ok("settings", "valid; this project has no gate.toml"),
    }
}

pub(super) async fn store(app: &App) -> Diagnosis {
    let look = async {
        let place = app.settings.store()?;
        let Some(store) = place.open_existing().await? else {
            place.check_creatable()?;
            return Ok(Diagnosis::ok(
                "store",
                format!("{place} will be created on first use"),
            ));
        };
        let found = log::verify(store.into_log().as_ref(), None).await?;
        anyhow::Ok(match found.problems.first() {
            None => Diagnosis::ok(
                "store",
                format!("{place} is sound (events: {})", found.events),
            ),
            Some(problem) => {
                let mend = "keep it as evidence, and `gate log import` a backup into a new store";
                Diagnosis::broken("store", format!("{place} is damaged: {problem}"), mend)
            }
        })
    };
    let mend = "mend that, or name another store with `--store` or GATE_STORE";
    look.await
        .unwrap_or_else(|error| Diagnosis::broken("store", format!("{error:#}"), mend))
}

pub(super) async fn server(app: &App) -> Option<Diagnosis> {
    let url = app.settings.server.as_deref()?;
    let ask = async {
        Client::from_environment(url)?
            .deadline(std::time::Instant::now() + PATIENCE)
            .reach()
            .await
    };
    Some(match ask.await {
        Ok(()) => Diagnosis::ok("server", format!("{url} accepts the token")),
        Err(error) => Diagnosis::broken(
            "server",
            error.to_string(),
            "start `gate serve`, and put its token in GATE_TOKEN",
        ),
    })
}

pub(super) async fn model(app: &App) -> Diagnosis {
    let mut chat = app.settings.chat.clone();
    if chat.url.is_empty() {
        let mend = "for prompt stages and `gate verify`, set `url` under [chat] to an OpenAI-compatible server";
        return Diagnosis::absent("model", "no chat model is set", mend);
    }
    let (mend, url) = (
        format!(
            "start the server, or mend [chat]; the key is read from {}",
            chat.api_key_env
        ),
        chat.url.clone(),
    );
    chat.max_tokens = Some(16);
    let asked = tokio::task::spawn_blocking(move || {
        chat.complete(&[Message::user("Say OK.")], None, PATIENCE)
    });
    match asked
        .await
        .map_err(anyhow::Error::from)
        .and_then(|reply| Ok(reply?))
    {
        Ok(_) => Diagnosis::ok("model", format!("{url} answers")),
        Err(error) => Diagnosis::broken("model", error.to_string(), mend),
    }
}

pub(super) async fn embedder(app: &App) -> Diagnosis {
    let try_it = async {
        let config: ContradictionConfig = app.settings.config("contradiction")?;
        if !config.enabled {
            return Ok(Diagnosis::absent(
                "embedder",
                "`contradiction` is not enabled",
                "set `enabled = true` to use it",
            ));
        }
        if config.embedder.needs_download() {
            let mend = "`gate decisions embed` gets it now (91 MB); offline, set `folder` under [gates.contradiction.embedder]";
            return Ok(Diagnosis::absent(
                "embedder",
                "the default model is downloaded on first use",
                mend,
            ));
        }
        let cx = app
            .engine()
            .with_log(Arc::new(MemoryLog::new()))
            .reader()
            .with_scope(app.scope(None, None));
        drop(
            timeout(PATIENCE, ContradictionGate::new().embed(cx, &config))
                .await
                .context("it took too long")??,
        );
        anyhow::Ok(Diagnosis::ok(
            "embedder",
            "it tells unrelated sentences apart",
        ))
    };
    let mend = "mend [gates.contradiction.embedder], or remove it to use the default model";
    try_it
        .await
        .unwrap_or_else(|error| Diagnosis::broken("embedder", format!("{error:#}"), mend))
}

pub(super) async fn ocr(app: &App) -> Diagnosis {
    let mut list = Command::new("tesseract");
    list.arg("--list-langs");
    let install = "to read scans, install Tesseract with its French data (Debian: tesseract-ocr tesseract-ocr-fra)";
    let Ok(Ok(finished)) = timeout(PATIENCE, gate_process::run(list, &[])).await else {
        return Diagnosis::absent("ocr", "`tesseract` cannot be started", install);
    };
    let listed = String::from_utf8_lossy(&finished.output);
    let installed = Vec::from_iter(
        listed
            .lines()
            .skip(1)
            .map(str::trim)
            .filter(|language| *language != "osd"),
    );
    let chosen = app
        .settings
        .config::<ProvenanceConfig>("provenance")
        .ok()
        .and_then(|config| config.ocr_languages);
    if let Some(absent) = chosen
        .iter()
        .flat_map(|all| all.split('+'))
        .find(|one| !installed.contains(one))
    {
        let mend =
            format!("install its data (Debian: tesseract-ocr-{absent}), or mend `ocr_languages`");
        return Diagnosis::broken(
            "ocr",
            format!("`tesseract` lacks the language `{absent}`"),
            mend,
        );
    }
    match installed.as_slice() {
        [] => Diagnosis::broken(
            "ocr",
            format!("`tesseract` has no language{}", finished.last_words()),
            install,
        ),
        languages => Diagnosis::ok("ocr", format!("tesseract reads {}", languages.join(", "))),
    }
}
