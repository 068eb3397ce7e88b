//! The digest's own loop. A digest that follows a gap says so, since nobody was told of anything meanwhile.

use gate_core::{Context, GateError};

use super::{LOOP, Problem, record, watch};
use crate::{HeartbeatConfig, State, loops::Loop, name};

/// A daily job, with one run missed.
const USUAL_PERIOD: &str = "2d";

/// The settings, with a period for the digest if they give it none.
pub(super) fn watched(config: &HeartbeatConfig) -> HeartbeatConfig {
    let mut config = config.clone();
    if !is_named(&config) {
        config
            .loops
            .extend(USUAL_PERIOD.parse().map(|every| (LOOP.to_owned(), every)));
    }
    config
}

pub(super) async fn problem(
    cx: &Context,
    own: Option<&Loop>,
    config: &HeartbeatConfig,
) -> Result<Option<Problem>, GateError> {
    let Some(own) = own else { return Ok(None) };
    if own.state == State::Never {
        // The first digest cannot have been delivered yet, and some are only ever printed.
        let since = record::first_issued(cx).await?.filter(|_| is_named(config));
        if !own
            .every
            .zip(since)
            .is_some_and(|(every, since)| every.has_run_out(since, cx.now()))
        {
            return Ok(None);
        }
    }
    Ok(watch::state(own, cx.now(), cx.scope().lang))
}

fn is_named(config: &HeartbeatConfig) -> bool {
    config.loops.keys().any(|known| name::folded(known) == LOOP)
}
