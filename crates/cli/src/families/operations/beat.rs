//! `gate beat`: a standing loop reports that it is alive.

use anyhow::Result;
use gate_core::Timestamp;
use gate_ops::{
    HeartbeatConfig, Money,
    beat::{self, Beat, DeadLetters},
};

use crate::{App, output};

#[derive(Debug, clap::Args)]
#[command(
    after_help = "Figures count since the loop's last beat. One that is left out is \
        unknown, not zero."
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

pub async fn run(args: Args, app: &App) -> Result<()> {
    let engine = app.writing_engine().await?;
    let beat = args.into_beat(engine.now())?;
    let recorded = engine.commit(|cx| beat::record(cx, beat.clone())).await?;

    let name = &recorded.beat.name;
    let config: HeartbeatConfig = app.settings.config("heartbeat")?;
    if let Some(warning) = config.unwatched_warning(name) {
        output::warn(&warning);
    }
    let state = if recorded.beat.failed {
        "failed"
    } else {
        "alive"
    };
    app.output.show(&recorded, || {
        vec![format!("{name}: {state} at {}", output::time(recorded.at))]
    })
}

impl Args {
    fn into_beat(self, now: Timestamp) -> Result<Beat> {
        let oldest = match &self.oldest {
            Some(text) => Some(DeadLetters::read_oldest(text, now)?),
            None => None,
        };
        let mut beat = Beat::new(self.name);
        beat.failed = self.failed;
        beat.note = self.note;
        beat.atom = self.atom;
        beat.items = self.items;
        beat.escalated = self.escalated;
        beat.quarantined = self.quarantined;
        beat.cost = self.cost;
        beat.saving = self.saving;
        beat.dead_letters = self
            .dead_letters
            .map(|count| DeadLetters::new(count, oldest));
        Ok(beat)
    }
}
