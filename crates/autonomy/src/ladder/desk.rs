//! What people do to an atom: add it, record its items, audit it and promote it.
//!
//! Each function reads the log through a context. Those that write return a [`Change`] for an engine to commit.

use gate_core::{Change, Context, Event, GateError, did_you_mean};
use gate_events::atoms::{self, AtomEvidence, Item};
use serde::Serialize;

use super::{
    Audit, AuditResult, Bar, Need, Standing, audit, career::Career, dossier, event::LadderEvent,
    months::Window, needs, standing::Surroundings,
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

/// Adds an atom at A0, or changes whether it is reversible. With `None`, a new atom is not, and a known one stays as it is.
pub async fn add(
    cx: Context,
    atom: &str,
    reversible: Option<bool>,
    by: &str,
) -> Result<Change<Standing>, GateError> {
    let career = Career::find(&cx, atom)
        .await?
        .map_or_else(|| Career::named(atom), Ok)?;
    let (reversible, by) = (reversible.unwrap_or(career.reversible), person(by)?);
    let is_news = !career.added || reversible != career.reversible;
    let added = is_news.then(|| LadderEvent::Added {
        atom: career.name.clone(),
        reversible,
        by,
    });
    write(&cx, career, added, |standing| standing).await
}

/// Sets the accuracy that the ladder asks of an atom, whatever bar its golden runs give themselves.
pub async fn set_bar(
    cx: Context,
    atom: &str,
    bar: Bar,
    by: &str,
) -> Result<Change<Standing>, GateError> {
    let (career, by) = (Career::read(&cx, atom).await?, person(by)?);
    let set = (bar != career.evals.bar).then(|| LadderEvent::BarSet {
        atom: career.name.clone(),
        bar,
        by,
    });
    write(&cx, career, set, |standing| standing).await
}

/// Records an operator's word on an item, which is marked as manual.
pub async fn record(cx: Context, mut item: Item) -> Result<Change<Recorded>, GateError> {
    let career = Career::read(&cx, &item.atom).await?;
    (item.atom, item.item, item.manual) = (
        career.name.clone(),
        name::checked("the item's id", &item.item)?,
        true,
    );
    let counted = !career.knows(&item.item, item.action);
    let event = counted.then_some(AtomEvidence::AtomItemRecordedEvent(item));
    write(&cx, career, event, |standing| Recorded {
        counted,
        standing,
    })
    .await
}

/// Moves an atom up one level, if nothing is missing.
pub async fn promote(cx: Context, atom: &str, by: &str) -> Result<Change<Promotion>, GateError> {
    let (career, by) = (Career::read(&cx, atom).await?, person(by)?);
    let before = Surroundings::read(&cx).await?.standing(&career)?;
    let (Some(to), Some(verification), []) = (
        before.next,
        before.verification.clone(),
        before.missing.as_slice(),
    ) else {
        return Ok(Change::new(Promotion {
            promoted: false,
            standing: before,
        }));
    };
    let dossier = dossier::write(&career, &Window::of(&career, cx.now()), to)?;
    let promoted = LadderEvent::Promoted {
        atom: before.name,
        from: before.level,
        to,
        by,
        verification,
        dossier,
    };
    // The warnings are about the verdict that was just used.
    let told = |standing| Promotion {
        promoted: true,
        standing: Standing {
            warnings: before.warnings,
            ..standing
        },
    };
    write(&cx, career, [promoted], told).await
}

/// Draws the audit's sample, once. Until the atom has its three clean months at A2, the standing has no audit.
pub async fn draw(cx: Context, atom: &str) -> Result<Change<Standing>, GateError> {
    let career = Career::read(&cx, atom).await?;
    let window = Window::of(&career, cx.now());
    let is_due = window.is_complete() && Audit::current(&career, &window).is_none();
    let drawn = is_due.then(|| audit::draw(&career.name, &window));
    write(&cx, career, drawn, |standing| standing).await
}

/// Records what an auditor found in an item of the sample. A result can be made worse, and never better.
pub async fn audit(
    cx: Context,
    atom: &str,
    item: &str,
    result: AuditResult,
    by: &str,
    note: Option<&str>,
) -> Result<Change<Standing>, GateError> {
    let (career, item, by) = (Career::read(&cx, atom).await?, item.trim(), person(by)?);
    let Some(audit) = &career.audit else {
        let atom = name::quoted(&career.name);
        return Err(GateError::Input(format!(
            "no audit is open: `gate atom audit {atom}` draws one, and `gate atom record {atom} incident --item ID` records harm"
        )));
    };
    let Some(sampled) = audit.sample.iter().find(|sampled| sampled.item == item) else {
        let hint = did_you_mean(
            item,
            audit.sample.iter().map(|sampled| sampled.item.as_str()),
        );
        return Err(GateError::Input(format!(
            "`{item}` is not in the sample; {hint}"
        )));
    };
    if let Some(worse) = sampled.result.filter(|known| *known > result) {
        return Err(GateError::Input(format!(
            "`{item}` already has a {} finding, which stays",
            worse.as_str()
        )));
    }
    let event = (sampled.result != Some(result)).then(|| LadderEvent::Audited {
        atom: career.name.clone(),
        item: item.to_owned(),
        result,
        by,
        note: note.map(str::to_owned),
    });
    write(&cx, career, event, |standing| standing).await
}

/// What a verifier is given before a promotion. While evidence is missing, there is only the standing, which says what.
pub async fn brief(cx: &Context, atom: &str) -> Result<Result<Brief, Standing>, GateError> {
    let career = Career::read(cx, atom).await?;
    let (from, window) = (career.level, Window::of(&career, cx.now()));
    let to = from.above().ok_or_else(|| dossier::at_the_top(&career))?;
    if !needs::evidence(&career, &window, to).is_empty() {
        let mut standing = Surroundings::read(cx).await?.standing(&career)?;
        standing
            .missing
            .retain(|missing| missing.need != Need::Verdict);
        return Ok(Err(standing));
    }
    let claim = format!(
        "The atom meets every condition that its dossier lists, and may go from {from} to {to}."
    );
    let dossier = dossier::write(&career, &window, to)?;
    Ok(Ok(
        Brief::of_dossier(&career.name, claim, dossier).authors(career.authors)
    ))
}

/// The change that appends these events, with the standing that they lead to.
async fn write<T>(
    cx: &Context,
    mut career: Career,
    events: impl IntoIterator<Item = impl Serialize>,
    told: impl FnOnce(Standing) -> T,
) -> Result<Change<T>, GateError> {
    let mut written = Vec::new();
    for event in events {
        let event = Event::from_typed(&event)?.keyed([atoms::key(&career.name)]);
        career.apply(event.clone(), cx.now())?;
        written.push((atoms::STREAM.to_owned(), event));
    }
    let mut change = Change::new(told(Surroundings::read(cx).await?.standing(&career)?));
    change.events = written;
    Ok(change)
}

fn person(name: &str) -> Result<String, GateError> {
    name::checked("the person's name", name)
}
