//! Runs an atom's cases, then has the engine check and record their outputs.

use std::path::PathBuf;

use anyhow::Result;
use gate_core::{Artifact, Context, Report, Verdict};
use gate_engine::{Check, Session};
use gate_evals::runner::{Atom, Run};
use serde::Serialize;
use serde_json::{Map, json};

use crate::{app::App, args::Format, output, progress::Bar};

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

pub async fn run(atom: Atom, options: Options, markdown: Option<PathBuf>, app: &App) -> Result<Verdict> {
    let atom = options.jobs.map(usize::from).into_iter().fold(atom, Atom::with_jobs);
    options.session.as_deref().map(Session::validate_id).transpose()?;
    let engine = if options.no_record { app.engine() } else { app.writing_engine().await? };
    let session =
        (!options.no_record).then(|| options.session.unwrap_or_else(|| Session::new_id("eval", engine.now())));

    let bar = Bar::new(&gate_report::visible(atom.name()));
    let run = atom.run(&Context::new().with_progress(bar.listener())).await?;
    drop(bar);

    let reports = engine.check_all(checks(&run, app)?, &app.scope(session.clone(), None)).await;
    let verdict = reports.iter().map(Report::verdict).fold(Verdict::Pass, Ord::max);
    let is_kept = session.is_some() && reports.iter().all(|report| report.error.is_none());
    let kept = is_kept.then(|| atom.keep(&run.scores)).transpose()?.map(|path| path.display().to_string());
    options.save.map(|folder| run.save(&folder)).transpose()?;
    super::write_markdown(markdown, || run.scores.markdown())?;

    if app.output.format == Format::Json {
        let of = |gate: &str| reports.iter().find(|report| report.gate == gate);
        let mut shown = json!({
            "atom": atom.name(), "verdict": verdict, "fingerprint": run.scores.fingerprint(), "session": session,
            "scores": kept, "regressions": run.scores.regressions(), "failures": run.failures,
            "golden": of("golden"), "injection": of("injection"),
        });
        let error = reports.iter().find_map(|report| report.error.as_deref()).filter(|_| verdict == Verdict::Error);
        shown.as_object_mut().zip(error).map(|(fields, error)| fields.insert("error".to_owned(), error.into()));
        return app.output.show(&shown, Vec::new).map(|()| verdict);
    }
    run.failures
        .iter()
        .take(MOST_TOLD)
        .for_each(|failure| output::warn(&format!("{}: {}", failure.input, failure.reason)));
    if run.injection.is_none() {
        output::note("the atom has no injection suite; `gate eval starter` writes one");
    }
    let reports = Vec::from_iter(reports.into_iter().map(|mut report| {
        report.session = None;
        report
    }));
    app.output.reports(&reports, app.report_options(options.all))?;
    let trace = match (session, kept) {
        (Some(session), Some(kept)) => format!("session {session}; commit {kept}"),
        _ => "scores.json is left as it was".to_owned(),
    };
    app.output.show(&(), || vec![format!("{}: {verdict} ({trace})", atom.name())]).map(|()| verdict)
}

fn checks(run: &Run, app: &App) -> Result<Vec<Check>> {
    let (input, config) = &run.golden;
    let baseline = input.baseline.as_slice();
    let inputs =
        [("expected", &*input.expected), ("actual", &input.actual), ("judged", &input.judged), ("baseline", baseline)];
    let mut checks = vec![check("golden", &inputs, config, app)?];
    if let Some((input, config)) = &run.injection {
        checks.push(check("injection", &[("expected", &input.expected), ("actual", &input.actual)], config, app)?);
    }
    Ok(checks)
}

/// The atom's file gives every setting of the gate itself, so that its scores mean the same on any machine.
fn check(gate: &str, inputs: &[(&str, &[Artifact])], config: &impl Serialize, app: &App) -> Result<Check> {
    let settings: Map<_, _> = serde_json::from_value(serde_json::to_value(config)?)?;
    let check = settings.into_iter().fold(app.settings.check(gate)?, |check, (key, value)| check.set(key, value));
    let files = inputs.iter().flat_map(|(name, files)| files.iter().map(move |file| (*name, file.clone())));
    Ok(files.fold(check, |check, (name, file)| check.input(name, file)))
}
