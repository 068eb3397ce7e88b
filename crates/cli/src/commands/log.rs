use anyhow::{Result, bail};
use gate_core::{
    Verdict,
    log::{self, Checkpoint, LogError, Verification},
};
use serde_json::json;

use crate::app::App;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Check every hash chain, the indexes and the stored artifacts
    Verify {
        /// Also check that the log still begins with what this checkpoint saw
        #[arg(long, value_name = "CHECKPOINT")]
        head: Option<Checkpoint>,
    },
    /// Print a checkpoint to keep elsewhere, since a chain cannot show that its own end was cut off
    Head,
}

pub async fn run(command: Command, app: &App) -> Result<Verdict> {
    let since = match command {
        Command::Verify { head } => head,
        Command::Head => None,
    };
    let problems = match verify(since, app).await {
        Ok(sound) if sound.problems.is_empty() => return show_sound(&command, &sound, app).map(|()| Verdict::Pass),
        Ok(damaged) => damaged.problems,
        Err(error) => match error.downcast::<LogError>()? {
            LogError::Damaged(problem) => vec![problem],
            other => return Err(other.into()),
        },
    };
    let shown = json!({"verdict": Verdict::Fail, "problems": problems});
    app.output.show(&shown, || {
        problems.iter().map(|problem| format!("- {problem}")).chain(["the log is damaged".to_owned()]).collect()
    })?;
    Ok(Verdict::Fail)
}

async fn verify(since: Option<Checkpoint>, app: &App) -> Result<Verification> {
    let engine = match app.existing_engine().await? {
        Some(engine) => engine,
        // Against a checkpoint, a store that is gone has been cut short.
        None if since.is_some() => app.reading_engine().await?,
        None => bail!("there is no store at {}", app.store_path()?.display()),
    };
    Ok(log::verify(engine.log()?.as_ref(), since).await?)
}

fn show_sound(command: &Command, found: &Verification, app: &App) -> Result<()> {
    let (head, events, streams) = (found.head.to_string(), found.events, found.streams);
    match command {
        Command::Head => app.output.show(&head, || vec![head.clone()]),
        Command::Verify { .. } => {
            let shown =
                json!({"verdict": Verdict::Pass, "events": events, "streams": streams, "head": head, "problems": []});
            app.output.show(&shown, || vec![format!("the log is sound (events: {events}, streams: {streams})")])
        }
    }
}
