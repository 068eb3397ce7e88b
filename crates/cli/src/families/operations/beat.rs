use anyhow::{Context, Result, anyhow};
use gate_core::{Timestamp, Verdict, did_you_mean};
use gate_ops::{
    HeartbeatConfig, Money,
    beat::{self, Beat, DeadLetters},
};

use crate::{App, output};

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Figures count since the loop's last beat. One that is left out is unknown, not zero."
)]
pub struct Args {
    /// The loop, as [gates.heartbeat.loops] names it
    #[arg(value_name = "LOOP")]
    name: String,
    /// Say that this turn of the loop failed
    #[arg(long)]
    failed: bool,
    /// What happened
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// The atom that the figures are about [default: the loop's name]
    #[arg(long, value_name = "NAME")]
    atom: Option<String>,
    /// How many items it handled
    #[arg(long, value_name = "N")]
    items: Option<u64>,
    /// How many of them went to a person
    #[arg(long, value_name = "N")]
    escalated: Option<u64>,
    /// How many of them were quarantined
    #[arg(long, value_name = "N")]
    quarantined: Option<u64>,
    /// What the work cost, such as 0.125
    #[arg(long, value_name = "AMOUNT", allow_negative_numbers = true)]
    cost: Option<Money>,
    /// What it saved, in the same currency
    #[arg(long, value_name = "AMOUNT", allow_negative_numbers = true)]
    saving: Option<Money>,
    /// How many dead letters wait now; 0 clears them
    #[arg(long, value_name = "N")]
    dead_letters: Option<u64>,
    /// The oldest dead letter's age, such as 36h, or its time, such as 2026-03-01T09:00:00Z
    #[arg(long, value_name = "AGE|TIME", requires = "dead_letters")]
    oldest: Option<String>,
}

pub async fn run(args: Args, app: &App) -> Result<Verdict> {
    let engine = app.writing_engine().await?;
    let oldest = args
        .oldest
        .map(|text| instant(&text, engine.now()))
        .transpose()?;
    let mut beat = Beat::new(args.name);
    (beat.failed, beat.note, beat.atom) = (args.failed, args.note, args.atom);
    (beat.items, beat.escalated, beat.quarantined) = (args.items, args.escalated, args.quarantined);
    (beat.cost, beat.saving) = (args.cost, args.saving);
    beat.dead_letters = args
        .dead_letters
        .map(|count| DeadLetters::new(count, oldest));
    let recorded = engine.commit(|cx| beat::record(cx, beat.clone())).await?;

    let (name, watched) = (
        &recorded.beat.name,
        app.settings.config::<HeartbeatConfig>("heartbeat")?.loops,
    );
    if !watched.is_empty() && !watched.contains_key(name) {
        let hint = did_you_mean(name, watched.keys().map(String::as_str));
        output::warn(&format!("the loop `{name}` is not watched; {hint}"));
    }
    let state = if recorded.beat.failed {
        "failed"
    } else {
        "alive"
    };
    app.output.show(&recorded, || {
        vec![format!("{name}: {state} at {}", output::time(recorded.at))]
    })?;
    Ok(Verdict::Pass)
}

fn instant(text: &str, now: Timestamp) -> Result<Timestamp> {
    if let Ok(age) = gate_values::read_duration(text) {
        return now
            .checked_sub(age)
            .with_context(|| format!("`--oldest {text}` is too long ago"));
    }
    text.trim().parse().map_err(|_| {
        anyhow!(
            "`--oldest {text}` is neither an age, such as 36h, nor a time with its offset, such as 2026-03-01T09:00:00Z"
        )
    })
}
