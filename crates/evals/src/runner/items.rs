//! What the log knows of the item behind a new case, and what it is told.

use gate_core::{
    Artifact, Change, Context, GateError,
    log::{Log, Query},
};
use gate_events::{
    approvals::{self, Decision, GrantsEvent, ShownArtifact},
    atoms::{self, AtomEvidence, Evaluated, Item},
};

/// A request for approval that a person rejected.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Rejection {
    /// The atom, if the request named one. The rejection then counts against it already.
    pub atom: Option<String>,
    /// The item, likewise.
    pub item: Option<String>,
    /// The person's reason.
    pub reason: String,
    /// The person.
    pub by: Option<String>,
    /// The session that did the work.
    pub session: String,
    /// What the person was shown, as far as the log holds it.
    pub artifacts: Vec<Artifact>,
}

impl Rejection {
    /// Finds the request with this id.
    pub async fn find(log: &dyn Log, id: &str) -> Result<Self, GateError> {
        let events = log
            .events(&Query::stream(approvals::STREAM).key(id).limit(2))
            .await?;
        let mut events = events
            .into_iter()
            .map(|stored| stored.event.into_typed::<GrantsEvent>());
        let request = match events.next().transpose()? {
            Some(GrantsEvent::ApprovalRequestedEvent {
                request_id,
                request,
                ..
            }) if request_id == id => request,
            _ => {
                return Err(GateError::Input(format!(
                    "there is no request `{id}` in this store"
                )));
            }
        };
        let (reason, by) = match events.next().transpose()? {
            Some(GrantsEvent::ApprovalDecisionResolvedEvent {
                outcome: Decision::Rejected,
                reason,
                approver,
                ..
            }) => (reason, approver),
            Some(_) => return Err(GateError::Input(format!("request `{id}` was not rejected"))),
            None => {
                return Err(GateError::Input(format!(
                    "request `{id}` is still open; reject it first"
                )));
            }
        };
        let mut artifacts = Vec::new();
        for ShownArtifact { name, sha256, .. } in request.artifacts() {
            artifacts.extend(
                log.blob(sha256)
                    .await?
                    .map(|bytes| Artifact::from_bytes(name, bytes)),
            );
        }
        Ok(Self {
            atom: request.atom,
            item: request.item,
            reason,
            by,
            session: request.session_id,
            artifacts,
        })
    }

    /// The atom's output: the only JSON file among the artifacts.
    pub fn output(&self) -> Option<Artifact> {
        self.only(true)
    }

    /// The atom's input: the only other file.
    pub fn input(&self) -> Option<Artifact> {
        self.only(false).filter(|_| self.output().is_some())
    }

    fn only(&self, is_json: bool) -> Option<Artifact> {
        let mut found = self
            .artifacts
            .iter()
            .filter(|file| crate::cases::read_output(file).is_ok() == is_json);
        found.next().filter(|_| found.next().is_none()).cloned()
    }
}

/// Records an item's fate for the ladder, unless that is the fate that the log last gave it. Says whether it did.
pub async fn record_item(cx: Context, item: &Item) -> Result<Change<bool>, GateError> {
    let stored = cx
        .read(Query::stream(atoms::STREAM).key(atoms::key(&item.atom)))
        .await?;
    let items = stored
        .into_iter()
        .filter(|stored| stored.event.kind == Item::TYPE);
    let items = items
        .map(|stored| stored.event.into_typed())
        .collect::<Result<Vec<Item>, _>>()?;
    if items
        .iter()
        .rfind(|known| known.item == item.item)
        .is_some_and(|known| known.action == item.action)
    {
        return Ok(Change::new(false));
    }
    let event = AtomEvidence::AtomItemRecordedEvent(item.clone());
    Ok(Change::new(true).event(atoms::STREAM, &event, event.keys())?)
}

/// Records that the runner made the outputs of the checks just recorded, without which the ladder marks them as manual.
pub fn record_run(
    atom: &str,
    session: &str,
    with_injection: bool,
) -> Result<Change<()>, GateError> {
    Ok(Change::new(()).event(
        atoms::STREAM,
        &Evaluated::new(atom, session, with_injection),
        [atoms::key(atom)],
    )?)
}
