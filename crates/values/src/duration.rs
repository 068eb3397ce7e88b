use std::time::Duration;

/// The text is not a duration.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "`{0}` is not a duration; write a number and its unit, as in 500ms, 30s, 5m, 8h, 7d or 1h30m"
)]
pub struct DurationError(String);

/// Reads a span of time such as `90s`, `1h30m` or `7 days`. A day is 24 hours; months and years have no fixed length.
pub fn read_duration(text: &str) -> Result<Duration, DurationError> {
    let span = text.trim().to_ascii_lowercase().parse::<jiff::Span>().ok();
    let signed = span.and_then(|span| {
        span.to_duration(jiff::SpanRelativeTo::days_are_24_hours())
            .ok()
    });
    signed
        .and_then(|signed| signed.try_into().ok())
        .ok_or_else(|| DurationError(text.to_owned()))
}
