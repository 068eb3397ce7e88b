use anyhow::Result;
use gate_core::Verdict;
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
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u8).range(1..=104))]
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

pub async fn run(args: Args, app: &App) -> Result<Verdict> {
    let engine = app.reading_engine().await?;
    let week = match args.week {
        None => Week::of(engine.now()).previous(),
        Some(word) if word.eq_ignore_ascii_case("this") => Week::of(engine.now()),
        Some(named) => named.parse()?,
    };
    if let Some(found) = args.record {
        let by = args.person.name();
        engine
            .commit(|cx| {
                review::record(
                    cx,
                    week,
                    found == Found::Accurate,
                    &by,
                    args.note.as_deref(),
                )
            })
            .await?;
    }
    let review = review::review(&engine.reader(), week, args.weeks.into()).await?;
    if app.output.format == Format::Html {
        let page = review.html(app.lang())?;
        output::print(|out| writeln!(out, "{page}"))?;
    } else {
        app.output.show(&review, || review.lines(app.lang()))?;
    }
    Ok(Verdict::Pass)
}
