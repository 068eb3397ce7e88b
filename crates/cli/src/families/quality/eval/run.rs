//! Runs an atom's cases, then has the engine check and record their outputs.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use gate_core::{Artifact, Context, Mode, Report, Verdict};
use gate_engine::{Check, Session};
use gate_evals::runner::{Atom, Run, record_run};
use serde::Serialize;
use serde_json::{Map, json};

use crate::{App, args::Format, output, progress::Bar};

/// How many crashes a person is told of. The report counts them all.
const MOST_TOLD: usize = 5;

#[derive(Debug, Default, PartialEq, Eq, clap::Args)]
#[group(id = "running")]
pub struct Options {
    /// A trial: record nothing, and leave scores.json as it is
    #[arg(long)]
    no_record: bool,
    /// The session to record in [default: a new one]
    #[arg(long, value_name = "ID", conflicts_with = "no_record")]
    session: Option<String>,
    /// How many cases to run at once [default: the atom's `jobs`, else 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    jobs: Option<u8>,
    /// Write the atom's outputs in this folder
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Show every finding, not only the first few of each rule
    #[arg(long)]
    all: bool,
}

pub async fn run(
    atom: Atom,
    options: Options,
    markdown: Option<PathBuf>,
    app: &App,
) -> Result<Verdict> {
    let atom = options
        .jobs
        .map(usize::from)
        .into_iter()
        .fold(atom, Atom::with_jobs);
    options
        .session
        .as_deref()
        .map(Session::validate_id)
        .transpose()?;
    require_writable(options.save.as_deref(), markdown.as_deref())?;
    let engine = if options.no_record {
        app.engine()
    } else {
        app.writing_engine().await?
    };
    let session = (!options.no_record).then(|| {
        options
            .session
            .unwrap_or_else(|| Session::new_id("eval", engine.now()))
    });

    let bar = Bar::new(&gate_report::visible(atom.name()));
    let run = atom
        .run(&Context::new().with_progress(bar.listener()))
        .await?;
    drop(bar);

    let reports = engine
        .check_all(checks(&run, app)?, &app.scope(session.clone(), None))
        .await;
    let verdict = reports
        .iter()
        .map(Report::verdict)
        .fold(Verdict::Pass, Ord::max);
    let is_kept = session.is_some() && reports.iter().all(|report| report.error.is_none());
    let has_run = |gate: &str| {
        reports
            .iter()
            .any(|report| report.gate == gate && report.mode != Mode::Off)
    };
    let vouched = match session.as_deref().filter(|_| is_kept && has_run("golden")) {
        Some(session) => {
            engine
                .commit(async |_| record_run(atom.name(), session, has_run("injection")))
                .await
        }
        None => Ok(()),
    };
    // The run is recorded by now, so its result is shown whatever cannot be written.
    let kept = is_kept.then(|| atom.keep(&run.scores)).transpose();
    let saved = options.save.map_or(Ok(()), |folder| run.save(&folder));
    let written = super::write_markdown(markdown, || run.scores.markdown());
    let troubles = [
        vouched.as_ref().err(),
        kept.as_ref().err(),
        saved.as_ref().err(),
    ]
    .into_iter()
    .flatten();
    let troubles = troubles
        .map(ToString::to_string)
        .chain(written.err().map(|error| format!("{error:#}")));
    let trouble = troubles.reduce(|one, other| format!("{one}; {other}"));
    let (kept, ending) = (
        kept.ok().flatten().map(|path| path.display().to_string()),
        trouble.as_ref().map_or(verdict, |_| Verdict::Error),
    );

    if app.output.format == Format::Json {
        let of = |gate: &str| reports.iter().find(|report| report.gate == gate);
        let mut shown = json!({
            "atom": atom.name(), "verdict": ending, "fingerprint": run.scores.fingerprint(), "session": session,
            "scores": kept, "regressions": run.scores.regressions(), "failures": run.failures,
            "removedCases": run.removed, "golden": of("golden"), "injection": of("injection"),
        });
        let error = reports
            .iter()
            .find_map(|report| report.error.as_deref())
            .filter(|_| verdict == Verdict::Error);
        let error = error.or(trouble.as_deref());
        shown
            .as_object_mut()
            .zip(error)
            .map(|(fields, error)| fields.insert("error".to_owned(), error.into()));
        return app.output.show(&shown, Vec::new).map(|()| ending);
    }
    run.failures
        .iter()
        .take(MOST_TOLD)
        .for_each(|failure| output::warn(&format!("{}: {}", failure.input, failure.reason)));
    if run.injection.is_none() {
        output::note("the atom has no injection suite; `gate eval starter` writes one");
    }
    if !run.removed.is_empty() {
        let named =
            Vec::from_iter(run.removed.iter().take(MOST_TOLD).map(String::as_str)).join(", ");
        output::note(&format!(
            "cases taken out of the set since the last run: {} ({named})",
            run.removed.len()
        ));
    }
    let reports = Vec::from_iter(reports.into_iter().map(|mut report| {
        report.session = None;
        report
    }));
    app.output
        .reports(&reports, app.report_options(options.all))?;
    let trace = match (session, kept) {
        (Some(session), Some(kept)) => format!("session {session}; commit {kept}"),
        (Some(session), None) => format!("session {session}; scores.json is left as it was"),
        _ => "scores.json is left as it was".to_owned(),
    };
    app.output.show(&(), || {
        vec![format!("{}: {verdict} ({trace})", atom.name())]
    })?;
    trouble
        .iter()
        .for_each(|trouble| app.output.failure(None, trouble));
    Ok(ending)
}

/// Finds a wrong path before any model is paid for.
fn require_writable(save: Option<&Path>, markdown: Option<&Path>) -> Result<()> {
    let probe = |folder: &Path| tempfile::tempfile_in(Path::new(".").join(folder)).map(drop);
    if let Some(folder) = save {
        let existing = folder
            .ancestors()
            .find(|folder| folder.exists())
            .unwrap_or(Path::new("."));
        ensure!(
            existing.is_dir(),
            "`--save` needs a folder, and {} is a file",
            existing.display()
        );
        probe(existing)
            .with_context(|| format!("`--save` cannot write in {}", existing.display()))?;
    }
    if let Some(file) = markdown {
        ensure!(
            !file.is_dir(),
            "`--markdown` needs a file, and {} is a folder",
            file.display()
        );
        // `--save` makes its own folder first.
        let folder = file
            .parent()
            .filter(|folder| !file.exists() && Some(*folder) != save);
        folder
            .map_or(Ok(()), probe)
            .with_context(|| format!("`--markdown` cannot write {}", file.display()))?;
    }
    Ok(())
}

fn checks(run: &Run, app: &App) -> Result<Vec<Check>> {
    let (input, config) = &run.golden;
    let baseline = input.baseline.as_slice();
    let inputs = [
        ("expected", &*input.expected),
        ("actual", &input.actual),
        ("judged", &input.judged),
        ("baseline", baseline),
    ];
    let mut checks = vec![check("golden", &inputs, config, app)?];
    if let Some((input, config)) = &run.injection {
        let inputs = [
            ("expected", &*input.expected),
            ("actual", &input.actual),
            ("unfinished", &input.unfinished),
        ];
        checks.push(check("injection", &inputs, config, app)?);
    }
    Ok(checks)
}

/// The atom's file gives every setting of the gate itself, so that its scores mean the same on any machine.
fn check(
    gate: &str,
    inputs: &[(&str, &[Artifact])],
    config: &impl Serialize,
    app: &App,
) -> Result<Check> {
    let settings: Map<_, _> = serde_json::from_value(serde_json::to_value(config)?)?;
    let check = settings
        .into_iter()
        .fold(app.settings.check(gate)?, |check, (key, value)| {
            check.set(key, value)
        });
    let files = inputs
        .iter()
        .flat_map(|(name, files)| files.iter().map(move |file| (*name, file.clone())));
    Ok(files.fold(check, |check, (name, file)| check.input(name, file)))
}
