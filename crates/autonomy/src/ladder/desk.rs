//! What people do to an atom: add it, record its items, audit it and promote it.
//!
//! Each function reads the log through a context. Those that write return a [`Change`] for an
//! engine to commit.

use gate_core::{Change, Context, Event, GateError, Verdict, did_you_mean};
use gate_events::atoms::{self, AtomEvidence, Item};
use serde::Serialize;

use super::{
    Audit, AuditResult, Bar, Need, Sampled, Standing, audit, dossier, event::LadderEvent,
    months::CleanMonths, needs, standing::SharedState, state::AtomState,
};
use crate::{name, verification::Brief};

/// What came of asking for a promotion.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Promotion {
    /// Whether the atom went up a level.
    pub promoted: bool,
    /// Where it stands now.
    #[serde(flatten)]
    pub standing: Standing,
}

impl Promotion {
    /// `Pass` if the atom went up a level, else `Fail`.
    pub fn verdict(&self) -> Verdict {
        if self.promoted {
            Verdict::Pass
        } else {
            Verdict::Fail
        }
    }
}

/// What came of recording an item.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Recorded {
    /// False if the item had been counted before.
    pub counted: bool,
    /// Where the atom stands now.
    #[serde(flatten)]
    pub standing: Standing,
}

/// Adds an atom at A0, or changes whether it is reversible. With `None`, a new atom is not, and a
/// known one stays as it is.
pub async fn add(
    cx: Context,
    atom: &str,
    reversible: Option<bool>,
    by: &str,
) -> Result<Change<Standing>, GateError> {
    let state = match AtomState::find(&cx, atom).await? {
        Some(state) => state,
        None => AtomState::new(atom)?,
    };
    let by = person(by)?;
    let reversible = reversible.unwrap_or(state.reversible);
    if state.added && reversible == state.reversible {
        return unchanged(&cx, &state).await;
    }
    let atom = state.name.clone();
    append(
        &cx,
        state,
        LadderEvent::Added {
            atom,
            reversible,
            by,
        },
    )
    .await
}

/// Sets the accuracy that the ladder asks of an atom, whatever bar its golden runs give themselves.
pub async fn set_bar(
    cx: Context,
    atom: &str,
    bar: Bar,
    by: &str,
) -> Result<Change<Standing>, GateError> {
    let state = AtomState::read(&cx, atom).await?;
    let by = person(by)?;
    if bar == state.runs.bar {
        return unchanged(&cx, &state).await;
    }
    let atom = state.name.clone();
    append(&cx, state, LadderEvent::BarSet { atom, bar, by }).await
}

/// Records an item that an operator enters by hand. It is marked as manual.
pub async fn record(cx: Context, mut item: Item) -> Result<Change<Recorded>, GateError> {
    let state = AtomState::read(&cx, &item.atom).await?;
    item.atom = state.name.clone();
    item.item = name::checked("the item's id", &item.item)?;
    item.manual = true;

    let counted = !state.has_counted(&item.item, item.action);
    let change = if counted {
        append(&cx, state, AtomEvidence::AtomItemRecordedEvent(item)).await?
    } else {
        unchanged(&cx, &state).await?
    };
    Ok(change.map(|standing| Recorded { counted, standing }))
}

/// Moves an atom up one level, if nothing is missing.
pub async fn promote(cx: Context, atom: &str, by: &str) -> Result<Change<Promotion>, GateError> {
    let state = AtomState::read(&cx, atom).await?;
    let by = person(by)?;
    let before = standing_of(&cx, &state).await?;
    let (to, verification) = match (before.next, &before.verification) {
        (Some(to), Some(verification)) if before.missing.is_empty() => (to, verification.clone()),
        _ => {
            return Ok(Change::new(Promotion {
                promoted: false,
                standing: before,
            }));
        }
    };

    let event = LadderEvent::Promoted {
        atom: before.name,
        from: before.level,
        to,
        by,
        verification,
        dossier: dossier::write(&state, &CleanMonths::of(&state, cx.now()), to)?,
    };
    let mut change = append(&cx, state, event).await?;
    // The warnings to show are those about the verdict that was just used.
    change.value.warnings = before.warnings;
    Ok(change.map(|standing| Promotion {
        promoted: true,
        standing,
    }))
}

/// Draws the audit's sample, once. Until the atom has its three clean months at A2, the standing
/// has no audit.
pub async fn draw(cx: Context, atom: &str) -> Result<Change<Standing>, GateError> {
    let state = AtomState::read(&cx, atom).await?;
    let months = CleanMonths::of(&state, cx.now());
    if !months.is_complete() || Audit::current(&state, &months).is_some() {
        return unchanged(&cx, &state).await;
    }
    let event = audit::draw(&state.name, &months);
    append(&cx, state, event).await
}

/// Records what an auditor found in an item of the sample. A result can be made worse, and never
/// better.
pub async fn audit(
    cx: Context,
    atom: &str,
    item: &str,
    result: AuditResult,
    by: &str,
    note: Option<&str>,
) -> Result<Change<Standing>, GateError> {
    let state = AtomState::read(&cx, atom).await?;
    let item = item.trim();
    let by = person(by)?;

    match sampled(&state, item)?.result {
        Some(known) if known > result => {
            return Err(GateError::Input(format!(
                "`{item}` already has a {} finding, which stays",
                known.as_str()
            )));
        }
        Some(known) if known == result => return unchanged(&cx, &state).await,
        _ => {}
    }

    let event = LadderEvent::Audited {
        atom: state.name.clone(),
        item: item.to_owned(),
        result,
        by,
        note: note.map(str::to_owned),
    };
    append(&cx, state, event).await
}

fn sampled<'a>(state: &'a AtomState, item: &str) -> Result<&'a Sampled, GateError> {
    let Some(audit) = &state.audit else {
        let atom = name::quoted(&state.name);
        return Err(GateError::Input(format!(
            "no audit is open: `gate atom audit {atom}` draws one, and `gate atom record {atom} \
             incident --item ID` records harm"
        )));
    };
    if let Some(sampled) = audit.sample.iter().find(|sampled| sampled.item == item) {
        return Ok(sampled);
    }
    let items = audit.sample.iter().map(|sampled| sampled.item.as_str());
    let hint = did_you_mean(item, items);
    Err(GateError::Input(format!(
        "`{item}` is not in the sample; {hint}"
    )))
}

/// What a verifier is given before a promotion. While evidence is missing, there is only the
/// standing, which says what.
pub async fn brief(cx: &Context, atom: &str) -> Result<Result<Brief, Standing>, GateError> {
    let state = AtomState::read(cx, atom).await?;
    let to = state.next_level()?;
    let months = CleanMonths::of(&state, cx.now());
    if !needs::evidence(&state, &months, to).is_empty() {
        let mut standing = standing_of(cx, &state).await?;
        standing
            .missing
            .retain(|missing| missing.need != Need::Verdict);
        return Ok(Err(standing));
    }

    let claim = format!(
        "The atom meets every condition that its dossier lists, and may go from {} to {to}.",
        state.level
    );
    let dossier = dossier::write(&state, &months, to)?;
    let brief = Brief::of_dossier(&state.name, claim, dossier);
    Ok(Ok(brief.authors(state.authors)))
}

/// The change that appends an event, with the standing that it leads to.
async fn append(
    cx: &Context,
    mut state: AtomState,
    event: impl Serialize,
) -> Result<Change<Standing>, GateError> {
    let event = Event::from_typed(&event)?.keyed([atoms::key(&state.name)]);
    state.apply(event.clone(), cx.now())?;

    let mut change = Change::new(standing_of(cx, &state).await?);
    change.events.push((atoms::STREAM.to_owned(), event));
    Ok(change)
}

async fn unchanged(cx: &Context, state: &AtomState) -> Result<Change<Standing>, GateError> {
    standing_of(cx, state).await.map(Change::new)
}

async fn standing_of(cx: &Context, state: &AtomState) -> Result<Standing, GateError> {
    SharedState::read(cx).await?.standing(state)
}

fn person(name: &str) -> Result<String, GateError> {
    name::checked("the person's name", name)
}
