use std::time::Duration;

/// The text is not a duration.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "`{0}` is not a duration; write a number and its unit, as in 500ms, 30s, 5m, 8h, 7d or 1h30m"
)]
pub struct DurationError(String);

/// Reads a span of time such as `90s`, `1h30m` or `7 days`. A day is 24 hours; months and years
/// have no fixed length.
pub fn read_duration(text: &str) -> Result<Duration, DurationError> {
    parse(text).map_err(|_| DurationError(text.to_owned()))
}

fn parse(text: &str) -> Result<Duration, jiff::Error> {
    let span: jiff::Span = text.trim().to_ascii_lowercase().parse()?;
    let signed = span.to_duration(jiff::SpanRelativeTo::days_are_24_hours())?;
    signed.try_into()
}
