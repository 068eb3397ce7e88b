//! Diagnostics on standard error, a line each. Every line has a `session`, which is `-` where there
//! is none.

use std::fmt::{self, Write};

use anyhow::{Context, Result};
use gate_core::Timestamp;
use tracing::{Event, Subscriber, level_filters::LevelFilter};
use tracing_subscriber::{
    fmt::{FmtContext, FormatEvent, FormatFields, FormattedFields, format::Writer},
    registry::{LookupSpan, Scope},
};

/// The first call of a process decides the level.
pub fn start(level: &str) -> Result<()> {
    let level: LevelFilter = level.parse().context("the setting `log`")?;
    tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(std::io::stderr)
        .log_internal_errors(false)
        .event_format(Line)
        .try_init()
        .ok();
    Ok(())
}

struct Line;

impl<S, N> FormatEvent<S, N> for Line
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        cx: &FmtContext<'_, S, N>,
        mut line: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        // The fields of the spans around the event, outermost first and each once.
        let mut context = String::new();
        for span in cx.event_scope().into_iter().flat_map(Scope::from_root) {
            if let Some(formatted) = span.extensions().get::<FormattedFields<N>>()
                && !context.contains(&formatted.fields)
            {
                write!(context, " {}", formatted.fields)?;
            }
        }
        if !context.contains(" session=") {
            context.push_str(" session=-");
        }

        let level = event.metadata().level();
        write!(line, "{:.3} {level:5}{context} ", Timestamp::now())?;
        cx.format_fields(line.by_ref(), event)?;
        writeln!(line)
    }
}
