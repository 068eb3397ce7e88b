//! Tells people of each new request, by a command or a webhook.

mod receivers;
mod watched_log;

use std::{io, process::ExitCode};

use anyhow::{Context, Result, bail, ensure};
use gate_ops::notifications::{self, Notification};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{App, Diagnosis, Invocation};
pub use receivers::Settings;
pub use watched_log::watch;

pub const TABLE: &str = "notify";
/// Where `gate serve` listens unless it is told otherwise.
const USUAL_PAGE: &str = "http://127.0.0.1:4283";

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Set these under [notify] in your own gate.toml, or where the server runs if there is one.

Settings:
  command  A program and its arguments. It gets the message on its standard input, and
           NOTIFY_SUBJECT, NOTIFY_LINK and NOTIFY_REQUEST. It runs in the folder of your own
           gate.toml, where no agent may write.
  webhook  A URL, which is sent {\"text\", \"link\", \"request\"} as JSON.
  page     The address of the web page, for the link.
  timeout  How long each may take [default: 10s].

A message names the tool, the session and the project, and never the call's arguments. It is sent \
once. If that fails, the request still waits, and `gate digest`, `gate doctor` and the page's \
Health say so until a later message arrives.")]
pub struct Args {
    /// Deliver what another gate process has written to standard input
    #[arg(long, hide = true)]
    job: bool,
}

/// What a short-lived process leaves to a child. Its settings may come from flags or from a
/// workflow's file, which the child would not read.
#[derive(Serialize, Deserialize)]
struct Job {
    table: Value,
    store: Option<String>,
    notifications: Vec<Notification>,
}

pub fn main(args: Args, mut invocation: Invocation) -> ExitCode {
    if !args.job {
        return invocation.run(test);
    }
    let job = serde_json::from_reader::<_, Job>(io::stdin());
    if let Ok(job) = &job
        && let Some(store) = &job.store
    {
        invocation.set("--job", "store", store.as_str().into());
    }
    invocation.run(async |app| run_job(job.context("cannot read the job")?, app).await)
}

async fn run_job(job: Job, app: &App) -> Result<()> {
    let settings: Settings = serde_json::from_value(job.table)?;
    let engine = app.writing_engine().await?;
    for notification in &job.notifications {
        receivers::deliver(&settings, notification, &engine).await?;
    }
    Ok(())
}

async fn test(app: &App) -> Result<()> {
    let settings: Settings = app.settings.table(TABLE)?;
    ensure!(
        settings.has_receiver(),
        "[notify] names no `command` and no `webhook`; see `gate notify --help`"
    );
    let notification = Notification::test(&page(&settings, app), app.lang());
    let engine = app.writing_engine().await?;
    if let Some(error) = receivers::deliver(&settings, &notification, &engine).await? {
        bail!("the test was not delivered: {error}");
    }
    app.output.show(&json!({"delivered": true}), || {
        vec!["the test was delivered".to_owned()]
    })
}

fn page(settings: &Settings, app: &App) -> String {
    let known = settings.page.as_ref().or(app.served_at.get());
    known.map_or(USUAL_PAGE, String::as_str).to_owned()
}

/// Nothing, unless notifications are set up.
pub async fn probe(app: &App) -> Result<Option<Diagnosis>> {
    if !app.settings.table::<Settings>(TABLE)?.has_receiver() {
        return Ok(None);
    }
    let engine = app.reading_engine().await?;
    Ok(Some(
        match notifications::failure(&engine.reader()).await? {
            Some(failure) => Diagnosis::broken(TABLE, failure.message, "check [notify]"),
            None => Diagnosis::ok(TABLE, "new requests are announced"),
        },
    ))
}
