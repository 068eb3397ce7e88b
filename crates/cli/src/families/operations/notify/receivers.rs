//! The `[notify]` table, and the delivery of one notification.

use std::{fs, process::Command, time::Duration};

use anyhow::{Context, Result, anyhow, bail, ensure};
use gate_engine::Engine;
use gate_http::{Address, Endpoint};
use gate_ops::notifications::{self, Notification};
use serde::{Deserialize, Deserializer, de::Error};
use serde_json::json;

use crate::settings::config_folder;

const SECRET_VARIABLES: [&str; 3] = ["GATE_TOKEN", "GATE_AGENT_TOKEN", "GATE_STORE_PASSWORD"];

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    command: Vec<String>,
    #[serde(deserialize_with = "webhook")]
    webhook: Option<Endpoint>,
    #[serde(deserialize_with = "page")]
    pub(super) page: Option<String>,
    #[serde(deserialize_with = "crate::settings::duration")]
    timeout: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            command: Vec::new(),
            webhook: None,
            page: None,
            timeout: Duration::from_secs(10),
        }
    }
}

impl Settings {
    pub(super) fn has_receiver(&self) -> bool {
        !self.command.is_empty() || self.webhook.is_some()
    }
}

fn webhook<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Endpoint>, D::Error> {
    let endpoint = Endpoint::parse(&String::deserialize(from)?);
    endpoint.map(Some).map_err(Error::custom)
}

/// An address has no `#`, so the one with a token that `gate serve` prints is refused.
fn page<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    let address = Address::parse(&String::deserialize(from)?).map_err(Error::custom)?;
    Ok(Some(address.as_str().to_owned()))
}

/// Tells every receiver, and records how it went. Returns why that failed, if it did.
pub(super) async fn deliver(
    settings: &Settings,
    notification: &Notification,
    engine: &Engine,
) -> Result<Option<String>> {
    let (ran, posted) = tokio::join!(run(settings, notification), post(settings, notification));
    let mut errors = Vec::new();
    for error in [ran.err(), posted.err()].into_iter().flatten() {
        errors.push(format!("{error:#}"));
    }
    let error = (!errors.is_empty()).then(|| errors.join("; "));

    let record = |_| std::future::ready(notifications::record(notification, error.as_deref()));
    engine.commit(record).await?;
    Ok(error)
}

async fn run(settings: &Settings, notification: &Notification) -> Result<()> {
    let Some((program, arguments)) = settings.command.split_first() else {
        return Ok(());
    };
    // An agent chooses when this runs, so it must find none of the agent's files around it.
    let folder = config_folder()?;
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;

    let request = notification.request.as_deref().unwrap_or_default();
    let mut command = Command::new(program);
    command
        .args(arguments)
        .current_dir(folder)
        .env("NOTIFY_SUBJECT", &notification.subject)
        .env("NOTIFY_LINK", &notification.link)
        .env("NOTIFY_REQUEST", request);
    for name in SECRET_VARIABLES {
        command.env_remove(name);
    }

    let text = notification.text();
    let timeout = settings.timeout;
    let running = gate_process::run(command, text.as_bytes());
    let Ok(finished) = tokio::time::timeout(timeout, running).await else {
        bail!("`{program}` did not end within {timeout:?}");
    };
    match finished?.failure() {
        Some(failure) => bail!("`{program}` {failure}"),
        None => Ok(()),
    }
}

/// The URL is a secret, so an error names only its origin, and quotes nothing of the answer.
async fn post(settings: &Settings, notification: &Notification) -> Result<()> {
    let Some(webhook) = &settings.webhook else {
        return Ok(());
    };
    let body = json!({
        "text": notification.text().trim_end(),
        "link": notification.link,
        "request": notification.request,
    });
    let request = gate_http::agent(webhook.reveal(), 0)
        .post(webhook.reveal())
        .config()
        .timeout_global(Some(settings.timeout))
        .build()
        .header("Content-Type", "application/json");

    let sending = move || request.send(body.to_string()).map(|answer| answer.status());
    let status = tokio::task::spawn_blocking(sending)
        .await?
        .map_err(|error| anyhow!("the webhook at {webhook} gave no answer: {error}"))?;
    ensure!(
        status.is_success(),
        "the webhook at {webhook} answered {status}"
    );
    Ok(())
}
