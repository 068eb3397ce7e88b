//! Work that falls overdue unless it is done again: drills, the reconciliation, the FEC.

use std::collections::HashMap;

use gate_core::{About, Change, Context, GateError, Lang, Timestamp, Verdict, log::Query, say};
use gate_events::duties::{DutyEvent, Performed, STREAM, key};
use serde::Serialize;

use crate::{OverdueConfig, Period, State, name, seek, words};

/// A duty, and its last result.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Duty {
    /// Its name.
    pub name: String,
    /// Where it stands.
    pub state: State,
    /// How often it must be done.
    pub every: Period,
    /// When it was last done, with or without success.
    pub last_at: Option<Timestamp>,
    /// When it must have been done again. One that has failed, or was never done, has no date: it is due now.
    pub due_at: Option<Timestamp>,
    /// The session of its last result.
    pub session: Option<String>,
    /// What failed.
    pub note: Option<String>,
}

/// The duties that are not switched off, by name.
pub async fn status(cx: &Context, config: &OverdueConfig) -> Result<Vec<Duty>, GateError> {
    let (results, mut duties) = (results(cx).await?, Vec::new());
    for (name, &every) in config.duties.iter().filter(|(_, every)| !every.is_off()) {
        let name = name::folded(name);
        let done = results.iter().rfind(|done| done.performed.duty == name);
        let (last_at, last) = done.map(|done| (done.at, done.performed.clone())).unzip();
        let has_failed = last.as_ref().is_some_and(|last| !last.passed);
        duties.push(Duty {
            state: if has_failed {
                State::Failed
            } else {
                State::of(Some(every), last_at.zip(Some(false)), cx.now())
            },
            due_at: last_at
                .filter(|_| !has_failed)
                .and_then(|at| every.after(at)),
            session: last.as_ref().map(|last| last.session.clone()),
            note: last.and_then(|last| last.note),
            name,
            every,
            last_at,
        });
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

/// The name under which a drill is recorded. A duty that one of these gates performs cannot be a drill's.
pub fn name(drill: &str, gates: impl IntoIterator<Item = About>) -> Result<String, GateError> {
    let name = name::folded(name::checked("drill", drill)?);
    if gates.into_iter().any(|gate| gate.duty && gate.name == name) {
        return Err(GateError::Input(format!(
            "the duty `{name}` is done by `gate check {name}`, on the real books; give the drill another name"
        )));
    }
    Ok(name)
}

/// Makes a session a drill's, before any of its checks. Doing it again changes nothing.
///
/// A session that holds other work is refused, since its results would stop counting.
pub async fn start(cx: Context, drill: &str, session: &str) -> Result<Change, GateError> {
    for stored in cx.read(Query::stream(STREAM).key(key(drill))).await? {
        let event: DutyEvent = stored.event.into_typed()?;
        if matches!(&event, DutyEvent::DrillStartedEvent { session: started, .. } if started == session)
        {
            return Ok(Change::new(()));
        }
    }
    // A drill that began in format 1 left no start, and must still resume.
    let first = cx.read(Query::stream(session).limit(1)).await?.pop();
    if first.is_some_and(|first| first.event_format > 1) {
        return Err(GateError::Input(format!(
            "the session `{session}` holds other work than the drill `{drill}`; give the drill a session of its own"
        )));
    }
    let event = DutyEvent::DrillStartedEvent {
        duty: drill.to_owned(),
        session: session.to_owned(),
    };
    Ok(Change::new(()).event(STREAM, &event, event.keys())?)
}

/// Records the result of a drill. One that could not run to its end has failed; one that waits for a person has no
/// result yet, and gives `None`.
pub fn record(
    drill: &str,
    verdict: Verdict,
    session: &str,
    reason: Option<&str>,
) -> Result<Change<Option<Performed>>, GateError> {
    if verdict == Verdict::Pending {
        return Ok(Change::new(None));
    }
    let mut performed = Performed::drill(name(drill, [])?, verdict.proceeds(), session);
    // A gate's feedback is a list, and a note is one line.
    let reason = reason.map(|reason| reason.trim_start_matches("- ").replace("\n- ", "; "));
    performed.note = words::note(reason.as_deref());
    let event = DutyEvent::DutyPerformedEvent(performed.clone());
    Ok(Change::new(Some(performed)).event(STREAM, &event, event.keys())?)
}

impl Duty {
    /// Its state, in a sentence.
    pub(crate) fn describe(&self, now: Timestamp, lang: Lang) -> String {
        let (name, pace) = (&self.name, self.every.pace(lang));
        let (at, session) = (
            self.last_at.map(words::time).unwrap_or_default(),
            self.session.as_deref().unwrap_or(""),
        );
        let late = self
            .due_at
            .map(|due| words::since(due, now, lang))
            .unwrap_or_default();
        let why = words::because(self.note.as_deref(), lang);
        match self.state {
            State::Never => say!(
                lang,
                "the duty `{name}` was never done, and is expected {pace}",
                "le contrôle `{name}` n'a jamais été fait ; il est attendu {pace}"
            ),
            State::Late => say!(
                lang,
                "the duty `{name}` is overdue by {late}: it was last done on {at}, and is expected {pace}",
                "le contrôle `{name}` a {late} de retard : fait le {at}, il est attendu {pace}"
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
