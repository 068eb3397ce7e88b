use anyhow::Result;
use gate_core::Verdict;
use gate_engine::{ReplayStatus, Replayed};
use serde_json::json;

use crate::{App, output::columns};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The session's id
    session: String,
}

pub async fn run(Args { session }: Args, app: &App) -> Result<Verdict> {
    let replay = app.reading_engine().await?.replay(&session).await?;
    let verdict = replay.verdict();
    let count = |status| {
        replay
            .checks
            .iter()
            .filter(|check| check.status == status)
            .count()
    };
    let conclusion = match verdict {
        Verdict::Pass => format!(
            "every recorded decision was reached again ({} in all)",
            count(ReplayStatus::Same)
        ),
        _ => format!(
            "{} differ, {} not replayable",
            count(ReplayStatus::Differs),
            count(ReplayStatus::NotReplayable)
        ),
    };

    let mut shown = json!({"session": session, "verdict": verdict, "checks": replay.checks});
    if verdict == Verdict::Error
        && let Some(fields) = shown.as_object_mut()
    {
        fields.insert("error".to_owned(), conclusion.as_str().into());
    }
    let mut lines = columns(replay.checks.iter().map(row));
    lines.push(conclusion);
    app.output.show(&shown, || lines)?;
    Ok(verdict)
}

fn row(check: &Replayed) -> [String; 5] {
    let status = match check.status {
        ReplayStatus::Same => "same",
        ReplayStatus::NoDecision => "no decision",
        ReplayStatus::Differs => "DIFFERS",
        _ => "NOT REPLAYABLE",
    };
    [
        format!("{:>4}", check.seq),
        check.gate.clone(),
        check.recorded.to_string(),
        status.to_owned(),
        check.detail.clone().unwrap_or_default(),
    ]
}
