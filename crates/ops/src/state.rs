use gate_core::{Lang, Text, Timestamp};
use jiff::SignedDuration;
use serde::Serialize;

use crate::Period;

/// How far ahead another machine's clock may run.
pub(crate) const SKEW: SignedDuration = SignedDuration::from_mins(5);

/// Where a loop or a duty stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum State {
    /// Its last report was in time, and a success.
    Ok,
    /// It has never reported.
    Never,
    /// Its period has run out: a silent loop, or an overdue duty.
    Late,
    /// Its last report was a failure.
    Failed,
    /// Its last report is dated in the future, so it proves nothing.
    Future,
    /// No period is set for it.
    Unwatched,
}

impl State {
    /// `last` is the time of the last report, and whether it was a failure.
    pub(crate) fn of(
        every: Option<Period>,
        last: Option<(Timestamp, bool)>,
        now: Timestamp,
    ) -> Self {
        match (every, last) {
            (Some(_), None) => Self::Never,
            (Some(_), Some((at, _))) if at.duration_since(now) > SKEW => Self::Future,
            (Some(every), Some((at, _))) if every.has_run_out(at, now) => Self::Late,
            (_, Some((_, true))) => Self::Failed,
            (Some(_), Some(_)) => Self::Ok,
            (None, _) => Self::Unwatched,
        }
    }

    /// Whether nothing is wrong.
    pub fn is_green(self) -> bool {
        matches!(self, Self::Ok | Self::Unwatched)
    }

    /// In a word or two.
    pub fn label(self, lang: Lang) -> &'static str {
        let label = match self {
            Self::Ok => Text::new("ok", "ok"),
            Self::Never => Text::new("never", "jamais"),
            Self::Late => Text::new("late", "en retard"),
            Self::Failed => Text::new("failed", "en échec"),
            Self::Future => Text::new("in the future", "dans le futur"),
            Self::Unwatched => Text::new("not watched", "sans surveillance"),
        };
        label.get(lang)
    }
}
