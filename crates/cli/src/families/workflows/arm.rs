//! `gate arm`: trial runs of a stage against a gate.

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Result, ensure};
use gate_core::{Artifact, Verdict};
use gate_workflow::{Step, Tally, Workflow};

use super::run::Source;
use crate::{App, Invocation, progress::Spinner};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub source: Source,
    /// The stage to try
    #[arg(long, value_name = "NAME")]
    stage: String,
    /// A folder of briefs, one per file
    #[arg(long, value_name = "DIR", required_unless_present = "shadow")]
    briefs: Option<PathBuf>,
    /// How many times to run the stage on each brief
    #[arg(long, value_name = "N", default_value_t = 5)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=10_000))]
    runs: u32,
    /// Run nothing, and tally this project's past shadow-mode checks of the stage
    #[arg(long, conflicts_with_all = ["briefs", "runs"])]
    shadow: bool,
}

pub fn main(args: Args, mut invocation: Invocation) -> ExitCode {
    args.source.add_settings(&mut invocation);
    invocation.run(async |app| run(args, app).await)
}

async fn run(args: Args, app: &App) -> Result<Verdict> {
    let workflow = Workflow::load(&args.source.workflow, &app.registry)?;
    let engine = if args.shadow {
        app.reading_engine().await?
    } else {
        app.writing_engine().await?
    };
    let session = args.source.session("arm", &engine);
    let spinner = Spinner::new();
    let runner = args
        .source
        .runner(&workflow, &engine, &session, app)?
        .observe(|step| {
            if let Step::Attempt {
                stage, number, of, ..
            } = step
            {
                spinner.introduce(&format!("session {session}"));
                spinner.doing(&format!("{number} of {of}: {stage}"));
            }
        });

    let tally = match &args.briefs {
        Some(folder) => runner.arm(&args.stage, &briefs(folder)?, args.runs).await?,
        None => runner.tally_shadow(&args.stage).await?,
    };
    spinner.clear();
    app.output.show(&tally, || lines(&tally))?;
    Ok(tally.verdict)
}

fn briefs(folder: &Path) -> Result<Vec<Artifact>> {
    ensure!(
        folder.is_dir(),
        "`--briefs` needs a folder, and {} is not one",
        folder.display()
    );
    let mut files = Artifact::from_path(folder).files()?;
    files.retain(|file| file.path().is_some_and(Path::is_file));
    Ok(files)
}

fn lines(tally: &Tally) -> Vec<String> {
    let mut lines = Vec::new();
    for miss in &tally.misses {
        lines.push(format!("miss: {}", miss.case));
        lines.extend(miss.reasons.iter().map(|reason| format!("  - {reason}")));
    }
    lines.extend(tally.errors.iter().map(|error| format!("error: {error}")));

    let runs = tally.runs;
    lines.push(rate(
        "parseable",
        tally.parseable,
        runs,
        tally.parseable_at_least,
    ));
    lines.push(rate(
        "matching",
        tally.matching,
        runs,
        tally.matching_at_least,
    ));
    if tally.cut_short > 0 {
        let count = tally.cut_short;
        lines.push(format!(
            "cut short  {count} of {runs}, counted as not parseable; see `chat.max_tokens`"
        ));
    }
    lines.push(conclusion(tally));
    lines
}

fn rate(name: &str, count: u64, runs: u64, lower_bound: f64) -> String {
    // Rounded down, so that it never claims more than was proved.
    let percent = (lower_bound * 1000.0).floor() / 10.0;
    format!(
        "{name:<10} {count} of {runs}, which proves at least {percent:.1} % with 95 % confidence"
    )
}

fn conclusion(tally: &Tally) -> String {
    let Tally { producer, gate, .. } = tally;
    match tally.verdict {
        Verdict::Pass => {
            format!("PASS: every answer was parseable ({producer}); {gate} can be armed")
        }
        Verdict::Error => format!(
            "ERROR: {} of the runs gave nothing to judge ({producer}); do not arm {gate} on this \
             tally",
            tally.errors.len()
        ),
        _ => format!("FAIL: some answers were not parseable ({producer}); do not arm {gate}"),
    }
}
