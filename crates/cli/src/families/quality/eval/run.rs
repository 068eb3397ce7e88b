//! `gate eval ATOM`: lends the engine to an evaluation, and shows its result.

use std::path::PathBuf;

use anyhow::Result;
use gate_core::{Change, Context, Scope, Verdict};
use gate_engine::{Check, Session};
use gate_evals::runner::{Atom, CheckRequest, Destinations, Evaluation};
use serde_json::{Value, json};

use crate::{App, args::Format, output, progress::Bar};

/// How many crashes or removed cases are named. The report counts them all.
const MOST_NAMED: usize = 5;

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
    mut atom: Atom,
    options: Options,
    markdown: Option<PathBuf>,
    app: &App,
) -> Result<Verdict> {
    if let Some(jobs) = options.jobs {
        atom = atom.with_jobs(jobs.into());
    }
    if let Some(session) = &options.session {
        Session::validate_id(session)?;
    }
    let destinations = Destinations::new(options.save, markdown)?;

    let engine = if options.no_record {
        app.engine()
    } else {
        app.writing_engine().await?
    };
    let mut session = options.session;
    if session.is_none() && !options.no_record {
        session = Some(Session::new_id("eval", engine.now()));
    }
    let scope = app.scope(session, None);

    let bar = Bar::new(&gate_report::visible(atom.name()));
    let cx = Context::new()
        .with_scope(scope.clone())
        .with_progress(bar.listener());
    let check = async |requests| {
        drop(bar);
        anyhow::Ok(engine.check_all(checks(requests, app)?, &scope).await)
    };
    let commit = async |change: Change| engine.commit(async |_| Ok(change.clone())).await;
    let evaluation = atom.evaluate(&cx, &destinations, check, commit).await?;

    if app.output.format == Format::Json {
        app.output
            .show(&to_json(&atom, &evaluation, &scope), Vec::new)?;
    } else {
        show(&atom, &evaluation, &scope, options.all, app)?;
    }
    Ok(evaluation.verdict())
}

fn checks(requests: Vec<CheckRequest>, app: &App) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    for request in requests {
        let mut check = app.settings.check(request.gate)?;
        for (key, value) in request.settings {
            check = check.set(key, value);
        }
        for (name, file) in request.inputs {
            check = check.input(name, file);
        }
        checks.push(check);
    }
    Ok(checks)
}

fn to_json(atom: &Atom, evaluation: &Evaluation, scope: &Scope) -> Value {
    let mut json = json!({
        "atom": atom.name(),
        "verdict": evaluation.verdict(),
        "fingerprint": evaluation.scores.fingerprint(),
        "session": scope.session,
        "scores": evaluation.scores_file.as_ref().map(|path| path.display().to_string()),
        "regressions": evaluation.scores.regressions(),
        "failures": evaluation.failures,
        "removedCases": evaluation.removed_cases,
        "golden": evaluation.golden(),
        "injection": evaluation.injection(),
    });
    if let Some(error) = evaluation.error()
        && let Some(fields) = json.as_object_mut()
    {
        fields.insert("error".to_owned(), error.into());
    }
    json
}

fn show(atom: &Atom, evaluation: &Evaluation, scope: &Scope, all: bool, app: &App) -> Result<()> {
    for failure in evaluation.failures.iter().take(MOST_NAMED) {
        output::warn(&format!("{}: {}", failure.input, failure.reason));
    }
    if evaluation.injection().is_none() {
        output::note("the atom has no injection suite; `gate eval starter` writes one");
    }
    let removed = &evaluation.removed_cases;
    if !removed.is_empty() {
        let named = removed.get(..MOST_NAMED).unwrap_or(removed).join(", ");
        output::note(&format!(
            "cases taken out of the set since the last run: {} ({named})",
            removed.len()
        ));
    }

    // The last line names the session once, for both reports.
    let mut reports = evaluation.reports.clone();
    for report in &mut reports {
        report.session = None;
    }
    app.output.reports(&reports, app.report_options(all))?;

    let mut kept = match &evaluation.scores_file {
        Some(path) => format!("commit {}", path.display()),
        None => "scores.json is left as it was".to_owned(),
    };
    if let Some(session) = &scope.session {
        kept = format!("session {session}; {kept}");
    }
    let last_line = format!("{}: {} ({kept})", atom.name(), evaluation.gates_verdict());
    app.output.show(&(), || vec![last_line])?;

    if let Some(error) = &evaluation.write_error {
        app.output.failure(None, error);
    }
    Ok(())
}
