//! A month's audit pack: writing it, verifying it, and handing it to the archive.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use gate_core::{Artifact, Digest, Timestamp, Verdict};
use gate_pack::{Month, Request, Secrets, Verification, Written};
use serde::{Deserialize, Serialize};

use crate::{App, output};

pub const TABLE: &str = "pack";

const MOST_GAPS_SHOWN: usize = 10;
const ARCHIVE_TIMEOUT: Duration = Duration::from_secs(600);

#[derive(Debug, clap::Args)]
#[command(
    subcommand_negates_reqs = true,
    override_usage = "gate pack [OPTIONS] <MONTH>\n       gate pack <COMMAND>"
)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Such as 2026-03, 03/2026 or March 2026
    #[arg(required = true, num_args = 1..=2)]
    month: Vec<String>,
    /// The folder to make [default: audit-pack-YYYY-MM]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The books to list invoices from [default: the last that were checked for the month]
    #[arg(long, value_name = "FILE")]
    snapshot: Option<PathBuf>,
    /// Dolibarr's documents folder, from which the invoices' files are copied
    #[arg(long, value_name = "DIR")]
    documents: Option<PathBuf>,
    /// The zone in which the month begins and ends [default: Europe/Paris]
    #[arg(long, value_name = "ZONE")]
    timezone: Option<String>,
    /// Another root under which this project's work was recorded, as before a move or on another
    /// machine
    #[arg(long, value_name = "ROOT")]
    recorded_in: Vec<PathBuf>,
    /// Take the records that name no project, even if the store has other projects
    #[arg(long)]
    unassigned: bool,
    /// Replace the pack that is in that folder, if it is intact
    #[arg(long)]
    replace: bool,
    /// Do not run the command that archives packs
    #[arg(long)]
    no_archive: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Find any file that was changed, removed or added; no store is needed
    Verify(Target),
    /// Verify a pack, then run the command that archives it
    Archive(Target),
}

#[derive(Debug, clap::Args)]
struct Target {
    /// The pack
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The digest that was printed when it was written [default: any that the store has recorded]
    #[arg(long, value_name = "SHA256")]
    digest: Option<Digest>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    timezone: Option<String>,
    closing_days: Option<u8>,
    documents: Option<PathBuf>,
    /// The program that archives a pack, and its arguments.
    archive: Vec<String>,
    #[serde(deserialize_with = "crate::settings::duration")]
    timeout: Option<Duration>,
}

#[derive(Serialize)]
struct Shown<'a, T> {
    verdict: Verdict,
    folder: String,
    #[serde(flatten)]
    pack: &'a T,

    #[serde(skip_serializing_if = "Option::is_none")]
    anchor: Option<Anchor>,
    archived: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl<'a, T> Shown<'a, T> {
    fn new(verdict: Verdict, folder: &Path, pack: &'a T) -> Self {
        Self {
            verdict,
            folder: folder.display().to_string(),
            pack,
            anchor: None,
            archived: false,
            error: None,
        }
    }
}

/// What vouches for the checksums themselves.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Anchor {
    Digest,
    Store,
}

pub async fn run(args: Args, app: &App) -> Result<Verdict> {
    match &args.command {
        Some(Command::Verify(target)) => verify(target, false, app).await,
        Some(Command::Archive(target)) => verify(target, true, app).await,
        None => write(args, app).await,
    }
}

async fn write(args: Args, app: &App) -> Result<Verdict> {
    let settings: Settings = app.settings.table(TABLE)?;
    let month: Month = args.month.join(" ").parse()?;
    if app.existing_engine().await?.is_none() {
        let store = app.settings.store()?;
        output::warn(&format!(
            "there was no store at {store}, so the pack has no journal"
        ));
    }
    let engine = app.writing_engine().await?;
    let is_archived = !args.no_archive && !settings.archive.is_empty();

    let mut request = request(month, args, settings, engine.now(), app);
    // Each family asks for its own sections.
    request.topics.clear();
    for plugin in app.plugins() {
        plugin.prepare_pack(app, &mut request).await?;
    }

    let pack = gate_pack::write(engine.log()?.as_ref(), &request).await?;
    warn_of_left_out(&pack, &app.project.root);
    let folder = request.out.display();
    let digest = pack.digest;
    engine
        .commit(|cx| gate_pack::record(cx, &pack))
        .await
        .with_context(|| format!("{folder} is written, but its digest {digest} is not recorded"))?;

    let shown = Shown::new(pack.verdict(), &request.out, &pack);
    let lines = written_lines(&pack, &shown.folder);
    archive_and_show(shown, lines, is_archived.then_some(&request.out), app).await
}

/// A flag wins over a setting, and a setting over the default.
fn request(month: Month, args: Args, settings: Settings, now: Timestamp, app: &App) -> Request {
    let out = args
        .out
        .unwrap_or_else(|| format!("audit-pack-{month}").into());
    let mut request = Request::new(month, out, now);
    request.lang = app.lang();
    request.rules = app.report_options(false).rules;
    request.secrets = Secrets::from_environment();
    request.project.push(app.project.root.clone());
    request.project.extend(args.recorded_in);
    request.unassigned = args.unassigned;
    request.replace = args.replace;
    request.snapshot = args.snapshot.map(Artifact::from_path);
    request.documents = args.documents.or(settings.documents);
    if let Some(timezone) = args.timezone.or(settings.timezone) {
        request.timezone = timezone;
    }
    if let Some(days) = settings.closing_days {
        request.closing_days = days;
    }
    request
}

/// The pack only counts what it leaves out. Whoever writes it may have meant another project.
fn warn_of_left_out(pack: &Written, project: &Path) {
    if pack.may_be_wrong_project() {
        let others = pack.other_projects.iter();
        let others: Vec<_> = others.map(|root| root.display().to_string()).collect();
        output::warn(&format!(
            "the month has no record of {}; choose one of {} with --project, or with \
             --recorded-in if it has moved",
            project.display(),
            others.join(", ")
        ));
    }
    let unassigned = pack.description.left_out.unassigned;
    if unassigned > 0 {
        output::warn(&format!(
            "records left out because they name no project: {unassigned}; --unassigned takes them"
        ));
    }
}

fn written_lines(pack: &Written, folder: &str) -> Vec<String> {
    let about = &pack.description;
    let mut lines = vec![format!(
        "Wrote the pack of {} ({}) in {folder}; open its index.html",
        about.month, about.timezone
    )];
    let figures = [
        ("files", pack.files.to_string()),
        (
            "records",
            format!("{} ({} masked)", about.records, about.masked_records),
        ),
        (
            "left out",
            (about.left_out.other_projects + about.left_out.unassigned).to_string(),
        ),
        ("invoices", about.invoices.to_string()),
        ("digest", pack.digest.to_string()),
        ("gaps", about.gaps.len().to_string()),
    ];
    for (label, value) in figures {
        lines.push(format!("  {label:10}{value}"));
    }
    for gap in about.gaps.iter().take(MOST_GAPS_SHOWN) {
        lines.push(format!("  - {}: {}", gap.subject, gap.message));
    }
    if about.gaps.len() > MOST_GAPS_SHOWN {
        lines.push("  - and more, in index.html".to_owned());
    }
    lines
}

async fn verify(target: &Target, is_archived: bool, app: &App) -> Result<Verdict> {
    let mut found = gate_pack::verify(&target.folder)?;
    let anchor = if let Some(digest) = target.digest {
        found.require(&[digest]);
        Some(Anchor::Digest)
    } else {
        let log = app.reading_engine().await?.reader();
        let has_recorded_packs = found.require_recorded(&log).await?;
        has_recorded_packs.then_some(Anchor::Store)
    };

    let mut shown = Shown::new(found.verdict(), &target.folder, &found);
    shown.anchor = anchor;
    let to_archive = (is_archived && found.verdict().proceeds()).then_some(target.folder.as_path());
    archive_and_show(shown, verified_lines(&found, anchor), to_archive, app).await
}

fn verified_lines(found: &Verification, anchor: Option<Anchor>) -> Vec<String> {
    let Some(digest) = found.digest.filter(|_| found.problems.is_empty()) else {
        let problems = found.problems.iter().map(|problem| format!("- {problem}"));
        let conclusion = "The pack is not as it was written".to_owned();
        return problems.chain([conclusion]).collect();
    };
    let vouched = match anchor {
        Some(Anchor::Store) => "The store has recorded this digest",
        Some(Anchor::Digest) => "This is the digest that you gave",
        None => {
            "No store vouches for the checksums themselves: compare this digest with the one that \
             you were sent"
        }
    };
    vec![
        format!("All {} files match their checksums", found.files),
        format!("  digest  {digest}"),
        vouched.to_owned(),
    ]
}

/// Archives the folder, if one is given, and shows the result. A failure there takes nothing away
/// from the pack.
async fn archive_and_show(
    mut shown: Shown<'_, impl Serialize>,
    mut lines: Vec<String>,
    to_archive: Option<&Path>,
    app: &App,
) -> Result<Verdict> {
    if let Some(folder) = to_archive {
        let settings: Settings = app.settings.table(TABLE)?;
        let timeout = settings.timeout.unwrap_or(ARCHIVE_TIMEOUT);
        match gate_pack::archive(&settings.archive, folder, timeout).await {
            Ok(()) => {
                shown.archived = true;
                lines.push("Archived".to_owned());
            }
            Err(why) => {
                shown.verdict = Verdict::Error;
                shown.error = Some(format!(
                    "the pack is whole, but not archived: {why}; `gate pack archive DIR` tries \
                     again"
                ));
            }
        }
    }

    app.output.show(&shown, || lines)?;
    if let Some(error) = &shown.error {
        output::warn(error);
    }
    Ok(shown.verdict)
}
