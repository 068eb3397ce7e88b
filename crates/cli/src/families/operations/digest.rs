use std::{process::Command, time::Duration};

use anyhow::{Result, anyhow};
use gate_autonomy::verification::{Verification, verifications};
use gate_core::Verdict;
use gate_ops::{
    Period,
    digest::{self, DailyDigest, Options, Refutation},
};
use gate_report::visible;
use serde::{Deserialize, Serialize};

use crate::{App, output};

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
        let timeout = Duration::from_secs(60);
        Self {
            command: Vec::new(),
            timeout,
            recent: None,
            dead_letter_age: None,
            request_age: None,
        }
    }
}

#[derive(Serialize)]
struct Shown<'a> {
    verdict: Verdict,
    id: Option<String>,
    #[serde(flatten)]
    digest: &'a DailyDigest,
    text: &'a str,
    checkpoint: String,
    delivered: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
}

pub async fn run(args: Args, app: &App) -> Result<Verdict> {
    let engine = if args.dry_run {
        app.reading_engine().await?
    } else {
        app.writing_engine().await?
    };
    let (cx, settings) = (
        engine.reader().with_scope(app.scope(None, None)),
        app.settings.table::<Settings>(TABLE)?,
    );
    let mut options = Options::new(
        app.settings.config("heartbeat")?,
        app.settings.config("overdue")?,
    );
    options.recent = settings.recent.unwrap_or(options.recent);
    options.dead_letter_age = settings.dead_letter_age.unwrap_or(options.dead_letter_age);
    options.request_age = settings.request_age.unwrap_or(options.request_age);
    options.requests = gate_grants::desk::open_requests(&cx)
        .await?
        .iter()
        .map(|request| request.at)
        .collect();
    options.refutations = verifications(&cx)
        .await?
        .into_iter()
        .filter_map(unresolved)
        .collect();
    options.withheld.clone_from(&app.withheld);
    let digest = digest::compose(&cx, &options).await?;
    let mut text: String = digest
        .lines()
        .iter()
        .map(|line| visible(line) + "\n")
        .collect();
    // What is delivered leaves the machine, which is where a checkpoint belongs.
    let checkpoint = engine.log()?.checkpoint().await?.to_string();
    let label = cx
        .scope()
        .lang
        .pick("Log checkpoint:", "Point de contrôle du journal\u{a0}:");
    text.push_str(&format!("\n{label} {checkpoint}\n"));

    let delivery = match settings.command.split_first() {
        _ if args.dry_run => None,
        Some((program, arguments)) => {
            Some(deliver(program, arguments, settings.timeout, &digest, &text).await)
        }
        None => {
            output::note(
                "not delivered, so the loop `digest` has not beaten: [digest] names no `command`",
            );
            None
        }
    };
    let delivered = matches!(delivery, Some(Ok(())));
    let error = delivery
        .and_then(Result::err)
        .map(|error| format!("the digest was not delivered: {error:#}"));
    let id = match args.dry_run {
        true => None,
        false => Some(
            engine
                .commit(|cx| digest::record(cx, &digest, &text, delivered))
                .await?,
        ),
    };
    let verdict = match (&error, digest.green) {
        (Some(_), _) => Verdict::Error,
        (None, true) => Verdict::Pass,
        (None, false) => Verdict::Fail,
    };
    let shown = Shown {
        verdict,
        id,
        digest: &digest,
        text: &text,
        checkpoint,
        delivered,
        error: error.as_deref(),
    };
    app.output.show(&shown, || digest.lines())?;
    if let Some(error) = error.filter(|_| app.output.format != crate::args::Format::Json) {
        app.output.failure(None, &error);
    }
    Ok(verdict)
}

fn unresolved(
    Verification {
        at,
        attestation: given,
        blocked_by,
        ..
    }: Verification,
) -> Option<Refutation> {
    let files = || Vec::from_iter(given.artifacts.iter().map(|seen| seen.name.as_str())).join(", ");
    let about = given.atom.clone().unwrap_or_else(files);
    blocked_by
        .contains(&given.id)
        .then(|| Refutation::new(given.id, at, about, given.reasons.join("; ")))
}

async fn deliver(
    program: &str,
    arguments: &[String],
    timeout: Duration,
    digest: &DailyDigest,
    text: &str,
) -> Result<()> {
    let mut command = Command::new(program);
    // Not `GATE_*`, which a `gate` run by the command would take for settings.
    command
        .args(arguments)
        .env("DIGEST_SUBJECT", &digest.headline)
        .env("DIGEST_GREEN", digest.green.to_string());
    let late =
        |_| anyhow!("`{program}` did not end within {timeout:?}; raise `timeout` under [digest]");
    let finished = tokio::time::timeout(timeout, gate_process::run(command, text.as_bytes()))
        .await
        .map_err(late)??;
    finished
        .failure()
        .map_or(Ok(()), |failure| Err(anyhow!("`{program}` {failure}")))
}
