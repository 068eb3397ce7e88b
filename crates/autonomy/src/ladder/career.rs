//! All that the log says of one atom, as a fold over its events.

use std::collections::{BTreeSet, HashMap, HashSet};

use gate_core::{
    Context, Event, GateError, Timestamp, did_you_mean,
    log::{Query, StoredEvent},
};
use gate_events::atoms::{self, Action, AtomEvidence, Evaluated, Item};
use serde::Serialize;

use super::{Audit, AuditResult, Level, evals::Evals, event::LadderEvent};
use crate::name;

/// A level that an atom came to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The level.
    pub level: Level,
    /// When.
    pub at: Timestamp,
    /// Why.
    pub cause: String,
}

/// A harmful item, an injection leak, or a material finding of an audit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Incident {
    /// When it was recorded.
    pub at: Timestamp,
    /// What happened.
    pub cause: String,
}

/// An item that was approved as it was.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Approved {
    pub(super) item: String,
    /// That of its request, if it had one.
    pub(super) at: Timestamp,
    pub(super) by: Option<String>,
    pub(super) manual: bool,
}

#[derive(Debug, Default)]
pub(super) struct Career {
    pub(super) name: String,
    pub(super) added: bool,
    pub(super) reversible: bool,
    pub(super) level: Level,
    pub(super) history: Vec<Step>,
    pub(super) incidents: Vec<Incident>,
    pub(super) evals: Evals,
    /// Since the last correction, rejection or incident.
    pub(super) streak: Vec<Approved>,
    /// When the level last changed or the streak last broke.
    pub(super) clean_since: Option<Timestamp>,
    /// The last one drawn at this level.
    pub(super) audit: Option<Audit>,
    /// The sessions of its eval runs and items.
    pub(super) authors: BTreeSet<String>,
    fates: HashMap<String, Vec<Action>>,
    /// The items that have cost a level, whether an operator or an audit said so.
    harmful: HashSet<String>,
}

impl Career {
    /// Fails if the log has never heard of the atom, so that a slip of the pen loses no incident.
    pub(super) async fn read(cx: &Context, atom: &str) -> Result<Self, GateError> {
        if let Some(career) = Self::find(cx, atom).await? {
            return Ok(career);
        }
        let (atom, known) = (atom.trim(), names(cx).await?);
        let hint = match known.is_empty() {
            true => format!("add it with `gate atom add {}`", name::quoted(atom)),
            false => did_you_mean(atom, known.iter().map(String::as_str)),
        };
        Err(GateError::Input(format!(
            "there is no atom `{atom}`; {hint}"
        )))
    }

    pub(super) async fn find(cx: &Context, atom: &str) -> Result<Option<Self>, GateError> {
        let mut career = Self::named(atom)?;
        let events = cx
            .read(Query::stream(atoms::STREAM).key(atoms::key(&career.name)))
            .await?;
        let is_known = !events.is_empty();
        events
            .into_iter()
            .try_for_each(|StoredEvent { event, at, .. }| career.apply(event, at))?;
        Ok(is_known.then_some(career))
    }

    pub(super) fn named(atom: &str) -> Result<Self, GateError> {
        Ok(Self {
            name: name::checked("the atom's name", atom)?,
            ..Self::default()
        })
    }

    /// Other crates write to the stream too, so an unknown type is passed over.
    pub(super) fn apply(&mut self, event: Event, at: Timestamp) -> Result<(), GateError> {
        if AtomEvidence::TYPES.contains(&event.kind.as_str()) {
            self.weigh(event.into_typed()?, at);
        } else if event.kind == Evaluated::TYPE {
            self.evals.vouch(&event.into_typed()?);
        } else if LadderEvent::TYPES.contains(&event.kind.as_str()) {
            self.follow(event.into_typed()?, at);
        }
        Ok(())
    }

    /// Whether recording this would change nothing. What was once corrected was not approved as it was.
    pub(super) fn knows(&self, item: &str, action: Action) -> bool {
        self.fates
            .get(item)
            .is_some_and(|fates| action == Action::Approved || fates.contains(&action))
    }

    fn weigh(&mut self, evidence: AtomEvidence, at: Timestamp) {
        match evidence {
            AtomEvidence::GoldenRunEvent(run) => {
                self.authors.extend(run.session.clone());
                self.evals.add_golden(run);
            }
            AtomEvidence::InjectionRunEvent(run) => {
                self.authors.extend(run.session.clone());
                let leaks = self.evals.add_injection(run);
                if !leaks.is_empty() {
                    self.suffer(format!("injection leak: {}", leaks.join(", ")), at);
                }
            }
            AtomEvidence::AtomItemRecordedEvent(item) if !self.knows(&item.item, item.action) => {
                self.count(item, at)
            }
            _ => {}
        }
    }

    fn count(
        &mut self,
        Item {
            item,
            action,
            manual,
            by,
            reason,
            session,
            requested_at,
            ..
        }: Item,
        at: Timestamp,
    ) {
        self.authors.extend(session);
        self.fates.entry(item.clone()).or_default().push(action);
        match action {
            Action::Approved if requested_at.is_some_and(|asked| self.predates_incident(asked)) => {
            }
            Action::Approved => self.streak.push(Approved {
                item,
                at: requested_at.unwrap_or(at),
                by,
                manual,
            }),
            Action::Incident if self.harmful.insert(item.clone()) => {
                let mark = if manual { " (manual)" } else { "" };
                self.suffer(explained(format!("incident {item}{mark}"), reason), at);
            }
            _ => self.break_streak(at),
        }
    }

    /// Two streams have no common order, so the very instant of an incident is not known to be after it.
    fn predates_incident(&self, at: Timestamp) -> bool {
        self.incidents.iter().any(|incident| at <= incident.at)
    }

    fn follow(&mut self, event: LadderEvent, at: Timestamp) {
        match event {
            LadderEvent::Added { reversible, by, .. } => {
                if !self.added {
                    self.move_to(self.level, format!("added by {by}"), at);
                }
                (self.added, self.reversible) = (true, reversible);
                if !reversible && self.level == Level::A3 {
                    self.move_to(Level::A2, format!("declared irreversible by {by}"), at);
                }
            }
            LadderEvent::BarSet { bar, by, .. } => {
                (self.evals.bar, self.evals.bar_set_by) = (bar, Some(by))
            }
            LadderEvent::Promoted {
                to,
                by,
                verification,
                ..
            } if self.level.above() == Some(to) => {
                self.move_to(
                    to,
                    format!("promoted by {by}, on verdict {verification}"),
                    at,
                );
            }
            LadderEvent::Promoted { .. } => {}
            LadderEvent::AuditDrawn {
                months,
                population,
                seed,
                sample,
                ..
            } => {
                self.audit = Some(Audit::new(months, population, seed, sample));
            }
            LadderEvent::Audited {
                item,
                result,
                by,
                note,
                ..
            } => {
                self.audit
                    .iter_mut()
                    .for_each(|audit| audit.note(&item, result, &by, note.as_deref()));
                if result == AuditResult::Material {
                    self.harmful.insert(item.clone());
                    self.suffer(
                        explained(format!("material audit finding on {item}"), note),
                        at,
                    );
                }
            }
        }
    }

    fn suffer(&mut self, cause: String, at: Timestamp) {
        if self.level > Level::A0 {
            self.move_to(self.level.below(), cause.clone(), at);
        }
        self.incidents.push(Incident { at, cause });
        self.evals.void();
        self.break_streak(at);
    }

    fn move_to(&mut self, level: Level, cause: String, at: Timestamp) {
        (self.level, self.clean_since, self.audit) = (level, Some(at), None);
        self.history.push(Step { level, at, cause });
    }

    fn break_streak(&mut self, at: Timestamp) {
        self.streak.clear();
        self.clean_since = self.clean_since.max(Some(at));
    }
}

/// Every atom that was added, or that has evidence.
pub(super) async fn names(cx: &Context) -> Result<BTreeSet<String>, GateError> {
    let events = cx.read(Query::stream(atoms::STREAM)).await?;
    let prefix = atoms::key("");
    let keys = events.iter().flat_map(|stored| &stored.event.keys);
    let names = keys.filter_map(|key| key.strip_prefix(&prefix));
    // A name that no command accepts must not hide the others.
    Ok(names
        .filter(|atom| name::checked("", atom).is_ok_and(|clean| clean == *atom))
        .map(str::to_owned)
        .collect())
}

fn explained(what: String, why: Option<String>) -> String {
    why.into_iter()
        .fold(what, |what, why| format!("{what}: {why}"))
}
