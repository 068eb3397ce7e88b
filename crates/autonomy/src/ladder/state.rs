//! All that the log says of one atom, as a fold over its events.

use std::collections::{BTreeSet, HashMap, HashSet};

use gate_core::{
    Context, Event, GateError, Lang, Phrase, Timestamp, did_you_mean, log::Query, phrase,
};
use gate_events::atoms::{self, Action, AtomEvidence, Evaluated, Item};
use serde::Serialize;

use super::{Audit, AuditResult, Level, event::LadderEvent, runs::EvalRuns};
use crate::name;

/// A level that an atom came to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The level that it rose or fell to.
    pub level: Level,
    /// The time of the event that moved it.
    pub at: Timestamp,
    /// In words, such as `promoted by ada, on verdict v1f3`.
    pub cause: String,
    #[serde(skip)]
    wording: Phrase,
}

/// A harmful item, an injection leak, or a material finding of an audit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Incident {
    /// When it was recorded.
    pub at: Timestamp,
    /// What happened.
    pub cause: String,
    #[serde(skip)]
    wording: Phrase,
}

impl Step {
    pub(super) fn word_in(&mut self, lang: Lang) {
        self.cause = self.wording.get(lang).to_owned();
    }
}

impl Incident {
    pub(super) fn word_in(&mut self, lang: Lang) {
        self.cause = self.wording.get(lang).to_owned();
    }
}

/// An item that was approved as it was.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Approved {
    pub(super) item: String,
    /// When its approval was asked for, if it was; else when it was recorded.
    pub(super) at: Timestamp,
    pub(super) by: Option<String>,
    pub(super) manual: bool,
}

#[derive(Debug, Default)]
pub(super) struct AtomState {
    pub(super) name: String,
    pub(super) added: bool,
    pub(super) reversible: bool,
    pub(super) level: Level,
    pub(super) history: Vec<Step>,
    pub(super) incidents: Vec<Incident>,
    pub(super) runs: EvalRuns,
    /// Since the last correction, rejection or incident.
    pub(super) streak: Vec<Approved>,
    /// When the level last changed or the streak last broke.
    pub(super) clean_since: Option<Timestamp>,
    /// The last one drawn at this level.
    pub(super) audit: Option<Audit>,
    /// The sessions of its eval runs and items.
    pub(super) authors: BTreeSet<String>,
    /// What became of each item, in order.
    actions: HashMap<String, Vec<Action>>,
    /// The items that have cost a level, whether an operator or an audit said so.
    harmful: HashSet<String>,
}

impl AtomState {
    /// Fails if the log has never heard of the atom, so that a mistyped name loses no incident.
    pub(super) async fn read(cx: &Context, atom: &str) -> Result<Self, GateError> {
        if let Some(state) = Self::find(cx, atom).await? {
            return Ok(state);
        }
        let atom = atom.trim();
        let known = names(cx).await?;
        let hint = if known.is_empty() {
            format!("add it with `gate atom add {}`", name::quoted(atom))
        } else {
            did_you_mean(atom, known.iter().map(String::as_str))
        };
        Err(GateError::Input(format!(
            "there is no atom `{atom}`; {hint}"
        )))
    }

    pub(super) async fn find(cx: &Context, atom: &str) -> Result<Option<Self>, GateError> {
        let mut state = Self::new(atom)?;
        let query = Query::stream(atoms::STREAM).key(atoms::key(&state.name));
        let events = cx.read(query).await?;
        if events.is_empty() {
            return Ok(None);
        }
        for stored in events {
            state.apply(stored.event, stored.at)?;
        }
        Ok(Some(state))
    }

    pub(super) fn new(atom: &str) -> Result<Self, GateError> {
        Ok(Self {
            name: name::checked("the atom's name", atom)?,
            ..Self::default()
        })
    }

    pub(super) fn next_level(&self) -> Result<Level, GateError> {
        self.level.above().ok_or_else(|| {
            GateError::Input(format!(
                "`{}` is at A3, and there is no level above",
                self.name
            ))
        })
    }

    /// Other crates write to the stream too, so an unknown type is passed over.
    pub(super) fn apply(&mut self, event: Event, at: Timestamp) -> Result<(), GateError> {
        if AtomEvidence::TYPES.contains(&event.kind.as_str()) {
            self.apply_evidence(event.into_typed()?, at);
        } else if event.kind == Evaluated::TYPE {
            self.runs.mark_as_evaluated(&event.into_typed()?);
        } else if LadderEvent::TYPES.contains(&event.kind.as_str()) {
            self.apply_ladder_event(event.into_typed()?, at);
        }
        Ok(())
    }

    /// Whether recording this would change nothing. An item that was once corrected cannot become
    /// approved as it was.
    pub(super) fn has_counted(&self, item: &str, action: Action) -> bool {
        self.actions
            .get(item)
            .is_some_and(|actions| action == Action::Approved || actions.contains(&action))
    }

    fn apply_evidence(&mut self, evidence: AtomEvidence, at: Timestamp) {
        match evidence {
            AtomEvidence::GoldenRunEvent(run) => {
                self.authors.extend(run.session.clone());
                self.runs.add_golden(run);
            }
            AtomEvidence::InjectionRunEvent(run) => {
                self.authors.extend(run.session.clone());
                let leaks = self.runs.add_injection(run);
                if !leaks.is_empty() {
                    self.add_incident(
                        phrase!(
                            "injection leak: {}",
                            "piège non déjoué : {}",
                            leaks.join(", ")
                        ),
                        at,
                    );
                }
            }
            AtomEvidence::AtomItemRecordedEvent(item) => self.add_item(item, at),
            _ => {}
        }
    }

    fn add_item(&mut self, item: Item, at: Timestamp) {
        let id = item.item;
        if self.has_counted(&id, item.action) {
            return;
        }
        self.authors.extend(item.session);
        self.actions
            .entry(id.clone())
            .or_default()
            .push(item.action);

        if item.action == Action::Approved {
            // Work done before an incident says nothing of the atom since, however late its
            // approval.
            if !item
                .requested_at
                .is_some_and(|asked| self.predates_incident(asked))
            {
                self.streak.push(Approved {
                    item: id,
                    at: item.requested_at.unwrap_or(at),
                    by: item.by,
                    manual: item.manual,
                });
            }
        } else if item.action == Action::Incident && !self.harmful.contains(&id) {
            let mark = if item.manual {
                phrase!(" (manual)", " (saisi à la main)")
            } else {
                Phrase::default()
            };
            self.add_incident(
                with_reason(
                    phrase!("incident {id}{mark}", "incident {id}{mark:#}"),
                    item.reason,
                ),
                at,
            );
            self.harmful.insert(id);
        } else {
            self.break_streak(at);
        }
    }

    /// Two streams have no common order, so the very instant of an incident is not known to be
    /// after it.
    fn predates_incident(&self, at: Timestamp) -> bool {
        self.incidents.iter().any(|incident| at <= incident.at)
    }

    fn apply_ladder_event(&mut self, event: LadderEvent, at: Timestamp) {
        match event {
            LadderEvent::Added { reversible, by, .. } => {
                if !self.added {
                    self.move_to(self.level, phrase!("added by {by}", "ajouté par {by}"), at);
                }
                self.added = true;
                self.reversible = reversible;
                if !reversible && self.level == Level::A3 {
                    self.move_to(
                        Level::A2,
                        phrase!(
                            "declared irreversible by {by}",
                            "déclaré irréversible par {by}"
                        ),
                        at,
                    );
                }
            }
            LadderEvent::BarSet { bar, by, .. } => {
                self.runs.bar = bar;
                self.runs.bar_set_by = Some(by);
            }
            LadderEvent::Promoted {
                to,
                by,
                verification,
                ..
            } => {
                if self.level.above() == Some(to) {
                    let cause = phrase!(
                        "promoted by {by}, on verdict {verification}",
                        "promu par {by}, sur le verdict {verification}"
                    );
                    self.move_to(to, cause, at);
                }
            }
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
                if let Some(audit) = &mut self.audit {
                    audit.record(&item, result, &by, note.as_deref());
                }
                if result == AuditResult::Material {
                    let cause = with_reason(
                        phrase!(
                            "material audit finding on {item}",
                            "anomalie significative relevée à l'audit sur {item}"
                        ),
                        note,
                    );
                    self.add_incident(cause, at);
                    self.harmful.insert(item);
                }
            }
        }
    }

    /// An incident costs a level, the streak, and the eval runs so far.
    fn add_incident(&mut self, wording: Phrase, at: Timestamp) {
        if self.level > Level::A0 {
            self.move_to(self.level.below(), wording.clone(), at);
        }
        self.incidents.push(Incident {
            at,
            cause: wording.to_string(),
            wording,
        });
        self.runs.invalidate();
        self.break_streak(at);
    }

    fn move_to(&mut self, level: Level, wording: Phrase, at: Timestamp) {
        self.level = level;
        self.clean_since = Some(at);
        self.audit = None;
        self.history.push(Step {
            level,
            at,
            cause: wording.to_string(),
            wording,
        });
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

fn with_reason(what: Phrase, reason: Option<String>) -> Phrase {
    match reason {
        Some(reason) => phrase!("{what}: {reason}", "{what:#} : {reason}"),
        None => what,
    }
}
