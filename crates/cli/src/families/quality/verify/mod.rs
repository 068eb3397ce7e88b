//! `gate verify`: has another session try to refute some work, and records what it found.

mod launcher;
mod settings;
mod view;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use gate_autonomy::{
    desk,
    verification::{self, Brief, Case, Verifier},
};
use gate_core::{Artifact, Verdict};
use gate_engine::{Engine, Session};

use crate::{App, inputs::Opener, progress::Spinner};
use launcher::Launcher;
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
    /// What the verifier must try to refute [default: that the work is done, and what it states is
    /// supported]
    #[arg(long, value_name = "TEXT")]
    claim: Option<String>,
    /// The session that made the work
    #[arg(long, value_name = "ID", env = "GATE_SESSION", hide_env_values = true)]
    author: Option<String>,
    #[command(flatten)]
    verifier: VerifierArgs,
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
        verifier: VerifierArgs,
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
struct VerifierArgs {
    /// Files or folders that the verifier may check the work against; it gets nothing else
    #[arg(long, value_name = "PATH", num_args = 1..)]
    input: Vec<PathBuf>,
    /// The runtime [default: an admitted one of another family than the builder's, else the
    /// baseline]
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
    let cx = app.reading_engine().await?.reader();
    let names_work = args.atom.is_some() || !args.artifact.is_empty();
    let has_flags = names_work || args.claim.is_some() || args.verifier != VerifierArgs::default();
    ensure!(
        args.action.is_none() || !has_flags,
        "a subcommand of `gate verify` comes before its flags"
    );

    let mut opener = Opener::default();
    match (args.action, &args.atom) {
        (Some(Action::List), _) => {
            let all = verification::verifications(&cx).await?;
            app.output.show(&all, || view::list(&all))?;
            Ok(Verdict::Pass)
        }
        (Some(Action::Admit { runtime, tests }), _) => {
            if let Some(name) = runtime {
                return admit(&name, tests, app).await;
            }
            let all = verification::admissions(&cx).await?;
            app.output.show(&all, || view::admissions(&all))?;
            Ok(Verdict::Pass)
        }
        (
            Some(Action::Resolve {
                id,
                evidence,
                note,
                verifier,
            }),
            _,
        ) => {
            let evidence = open(evidence, &mut opener).await?;
            let brief = Brief::resolution(&cx, &id, &note, &evidence).await?;
            verify(brief, args.author, verifier, &mut opener, app).await
        }
        (None, Some(atom)) => match desk::brief(&cx, atom).await? {
            Ok(brief) => verify(brief, args.author, args.verifier, &mut opener, app).await,
            Err(standing) => {
                app.output.show(&standing, || view::not_ready(&standing))?;
                Ok(Verdict::Fail)
            }
        },
        (None, None) => {
            ensure!(
                names_work,
                "say what to verify, with `--atom NAME` or `--artifact PATH`"
            );
            let artifacts = open(args.artifact, &mut opener).await?;
            let brief = Brief::new(args.claim.as_deref(), &artifacts)?;
            verify(brief, args.author, args.verifier, &mut opener, app).await
        }
    }
}

async fn verify(
    brief: Brief,
    author: Option<String>,
    args: VerifierArgs,
    opener: &mut Opener,
    app: &App,
) -> Result<Verdict> {
    let inputs = open(args.input, opener).await?;
    let brief = brief
        .inputs(&inputs)?
        .authors(author.filter(|id| !id.is_empty()))
        .built_by(args.builder.as_deref());
    let launcher = Launcher::new(app, args.command, args.family)?;
    // Opened first, so that no verdict is lost for want of a store.
    let engine = app.writing_engine().await?;

    let ask = async |verifier: &Verifier, brief: &Brief| {
        let spinner = Spinner::new();
        spinner.doing(&format!("the verifier `{}`", verifier.runtime.name));
        let reply = launcher.ask(verifier, brief).await;
        spinner.clear();
        reply
    };
    let runtime = args.runtime.as_deref();
    let response = launcher
        .verifiers
        .verify(&engine.reader(), brief, runtime, ask)
        .await?;

    let session = unused_session(&engine).await?;
    let given = engine.commit(|cx| response.record(cx, &session)).await?;
    engine.complete(&session).await?;
    app.output.show(&given, || view::verification(&given))?;
    Ok(given.verdict)
}

async fn admit(name: &str, tests: Option<PathBuf>, app: &App) -> Result<Verdict> {
    let launcher = Launcher::new(app, Vec::new(), None)?;
    let test = launcher.verifiers.admission_test(name, tests.as_deref())?;
    let engine = app.writing_engine().await?;

    let spinner = Spinner::new();
    let ask = async |verifier: &Verifier, case: &Case| {
        let reply = launcher.ask(verifier, &case.brief).await;
        reply.with_context(|| format!("`{}` on {}", verifier.runtime.name, case.name))
    };
    let change = test.run(|case| spinner.doing(&case.name), ask).await?;
    spinner.clear();

    let admission = engine.commit(async |_| Ok(change.clone())).await?;
    app.output
        .show(&admission, || view::admission(&admission))?;
    Ok(admission.verdict())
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
