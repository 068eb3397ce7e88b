//! `gate review`: a week's figures, and the spot check of one digest.

use anyhow::Result;
use gate_ops::{Week, review};

use crate::{
    App,
    args::{Format, Person},
    output,
};

#[derive(Debug, clap::Args)]
#[command(after_help = "`--format html` prints one offline page, with charts.")]
pub struct Args {
    /// The week, as 2026-W09, any of its dates, or `this` [default: the last week that is over]
    #[arg(long, value_name = "WEEK")]
    week: Option<String>,
    /// How many weeks the trends cover
    #[arg(long, value_name = "N", default_value_t = 8)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=104))]
    weeks: u8,
    /// Record what you found of the drawn digest
    #[arg(long, value_enum, value_name = "RESULT", ignore_case = true)]
    record: Option<Found>,
    /// What you checked, or what was wrong
    #[arg(long, value_name = "TEXT", requires = "record")]
    note: Option<String>,
    #[command(flatten)]
    person: Person,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Found {
    Accurate,
    Inaccurate,
}

pub async fn run(args: Args, app: &App) -> Result<()> {
    let engine = app.reading_engine().await?;
    let week = Week::to_review(args.week.as_deref(), engine.now())?;
    if let Some(found) = args.record {
        let accurate = found == Found::Accurate;
        let by = args.person.name();
        let note = args.note.as_deref();
        engine
            .commit(|cx| review::record(cx, week, accurate, &by, note))
            .await?;
    }

    let review = review::review(&engine.reader(), week, args.weeks.into()).await?;
    if app.output.format == Format::Html {
        let page = review.html(app.lang())?;
        output::print(|out| writeln!(out, "{page}"))?;
        return Ok(());
    }
    app.output.show(&review, || review.lines(app.lang()))
}
