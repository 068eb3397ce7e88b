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
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..=10_000))]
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
    let (session, spinner) = (args.source.session("arm", &engine), Spinner::new());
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
    app.output
        .show(&tally, || lines(&tally))
        .map(|()| tally.verdict)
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
    let rate = |name: &str, count: u64, bound: f64| {
        format!(
            "{name:<10} {count} of {}, which proves at least {:.1} % with 95 % confidence",
            tally.runs,
            (bound * 1000.0).floor() / 10.0
        )
    };
    lines.extend([
        rate("parseable", tally.parseable, tally.parseable_at_least),
        rate("matching", tally.matching, tally.matching_at_least),
    ]);
    if tally.cut_short > 0 {
        let (count, runs) = (tally.cut_short, tally.runs);
        lines.push(format!(
            "cut short  {count} of {runs}, counted as not parseable; see `chat.max_tokens`"
        ));
    }
    lines.push(match tally.verdict {
        Verdict::Pass => format!(
            "PASS: every answer was parseable ({}); {} can be armed",
            tally.producer, tally.gate
        ),
        Verdict::Error => format!(
            "ERROR: {} of the runs gave nothing to judge ({}); do not arm {} on this tally",
            tally.errors.len(),
            tally.producer,
            tally.gate
        ),
        _ => format!(
            "FAIL: some answers were not parseable ({}); do not arm {}",
            tally.producer, tally.gate
        ),
    });
    lines
}
