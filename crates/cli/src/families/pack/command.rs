//! A month's audit pack: writing it, verifying it, and handing it to the archive.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use gate_core::{Artifact, Digest, Verdict};
use gate_pack::{Request, Secrets, Verification, Written};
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
    /// Another root under which this project's work was recorded, as before a move or on another machine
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
    /// What vouches for the checksums themselves: `digest` or `store`.
    #[serde(skip_serializing_if = "Option::is_none")]
    anchor: Option<&'static str>,
    archived: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

pub async fn run(args: Args, app: &App) -> Result<Verdict> {
    match &args.command {
        Some(Command::Verify(target)) => verify(target, false, app).await,
        Some(Command::Archive(target)) => verify(target, true, app).await,
        None => write(args, app).await,
    }
}

async fn write(args: Args, app: &App) -> Result<Verdict> {
    let (settings, month) = (
        app.settings.table::<Settings>(TABLE)?,
        args.month.join(" ").parse()?,
    );
    let out = args
        .out
        .unwrap_or_else(|| format!("audit-pack-{month}").into());
    if app.existing_engine().await?.is_none() {
        output::warn(&format!(
            "there was no store at {}, so the pack has no journal",
            app.settings.store()?
        ));
    }
    let engine = app.writing_engine().await?;
    let mut request = Request::new(month, out, engine.now());
    (request.lang, request.replace, request.rules) =
        (app.lang(), args.replace, app.report_options(false).rules);
    request.project = [vec![app.project.root.clone()], args.recorded_in].concat();
    request.unassigned = args.unassigned;
    request.timezone = args
        .timezone
        .or(settings.timezone.clone())
        .unwrap_or(request.timezone);
    request.closing_days = settings.closing_days.unwrap_or(request.closing_days);
    request.snapshot = args.snapshot.map(Artifact::from_path);
    request.documents = args.documents.or(settings.documents.clone());
    request.secrets = Secrets::from_environment();
    for plugin in app.plugins() {
        plugin.prepare_pack(app, &mut request).await?;
    }

    let pack = gate_pack::write(engine.log()?.as_ref(), &request).await?;
    warn_of_left_out(&pack, &app.project.root);
    let folder = request.out.display().to_string();
    let recorded = engine.commit(|cx| gate_pack::record(cx, &pack)).await;
    recorded.with_context(|| {
        format!(
            "{folder} is written, but its digest {} is not recorded",
            pack.digest
        )
    })?;
    let verdict = if pack.description.gaps.is_empty() {
        Verdict::Pass
    } else {
        Verdict::Flag
    };
    let shown = Shown {
        verdict,
        folder,
        pack: &pack,
        anchor: None,
        archived: false,
        error: None,
    };
    let lines = written_lines(&pack, &shown.folder);
    let is_archived = !args.no_archive && !settings.archive.is_empty();
    conclude(shown, lines, is_archived.then_some(&request.out), app).await
}

/// The pack only counts what it leaves out. Whoever writes it may have meant another project.
fn warn_of_left_out(pack: &Written, project: &Path) {
    let left_out = pack.description.left_out;
    if left_out.other_projects > 0
        && pack
            .description
            .gaps
            .iter()
            .any(|gap| gap.kind == "empty-month")
    {
        let others = Vec::from_iter(
            pack.other_projects
                .iter()
                .map(|root| root.display().to_string()),
        );
        output::warn(&format!(
            "the month has no record of {}; choose one of {} with --project, or with --recorded-in if it has moved",
            project.display(),
            others.join(", ")
        ));
    }
    if left_out.unassigned > 0 {
        let count = left_out.unassigned;
        output::warn(&format!(
            "records left out because they name no project: {count}; --unassigned takes them"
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
    lines.extend(figures.map(|(label, value)| format!("  {label:10}{value}")));
    lines.extend(
        about
            .gaps
            .iter()
            .take(MOST_GAPS_SHOWN)
            .map(|gap| format!("  - {}: {}", gap.subject, gap.message)),
    );
    lines.extend(
        about
            .gaps
            .get(MOST_GAPS_SHOWN)
            .map(|_| "  - and more, in index.html".to_owned()),
    );
    lines
}

async fn verify(target: &Target, is_archived: bool, app: &App) -> Result<Verdict> {
    let mut found = gate_pack::verify(&target.folder)?;
    let (anchor, digests) = match target.digest {
        Some(digest) => ("digest", vec![digest]),
        None => (
            "store",
            gate_pack::recorded(&app.reading_engine().await?.reader()).await?,
        ),
    };
    let anchor = (!digests.is_empty()).then_some(anchor);
    if anchor.is_some() {
        found.require(&digests);
    }
    let verdict = if found.problems.is_empty() {
        Verdict::Pass
    } else {
        Verdict::Fail
    };
    let folder = target.folder.display().to_string();
    let shown = Shown {
        verdict,
        folder,
        pack: &found,
        anchor,
        archived: false,
        error: None,
    };
    let place = (is_archived && verdict.proceeds()).then_some(target.folder.as_path());
    conclude(shown, verified_lines(&found, anchor), place, app).await
}

fn verified_lines(found: &Verification, anchor: Option<&str>) -> Vec<String> {
    let Some(digest) = found.digest.filter(|_| found.problems.is_empty()) else {
        let problems = found.problems.iter().map(|problem| format!("- {problem}"));
        return problems
            .chain(["The pack is not as it was written".to_owned()])
            .collect();
    };
    let vouched = match anchor {
        Some("store") => "The store has recorded this digest",
        Some(_) => "This is the digest that you gave",
        None => {
            "No store vouches for the checksums themselves: compare this digest with the one that you were sent"
        }
    };
    vec![
        format!("All {} files match their checksums", found.files),
        format!("  digest  {digest}"),
        vouched.to_owned(),
    ]
}

/// Archives the folder, if one is given, and shows the result. A failure there takes nothing away from the pack.
async fn conclude(
    mut shown: Shown<'_, impl Serialize>,
    mut lines: Vec<String>,
    archived: Option<&Path>,
    app: &App,
) -> Result<Verdict> {
    if let Some(folder) = archived {
        let Settings {
            archive, timeout, ..
        } = &app.settings.table(TABLE)?;
        let failure = gate_pack::archive(archive, folder, timeout.unwrap_or(ARCHIVE_TIMEOUT))
            .await
            .err();
        shown.error = failure.map(|why| {
            format!(
                "the pack is whole, but not archived: {why}; `gate pack archive DIR` tries again"
            )
        });
        shown.archived = shown.error.is_none();
        shown.verdict = if shown.archived {
            shown.verdict
        } else {
            Verdict::Error
        };
        lines.extend(shown.archived.then(|| "Archived".to_owned()));
    }
    app.output.show(&shown, || lines)?;
    shown.error.iter().for_each(|error| output::warn(error));
    Ok(shown.verdict)
}
