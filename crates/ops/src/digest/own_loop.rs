//! The digest's own loop. A digest that follows a gap says so, since nothing was reported
//! meanwhile.

use gate_core::{Context, GateError};

use super::{LOOP, Problem, loops, record};
use crate::{HeartbeatConfig, State, loops::Loop};

/// A daily job, with one run missed.
const USUAL_PERIOD: &str = "2d";

/// The settings, with a period for the digest if they give it none.
pub(super) fn watched(config: &HeartbeatConfig) -> HeartbeatConfig {
    let mut config = config.clone();
    if config.period(LOOP).is_none()
        && let Ok(every) = USUAL_PERIOD.parse()
    {
        config.loops.insert(LOOP.to_owned(), every);
    }
    config
}

pub(super) async fn problem(
    cx: &Context,
    own: &Loop,
    config: &HeartbeatConfig,
) -> Result<Option<Problem>, GateError> {
    // The first digest cannot have been delivered yet, and some are only ever printed. So "never"
    // is a problem only if the settings ask for the loop, and a period has passed since the first.
    if own.state == State::Never {
        let first = record::first_issued(cx).await?;
        let is_overdue = match (config.period(LOOP), first) {
            (Some(every), Some(first)) => every.has_run_out(first, cx.now()),
            _ => false,
        };
        if !is_overdue {
            return Ok(None);
        }
    }
    Ok(loops::state_problem(own, cx.now(), cx.scope().lang))
}
