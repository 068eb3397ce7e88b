use std::time::Duration;

use anyhow::Result;
use gate_core::log::{Query, StoredEvent};
use gate_report::visible;
use serde_json::Value;

use crate::{
    app::App,
    args::Format,
    output::{self, time},
};

const POLL: Duration = Duration::from_millis(200);
const LONGEST_VALUE: usize = 60;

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
    let query = args.types.iter().fold(Query::stream(&args.stream).after(args.after), Query::key);
    if args.follow {
        return follow(query, app).await;
    }
    let events = app.reading_engine().await?.log()?.events(&query).await?;
    app.output.show(&events, || events.iter().map(line).collect())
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
                _ => writeln!(out, "{}", visible(&line(&event))),
            })?;
            if !is_read {
                return Ok(());
            }
        }
        tokio::time::sleep(POLL).await;
    }
}

/// The simple fields; JSON has them all.
fn line(stored: &StoredEvent) -> String {
    let shown = |(name, value): (&String, &Value)| {
        let is_simple = |value: &Value| value.is_string() || value.is_number();
        let is_listed = value.as_array().is_some_and(|items| !items.is_empty() && items.iter().all(is_simple));
        let text =
            (is_simple(value) || is_listed).then(|| value.as_str().map_or_else(|| value.to_string(), str::to_owned))?;
        let start: String = text.chars().take(LONGEST_VALUE).collect();
        Some(format!("  {name}={start}{}", if start.len() < text.len() { "…" } else { "" }))
    };
    let fields: String = stored.event.fields.iter().filter(|(name, _)| *name != "feedback").filter_map(shown).collect();
    format!("{:>4}  {}  {}{fields}", stored.seq, time(stored.at), stored.event.kind)
}
