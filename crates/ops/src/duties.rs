//! Work that falls overdue unless it is done again: drills, the reconciliation, the FEC.

use std::collections::HashMap;

use gate_core::{Context, GateError, Lang, Timestamp, log::Query, say};
use gate_events::duties::{DutyEvent, Performed, STREAM};
use gate_values::fold;
use serde::Serialize;

use crate::{OverdueConfig, Period, State, display, seek};

/// A duty, and its last result.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Duty {
    /// The name of a drill or of a gate, in lower case.
    pub name: String,
    /// Where it stands.
    pub state: State,
    /// How often it must be done.
    pub every: Period,
    /// When it was last done, with or without success.
    pub last_at: Option<Timestamp>,
    /// When it must have been done again. One that has failed, or was never done, has no date: it
    /// is due now.
    pub due_at: Option<Timestamp>,
    /// The session of its last result.
    pub session: Option<String>,
    /// What failed.
    pub note: Option<String>,
}

/// The duties that are not switched off, by name.
pub async fn status(cx: &Context, config: &OverdueConfig) -> Result<Vec<Duty>, GateError> {
    let results = results(cx).await?;
    let mut duties = Vec::new();
    for (name, &every) in &config.duties {
        if every.is_off() {
            continue;
        }
        let name = fold::case_and_spacing(name);
        let last = results.iter().rfind(|done| done.performed.duty == name);
        duties.push(Duty::new(name, every, last, cx.now()));
    }
    Ok(duties)
}

/// A result in the log.
pub(crate) struct Done {
    pub(crate) seq: u64,
    pub(crate) at: Timestamp,
    pub(crate) performed: Performed,
}

/// Every result, oldest first, but those of the checks that a drill made on its sandbox.
pub(crate) async fn results(cx: &Context) -> Result<Vec<Done>, GateError> {
    let mut all = Vec::new();
    // For each drill's session, the last position of a check that is of its sandbox.
    let mut sandboxes = HashMap::new();
    seek::each(cx, Query::stream(STREAM), |stored| {
        match stored.event.into_typed()? {
            DutyEvent::DrillStartedEvent { session, .. } => {
                sandboxes.insert(session, u64::MAX);
            }
            DutyEvent::DutyPerformedEvent(performed) => {
                // A drill of format 1 has no start, and is known only by its result.
                if performed.is_drill() {
                    let end = sandboxes
                        .entry(performed.session.clone())
                        .or_insert(stored.seq);
                    *end = stored.seq.max(*end);
                }
                all.push(Done {
                    seq: stored.seq,
                    at: stored.at,
                    performed,
                });
            }
            _ => {}
        }
        Ok(())
    })
    .await?;

    all.retain(|done| {
        done.performed.is_drill()
            || sandboxes
                .get(&done.performed.session)
                .is_none_or(|end| done.seq > *end)
    });
    Ok(all)
}

impl Duty {
    fn new(name: String, every: Period, last: Option<&Done>, now: Timestamp) -> Self {
        let (state, due_at) = match last {
            None => (State::Never, None),
            Some(last) if !last.performed.passed => (State::Failed, None),
            Some(last) => (
                State::of(Some(every), Some((last.at, false)), now),
                every.after(last.at),
            ),
        };
        Self {
            name,
            state,
            every,
            last_at: last.map(|last| last.at),
            due_at,
            session: last.map(|last| last.performed.session.clone()),
            note: last.and_then(|last| last.performed.note.clone()),
        }
    }

    /// Its state, in a sentence.
    pub(crate) fn describe(&self, now: Timestamp, lang: Lang) -> String {
        let name = &self.name;
        let frequency = self.every.frequency(lang);
        let at = self.last_at.map(display::time).unwrap_or_default();
        let session = self.session.as_deref().unwrap_or_default();
        let late = self
            .due_at
            .map(|due| display::since(due, now, lang))
            .unwrap_or_default();
        let why = display::because(self.note.as_deref(), lang);

        match self.state {
            State::Never => say!(
                lang,
                "the duty `{name}` was never done, and is expected {frequency}",
                "le contrôle `{name}` n'a jamais été fait ; il est attendu {frequency}"
            ),
            State::Late => say!(
                lang,
                "the duty `{name}` is overdue by {late}: it was last done on {at}, and is expected \
                 {frequency}",
                "le contrôle `{name}` a {late} de retard : fait le {at}, il est attendu {frequency}"
            ),
            State::Failed => say!(
                lang,
                "the duty `{name}` failed on {at}, in the session {session}{why}",
                "le contrôle `{name}` a échoué le {at}, dans la session {session}{why}"
            ),
            State::Future => say!(
                lang,
                "the last result of the duty `{name}` is dated {at}, in the future",
                "le dernier résultat du contrôle `{name}` est daté du {at}, dans le futur"
            ),
            State::Ok | State::Unwatched => {
                say!(
                    lang,
                    "the duty `{name}` was done on {at}",
                    "le contrôle `{name}` a été fait le {at}"
                )
            }
        }
    }
}
