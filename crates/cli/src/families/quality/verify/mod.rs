//! Has another session try to refute some work, and records what it found.

mod settings;
mod verifier;
mod view;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use gate_autonomy::{
    desk,
    verification::{self, Brief, Case, Trial},
};
use gate_core::{Artifact, Verdict};
use gate_engine::{Engine, Session};

use super::atom;
use crate::{App, inputs::Opener, progress::Spinner};
use settings::Verifiers;
pub use settings::{Settings, TABLE};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Verify the dossier of this atom's next promotion
    #[arg(long, value_name = "NAME", conflicts_with_all = ["artifact", "claim"])]
    atom: Option<String>,
    /// Verify these files, such as a milestone's report; the verdict is bound to their digests
    #[arg(long, value_name = "PATH", num_args = 1..)]
    artifact: Vec<PathBuf>,
    /// What the verifier must try to refute [default: that the work is done, and what it states is supported]
    #[arg(long, value_name = "TEXT")]
    claim: Option<String>,
    /// The session that made the work
    #[arg(long, value_name = "ID", env = "GATE_SESSION", hide_env_values = true)]
    author: Option<String>,
    #[command(flatten)]
    hearing: Hearing,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Show who verified what, oldest first
    List,
    /// Answer a refutation with evidence, which a verifier judges
    Resolve {
        /// The refutation, as `gate verify list` shows it
        id: String,
        /// Files or folders that show it was mistaken, or has been mended
        #[arg(long, value_name = "PATH", num_args = 1.., required = true)]
        evidence: Vec<PathBuf>,
        /// How they show it
        #[arg(long, value_name = "TEXT")]
        note: String,
        #[command(flatten)]
        hearing: Hearing,
    },
    /// Test a runtime against the baseline, and admit it if their verdicts agree
    Admit {
        /// A runtime of [verify.runtimes]; without it, the latest tests are listed
        runtime: Option<String>,
        /// A folder of cases, in place of the built-in ones
        #[arg(long, value_name = "DIR", requires = "runtime")]
        tests: Option<PathBuf>,
    },
}

// Who is asked, and what else they get.
#[derive(Debug, Default, PartialEq, clap::Args)]
struct Hearing {
    /// Files or folders that the verifier may check the work against; it gets nothing else
    #[arg(long, value_name = "PATH", num_args = 1..)]
    input: Vec<PathBuf>,
    /// The runtime [default: an admitted one of another family than the builder's, else the baseline]
    #[arg(long, value_name = "NAME", conflicts_with = "command")]
    runtime: Option<String>,
    /// The model family that made the work [default: `builder` in [verify], else the baseline's]
    #[arg(long, value_name = "FAMILY")]
    builder: Option<String>,
    /// The model family of VERIFIER
    #[arg(long, value_name = "FAMILY", requires = "command")]
    family: Option<String>,
    /// The verifier, if [verify] names none: it reads a prompt, and prints its verdict as JSON
    #[arg(last = true, value_name = "VERIFIER")]
    command: Vec<String>,
}

pub async fn run(args: Args, app: &App) -> Result<Verdict> {
    let (engine, mut opener) = (app.reading_engine().await?, Opener::default());
    let cx = engine.reader();
    let names_work = args.atom.is_some() || !args.artifact.is_empty();
    let has_flags = names_work || args.claim.is_some() || args.hearing != Hearing::default();
    ensure!(
        args.action.is_none() || !has_flags,
        "a subcommand of `gate verify` comes before its flags"
    );
    let (brief, hearing) = match (args.action, &args.atom) {
        (Some(Action::List), _) => {
            let all = verification::verifications(&cx).await?;
            return app
                .output
                .show(&all, || view::list(&all))
                .map(|()| Verdict::Pass);
        }
        (Some(Action::Admit { runtime: None, .. }), _) => {
            let all = verification::admissions(&cx).await?;
            let none = all
                .is_empty()
                .then(|| "No runtime has been tested.".to_owned());
            return app
                .output
                .show(&all, || {
                    all.iter().map(view::conclusion).chain(none).collect()
                })
                .map(|()| Verdict::Pass);
        }
        (
            Some(Action::Admit {
                runtime: Some(name),
                tests,
            }),
            _,
        ) => return admit(&name, tests, app).await,
        (
            Some(Action::Resolve {
                id,
                evidence,
                note,
                hearing,
            }),
            _,
        ) => (
            Brief::resolution(&cx, &id, &note, &open(evidence, &mut opener).await?).await?,
            hearing,
        ),
        (None, Some(name)) => match desk::brief(&cx, name).await? {
            Ok(brief) => (brief, args.hearing),
            Err(standing) => {
                let refusal = format!(
                    "Refused: the dossier of {} is not ready. Missing:",
                    standing.name
                );
                app.output.show(&standing, || {
                    [vec![refusal], atom::view::missing(&standing)].concat()
                })?;
                return Ok(Verdict::Fail);
            }
        },
        (None, None) => {
            ensure!(
                names_work,
                "say what to verify, with `--atom NAME` or `--artifact PATH`"
            );
            (
                Brief::new(
                    args.claim.as_deref(),
                    &open(args.artifact, &mut opener).await?,
                )?,
                args.hearing,
            )
        }
    };
    let brief = brief.inputs(&open(hearing.input.clone(), &mut opener).await?)?;
    hear(
        brief.authors(args.author.filter(|id| !id.is_empty())),
        &hearing,
        app,
    )
    .await
}

async fn hear(brief: Brief, hearing: &Hearing, app: &App) -> Result<Verdict> {
    let verifiers = Verifiers::of(app, &hearing.command, hearing.family.as_deref())?;
    let brief = brief
        .built_by(hearing.builder.as_deref())
        .built_by(verifiers.builder.as_deref());
    // Opened first, so that no verdict is lost for want of a store.
    let engine = app.writing_engine().await?;
    let runtime = verifiers
        .roster
        .choose(
            &engine.reader(),
            hearing.runtime.as_deref(),
            brief.builder(),
        )
        .await?;

    let spinner = Spinner::new();
    spinner.doing(&format!("the verifier `{}`", runtime.name));
    let reply = verifiers.get(runtime)?.ask(&brief).await?;
    spinner.clear();

    let session = unused_session(&engine).await?;
    let given = engine
        .commit(|cx| verification::record(cx, &brief, runtime, &session, &reply))
        .await?;
    engine.complete(&session).await?;
    app.output.show(&given, || view::verification(&given))?;
    Ok(given.verdict)
}

async fn admit(name: &str, tests: Option<PathBuf>, app: &App) -> Result<Verdict> {
    let verifiers = Verifiers::of(app, &[], None)?;
    let (baseline, runtime) = (
        verifiers.roster.baseline(),
        verifiers.roster.candidate(name)?,
    );
    let cases = tests
        .as_deref()
        .map_or_else(Case::canonical, Case::read_all)?;
    let (engine, spinner, mut trials) = (app.writing_engine().await?, Spinner::new(), Vec::new());
    for case in &cases {
        spinner.doing(&case.name);
        let ruling = async |of| -> Result<_> {
            let verifier = verifiers.get(of)?;
            let reply = verifier.ask(&case.brief).await;
            Ok(reply
                .with_context(|| format!("`{}` on {}", verifier.runtime.name, case.name))?
                .ruling)
        };
        trials.push(Trial::new(
            case,
            ruling(baseline).await?,
            ruling(runtime).await?,
        ));
    }
    spinner.clear();
    let tested = engine
        .commit(|_| async { verification::admit(runtime, baseline, &trials) })
        .await?;
    app.output.show(&tested, || view::admission(&tested))?;
    Ok(if tested.admitted {
        Verdict::Pass
    } else {
        Verdict::Fail
    })
}

/// Two ids of the same second may be equal.
async fn unused_session(engine: &Engine) -> Result<String> {
    loop {
        let id = Session::new_id("verify", engine.now());
        if engine.log()?.head(&id).await? == 0 {
            return Ok(id);
        }
    }
}

async fn open(paths: Vec<PathBuf>, opener: &mut Opener) -> Result<Vec<Artifact>> {
    let mut artifacts = Vec::new();
    for path in paths {
        artifacts.push(opener.open(path).await?);
    }
    Ok(artifacts)
}
