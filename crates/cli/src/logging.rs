//! Diagnostics on standard error, a line each. Every line has a `session`, which is `-` where there is none.

use std::fmt;

use anyhow::{Context, Result};
use tracing::{Event, Subscriber, level_filters::LevelFilter};
use tracing_subscriber::{
    fmt::{FmtContext, FormatEvent, FormatFields, FormattedFields, format::Writer},
    registry::LookupSpan,
};

pub fn start(level: &str) -> Result<()> {
    let level: LevelFilter = level.parse().context("the setting `log`")?;
    let lines = tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(std::io::stderr);
    lines.log_internal_errors(false).event_format(Line).init();
    Ok(())
}

struct Line;

impl<S: Subscriber + for<'a> LookupSpan<'a>, N: for<'a> FormatFields<'a> + 'static>
    FormatEvent<S, N> for Line
{
    fn format_event(
        &self,
        cx: &FmtContext<'_, S, N>,
        mut line: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let fields = |span: tracing_subscriber::registry::SpanRef<'_, S>| {
            Some(
                span.extensions()
                    .get::<FormattedFields<N>>()?
                    .fields
                    .clone(),
            )
            .filter(|fields| !fields.is_empty())
        };
        let mut context = String::new();
        for fields in cx
            .event_scope()
            .into_iter()
            .flat_map(|scope| scope.from_root())
            .filter_map(fields)
        {
            if !context.contains(&fields) {
                context = format!("{context} {fields}");
            }
        }
        let unnamed = if context.contains(" session=") {
            ""
        } else {
            " session=-"
        };
        write!(
            line,
            "{:.3} {:5}{context}{unnamed} ",
            gate_core::Timestamp::now(),
            event.metadata().level()
        )?;
        cx.format_fields(line.by_ref(), event)?;
        writeln!(line)
    }
}
