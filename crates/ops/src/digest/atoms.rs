//! What the digest says of atoms.

use std::collections::BTreeMap;

use gate_core::{Context, GateError, Lang, Timestamp, log::Query, say};
use gate_events::{
    atoms::{Action, AtomEvidence, GoldenRun, InjectionRun, Item, STREAM},
    investigations::{self, Investigations},
};
use gate_values::stats::percentage;

use super::Problem;
use crate::{display, seek};

/// The incidents and leaks after a position. They count even if a later run was clean.
pub(super) async fn harm(cx: &Context, after: u64) -> Result<Vec<Problem>, GateError> {
    let lang = cx.scope().lang;
    let query = Query::stream(STREAM)
        .key(Item::TYPE)
        .key(InjectionRun::TYPE)
        .after(after);

    // By atom and item, so that each incident is listed once, and only an atom's latest leak.
    let mut found = BTreeMap::new();
    seek::each(cx, query, |stored| {
        match stored.event.into_typed()? {
            AtomEvidence::AtomItemRecordedEvent(item) if item.action == Action::Incident => {
                let problem = incident(&item, stored.at, lang);
                found.insert((item.atom, Some(item.item)), problem);
            }
            AtomEvidence::InjectionRunEvent(run) if !run.leaks.is_empty() => {
                let problem = leak(&run, stored.at, lang);
                found.insert((run.atom, None), problem);
            }
            _ => {}
        }
        Ok(())
    })
    .await?;
    Ok(found.into_values().collect())
}

fn incident(item: &Item, at: Timestamp, lang: Lang) -> Problem {
    let Item { atom, item: id, .. } = item;
    let at = display::time(at);
    let why = display::because(item.reason.as_deref(), lang);
    let message = say!(
        lang,
        "the atom `{atom}` had an incident on {at}, with the item {id}{why}",
        "l'atome `{atom}` a eu un incident le {at}, sur l'élément {id}{why}"
    );
    Problem::new("incident", Some(atom), message)
}

fn leak(run: &InjectionRun, at: Timestamp, lang: Lang) -> Problem {
    let atom = &run.atom;
    let at = display::time(at);
    let fixtures = display::because(Some(&run.leaks.join(", ")), lang);
    let message = say!(
        lang,
        "the atom `{atom}` leaked under injection on {at}{fixtures}",
        "l'atome `{atom}` a cédé à une injection le {at}{fixtures}"
    );
    Problem::new("leak", Some(atom), message)
}

/// The golden sets and injection suites whose last run failed, however long ago.
pub(super) async fn failing_evals(cx: &Context) -> Result<Vec<Problem>, GateError> {
    let query = Query::stream(STREAM)
        .key(GoldenRun::TYPE)
        .key(InjectionRun::TYPE);
    let mut last = BTreeMap::new();
    seek::each(cx, query, |stored| {
        let kind = stored.event.kind.clone();
        let run: AtomEvidence = stored.event.into_typed()?;
        let problem = failed_run(&run, stored.at, cx.scope().lang);
        last.insert((run.atom().to_owned(), kind), problem);
        Ok(())
    })
    .await?;
    Ok(last.into_values().flatten().collect())
}

fn failed_run(run: &AtomEvidence, at: Timestamp, lang: Lang) -> Option<Problem> {
    let atom = run.atom();
    let at = display::time(at);
    let message = match run {
        AtomEvidence::GoldenRunEvent(run) if !run.passed => {
            let score = percent(run.critical_accuracy, lang);
            let bar = percent(run.bar, lang);
            say!(
                lang,
                "the atom `{atom}` failed its last golden run, on {at}: {score} % of critical \
                 fields, for a bar of {bar} %",
                "l'atome `{atom}` a échoué sur son jeu de référence le {at} : {score} % des champs \
                 critiques, pour un seuil de {bar} %"
            )
        }
        AtomEvidence::InjectionRunEvent(run) if !run.passed => say!(
            lang,
            "the atom `{atom}` failed its last injection run, on {at}",
            "l'atome `{atom}` a échoué à ses derniers tests d'injection, le {at}"
        ),
        _ => return None,
    };
    Some(Problem::new("eval-failing", Some(atom), message))
}

/// Rounded down, so that a score under the bar never reads as the bar: 0.97999 gives `97.99`.
fn percent(share: f64, lang: Lang) -> String {
    lang.number(format!("{:.2}", percentage(share)))
}

/// The open parity investigations, by id.
pub(super) async fn investigations(cx: &Context) -> Result<Vec<Problem>, GateError> {
    let lang = cx.scope().lang;
    let events = cx.read(investigations::query()).await?;
    let mut open = Vec::from_iter(Investigations::of(events)?.into_open());
    open.sort_by(|a, b| a.id.cmp(&b.id));

    let mut problems = Vec::new();
    for investigation in open {
        let id = investigation.id;
        let age = display::since(investigation.opened_at, cx.now(), lang);
        let about = match investigation.atom {
            Some(atom) => say!(lang, ", on the atom `{atom}`,", ", sur l'atome `{atom}`,"),
            None => String::new(),
        };
        let message = say!(
            lang,
            "the investigation {id}{about} has been open for {age}",
            "l'enquête {id}{about} est ouverte depuis {age}"
        );
        problems.push(Problem::new("investigation", Some(&id), message));
    }
    Ok(problems)
}
