use std::time::Duration;

use anyhow::Result;
use gate_core::log::Query;
use gate_report::{event_line, visible};

use crate::{App, args::Format, output};

const POLL: Duration = Duration::from_millis(200);

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A session's id, or a shared stream such as `__acks__`
    stream: String,
    /// Only events of this type
    #[arg(long = "type", value_name = "TYPE")]
    types: Vec<String>,
    /// Only events after this `seq`
    #[arg(long, value_name = "SEQ", default_value_t = 0)]
    after: u64,
    /// Go on printing events as they come; JSON is then one event per line
    #[arg(long, short)]
    follow: bool,
}

pub async fn run(args: Args, app: &App) -> Result<()> {
    let mut query = Query::stream(&args.stream).after(args.after);
    for kind in &args.types {
        query = query.key(kind);
    }
    if args.follow {
        return follow(query, app).await;
    }
    let engine = app.reading_engine().await?;
    let events = engine.log()?.events(&query).await?;
    app.output
        .show(&events, || events.iter().map(event_line).collect())
}

async fn follow(mut query: Query, app: &App) -> Result<()> {
    let engine = loop {
        match app.existing_engine().await? {
            Some(engine) => break engine,
            None => tokio::time::sleep(POLL).await,
        }
    };
    loop {
        for event in engine.log()?.events(&query).await? {
            query.after = event.seq;
            let is_read = output::print(|out| match app.output.format {
                Format::Json => gate_report::write_json_line(&event, out),
                _ => writeln!(out, "{}", visible(&event_line(&event))),
            })?;
            if !is_read {
                return Ok(());
            }
        }
        tokio::time::sleep(POLL).await;
    }
}
