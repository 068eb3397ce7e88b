//! `gate digest`: gathers what the digest needs of other families, and delivers it by a command.

use std::{process::Command, time::Duration};

use anyhow::Result;
use gate_autonomy::verification::verifications;
use gate_core::{Context, GateError, Lang, Verdict};
use gate_ops::{
    Period,
    digest::{self, Dispatch, Options, Refutation},
};
use gate_report::visible;
use serde::Deserialize;

use crate::{App, args::Format, output, settings::Reloader};

pub const TABLE: &str = "digest";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only print it: deliver nothing, and record nothing
    #[arg(long)]
    dry_run: bool,
}

/// The `[digest]` table.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The program that delivers the text on its standard input, and its arguments.
    command: Vec<String>,
    #[serde(deserialize_with = "crate::settings::duration")]
    timeout: Duration,
    recent: Option<Period>,
    dead_letter_age: Option<Period>,
    request_age: Option<Period>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            command: Vec::new(),
            timeout: Duration::from_secs(60),
            recent: None,
            dead_letter_age: None,
            request_age: None,
        }
    }
}

pub async fn run(args: Args, app: &App) -> Result<Verdict> {
    let engine = if args.dry_run {
        app.reading_engine().await?
    } else {
        app.writing_engine().await?
    };
    let cx = engine.reader().with_scope(app.scope(None, None));
    let settings: Settings = app.settings.table(TABLE)?;

    let options = options(&cx, app).await?;
    let digest = digest::compose(&cx, &options).await?;
    let checkpoint = engine.log()?.checkpoint().await?;
    let mut dispatch = Dispatch::new(digest, checkpoint.to_string(), visible);

    if !args.dry_run {
        match settings.command.split_first() {
            Some((program, arguments)) => {
                dispatch
                    .deliver(async |message| {
                        send(program, arguments, settings.timeout, message).await
                    })
                    .await;
            }
            None => output::note(
                "not delivered, so the loop `digest` has not beaten: [digest] names no `command`",
            ),
        }
        dispatch = engine.commit(|cx| dispatch.record(cx)).await?;
    }

    app.output.show(&dispatch, || dispatch.digest.lines())?;
    if let Some(error) = &dispatch.error
        && app.output.format != Format::Json
    {
        app.output.failure(None, error);
    }
    Ok(dispatch.verdict)
}

/// What the settings say now. The page's Health reads them here too, so that the two agree.
pub fn configured(reloader: &Reloader, lang: Lang) -> Result<Options> {
    let (all, withheld) = reloader.load(lang)?;
    let settings: Settings = all.table(TABLE)?;
    let heartbeat = all.config("heartbeat")?;
    let overdue = all.config("overdue")?;
    let mut options = Options::new(heartbeat, overdue);
    options.recent = settings.recent.unwrap_or(options.recent);
    options.dead_letter_age = settings.dead_letter_age.unwrap_or(options.dead_letter_age);
    options.request_age = settings.request_age.unwrap_or(options.request_age);
    options.withheld = withheld;
    Ok(options)
}

async fn options(cx: &Context, app: &App) -> Result<Options> {
    let mut options = configured(&Reloader::new(app), app.lang())?;
    for request in gate_grants::desk::open_requests(cx).await? {
        options.requests.push(request.at);
    }
    for given in verifications(cx).await? {
        if given.is_unresolved() {
            let about = given.about();
            let reason = given.attestation.reasons.join("; ");
            let refutation = Refutation::new(given.attestation.id, given.at, about, reason);
            options.refutations.push(refutation);
        }
    }
    Ok(options)
}

async fn send(
    program: &str,
    arguments: &[String],
    timeout: Duration,
    message: &Dispatch,
) -> Result<(), GateError> {
    let mut command = Command::new(program);
    command
        .args(arguments)
        .env("DIGEST_SUBJECT", &message.digest.headline)
        .env("DIGEST_GREEN", message.digest.green.to_string());

    let running = gate_process::run(command, message.text.as_bytes());
    let Ok(finished) = tokio::time::timeout(timeout, running).await else {
        return Err(GateError::Unavailable(format!(
            "`{program}` did not end within {timeout:?}; raise `timeout` under [digest]"
        )));
    };
    match finished?.failure() {
        Some(failure) => Err(GateError::Unavailable(format!("`{program}` {failure}"))),
        None => Ok(()),
    }
}
