//! What a check may change when its caller is no operator. The caller chose its inputs, so it is
//! evidence of nothing.
//!
//! It is recorded whole in the caller's own session. Of what it would write elsewhere, only what is
//! listed here is kept.

use std::sync::{Arc, Mutex, PoisonError};

use gate_core::{About, Event, GateError, Scope, async_trait, log::Batch};
use gate_engine::{Admission, Engine, Session};
use gate_events::{approvals, decisions, investigations};

use super::{Caller, owners::Ownership};
use crate::answer::Problem;

/// The events that may reach a shared stream. None of them clears, renews or earns anything.
const HARMLESS_EVENTS: [&str; 6] = [
    // The caller's own requests, as people see them.
    approvals::REQUESTED,
    approvals::DEFERRED,
    approvals::RESOLVED,
    // A divergence that a person must look into.
    investigations::OPENED,
    // Vectors that the server's own model made of decisions already recorded.
    decisions::EMBEDDED,
    decisions::MODEL_SEEN,
];

/// The settings that only describe a declaration.
const HARMLESS_SETTINGS: [&str; 2] = ["declaration", "period"];

/// Refuses the settings, such as `atom` and `item`, that say what a recorded event counts towards.
pub(crate) fn check_settings<'a>(
    caller: &Caller,
    gate: &About,
    keys: impl IntoIterator<Item = &'a String>,
) -> Result<(), Problem> {
    // No later check relies on the events of a gate that is not always recorded. Those of `grants`
    // describe the call.
    if caller.is_operator() || !gate.is_always_recorded() || gate.name == approvals::GRANTS_GATE {
        return Ok(());
    }
    let is_reserved =
        |key: &str| gate.request_settings.contains(&key) && !HARMLESS_SETTINGS.contains(&key);
    match keys.into_iter().find(|key| is_reserved(key)) {
        Some(key) => Err(Problem::forbidden(format!(
            "`{key}` of `{}` says what the result counts towards, so only an operator or the \
             server's settings give it",
            gate.name
        ))),
        None => Ok(()),
    }
}

/// The engine for this caller's check. It refuses another's session, and names the caller's own if
/// the gate needs one.
pub(crate) async fn checking_engine(
    caller: &Arc<Caller>,
    gate: &About,
    scope: &mut Scope,
) -> Result<Engine, Problem> {
    if caller.is_operator() {
        return Ok(caller.engine());
    }
    // In one unnamed session for all, each caller could spend the approvals of the others.
    let own_unnamed = format!("{}:{}", Session::UNNAMED, caller.identity.actor);
    if gate.is_always_recorded() && scope.session.is_none() {
        scope.session = Some(own_unnamed.clone());
    }
    let Some(session) = scope.session.clone() else {
        return Ok(caller.engine());
    };
    if session.split(':').next() == Some(Session::UNNAMED) && session != own_unnamed {
        return Err(Problem::forbidden(format!(
            "the session `{session}` is kept for the checks that name none"
        )));
    }
    let ownership = caller.enter(&session).await?;
    let confinement = Confinement {
        caller: Arc::clone(caller),
        session,
        first_look: Mutex::new(Some(ownership)),
    };
    Ok(caller.engine().with_admission(Arc::new(confinement)))
}

struct Confinement {
    caller: Arc<Caller>,
    session: String,
    /// What [`Caller::enter`] said before the check, which serves the first try at recording it.
    first_look: Mutex<Option<Ownership>>,
}

#[async_trait]
impl Admission for Confinement {
    async fn admit(&self, batch: Batch) -> Result<Batch, GateError> {
        let mut batch = self.caller.admit(batch).await?;
        let first_look = self
            .first_look
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .take();
        let ownership = match first_look {
            Some(ownership) => ownership,
            None => self
                .caller
                .enter(&self.session)
                .await
                .map_err(|problem| self.caller.refuse(problem))?,
        };
        // Of two callers that begin the same session at once, one must decide again, and is then
        // refused.
        if let Ownership::Unclaimed { head } = ownership {
            let expected = batch.expected.entry(self.session.clone()).or_insert(head);
            *expected = head.min(*expected);
        }
        batch
            .events
            .retain(|(stream, event)| *stream == self.session || is_harmless(event));
        Ok(batch)
    }
}

fn is_harmless(event: &Event) -> bool {
    HARMLESS_EVENTS.contains(&event.kind.as_str())
}
