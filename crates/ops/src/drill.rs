//! A drill is a workflow that is run in a sandbox, and whose result renews a duty.
//!
//! A host takes the drill's [`name`], commits [`start`], runs the workflow, and commits [`record`].

use gate_core::{About, Change, Context, GateError, Verdict, log::Query};
use gate_events::duties::{DutyEvent, Performed, STREAM, key};

use crate::{display, name};

/// How a drill's workflow ended.
#[derive(Debug, Clone, Copy)]
pub struct Run<'a> {
    /// The session given to [`start`].
    pub session: &'a str,
    /// The workflow's verdict.
    pub verdict: Verdict,
    /// Why it did not pass.
    pub reason: Option<&'a str>,
    /// Whether any stage was attempted. None is when a finished run is resumed.
    pub did_work: bool,
}

/// What a run did for the duty.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    /// It is the duty's last result, with or without success.
    Recorded(Performed),
    /// It waits for a person, and has no result yet.
    Pending,
    /// It had finished before, so it renews nothing.
    AlreadyFinished,
}

/// The name under which a drill is recorded. A duty that one of these gates performs cannot be a
/// drill's.
pub fn name(drill: &str, gates: impl IntoIterator<Item = About>) -> Result<String, GateError> {
    let name = name::normalized("drill", drill)?;
    if gates.into_iter().any(|gate| gate.duty && gate.name == name) {
        return Err(GateError::Input(format!(
            "the duty `{name}` is done by `gate check {name}`, on the real books; give the drill \
             another name"
        )));
    }
    Ok(name)
}

/// Makes a session a drill's. Doing it again changes nothing.
///
/// A drill may wait for a person or be killed, so this comes before any check of its sandbox. A
/// session that holds other work is refused, since its results would stop counting.
pub async fn start(cx: Context, drill: &str, session: &str) -> Result<Change, GateError> {
    let event = DutyEvent::DrillStartedEvent {
        duty: drill.to_owned(),
        session: session.to_owned(),
    };
    for stored in cx.read(Query::stream(STREAM).key(key(drill))).await? {
        if stored.event.into_typed::<DutyEvent>()? == event {
            return Ok(Change::new(()));
        }
    }

    // A drill that began in format 1 left no start, and must still resume.
    let first = cx.read(Query::stream(session).limit(1)).await?.pop();
    if first.is_some_and(|first| first.event_format > 1) {
        return Err(GateError::Input(format!(
            "the session `{session}` holds other work than the drill `{drill}`; give the drill a \
             session of its own"
        )));
    }
    Ok(Change::new(()).event(STREAM, &event, event.keys())?)
}

/// Records the result of a drill, if the run has a new one. A run that ended in an error has
/// failed.
pub fn record(drill: &str, run: Run<'_>) -> Result<Change<Outcome>, GateError> {
    if run.verdict == Verdict::Pending {
        return Ok(Change::new(Outcome::Pending));
    }
    if !run.did_work {
        return Ok(Change::new(Outcome::AlreadyFinished));
    }

    let name = name::normalized("drill", drill)?;
    let mut performed = Performed::drill(name, run.verdict.proceeds(), run.session);
    performed.note = display::note(run.reason.map(list_as_line).as_deref());

    let event = DutyEvent::DutyPerformedEvent(performed.clone());
    Ok(Change::new(Outcome::Recorded(performed)).event(STREAM, &event, event.keys())?)
}

/// A gate's feedback is a list, and a note is one line: `- a\n- b` gives `a; b`.
fn list_as_line(feedback: &str) -> String {
    feedback.trim_start_matches("- ").replace("\n- ", "; ")
}
