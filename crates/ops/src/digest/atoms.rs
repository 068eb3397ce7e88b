//! What the digest says of atoms.

use std::collections::BTreeMap;

use gate_core::{Context, GateError, Lang, Timestamp, log::Query, say};
use gate_events::{
    atoms::{Action, AtomEvidence, GoldenRun, InjectionRun, Item, STREAM},
    investigations::{self, Investigations},
};

use super::Problem;
use crate::{seek, words};

const GOLDEN: &str = GoldenRun::TYPE;
const INJECTION: &str = InjectionRun::TYPE;

/// The incidents and leaks after a position. They count even if a later run was clean.
pub(super) async fn harm(cx: &Context, after: u64) -> Result<Vec<Problem>, GateError> {
    let (lang, mut found) = (cx.scope().lang, BTreeMap::new());
    seek::each(
        cx,
        Query::stream(STREAM)
            .key(Item::TYPE)
            .key(INJECTION)
            .after(after),
        |stored| {
            let at = words::time(stored.at);
            match stored.event.into_typed()? {
                AtomEvidence::AtomItemRecordedEvent(Item {
                    action: Action::Incident,
                    atom,
                    item,
                    reason,
                    ..
                }) => {
                    let why = words::because(reason.as_deref(), lang);
                    let message = say!(
                        lang,
                        "the atom `{atom}` had an incident on {at}, with the item {item}{why}",
                        "l'atome `{atom}` a eu un incident le {at}, sur l'élément {item}{why}"
                    );
                    found.insert(
                        (atom.clone(), Some(item)),
                        Problem::new("incident", Some(&atom), message),
                    );
                }
                AtomEvidence::InjectionRunEvent(InjectionRun { atom, leaks, .. })
                    if !leaks.is_empty() =>
                {
                    let fixtures = words::because(Some(&leaks.join(", ")), lang);
                    let message = say!(
                        lang,
                        "the atom `{atom}` leaked under injection on {at}{fixtures}",
                        "l'atome `{atom}` a cédé à une injection le {at}{fixtures}"
                    );
                    found.insert(
                        (atom.clone(), None),
                        Problem::new("leak", Some(&atom), message),
                    );
                }
                _ => {}
            }
            Ok(())
        },
    )
    .await?;
    Ok(found.into_values().collect())
}

/// The golden sets and injection suites whose last run failed, however long ago.
pub(super) async fn failing_evals(cx: &Context) -> Result<Vec<Problem>, GateError> {
    let mut last = BTreeMap::new();
    seek::each(
        cx,
        Query::stream(STREAM).key(GOLDEN).key(INJECTION),
        |stored| {
            let (kind, run): (_, AtomEvidence) =
                (stored.event.kind.clone(), stored.event.into_typed()?);
            last.insert(
                (run.atom().to_owned(), kind),
                failure(&run, stored.at, cx.scope().lang),
            );
            Ok(())
        },
    )
    .await?;
    Ok(last.into_values().flatten().collect())
}

fn failure(run: &AtomEvidence, at: Timestamp, lang: Lang) -> Option<Problem> {
    let (atom, at) = (run.atom(), words::time(at));
    let message = match run {
        AtomEvidence::GoldenRunEvent(GoldenRun {
            passed: false,
            critical_accuracy,
            bar,
            ..
        }) => {
            // Rounded down, so that a score under the bar never reads as the bar.
            let percent =
                |share: &f64| lang.number(format!("{:.2}", gate_values::stats::percentage(*share)));
            let [score, bar] = [critical_accuracy, bar].map(percent);
            say!(
                lang,
                "the atom `{atom}` failed its last golden run, on {at}: {score} % of critical fields, for a bar of {bar} %",
                "l'atome `{atom}` a échoué sur son jeu de référence le {at} : {score} % des champs critiques, pour un \
                 seuil de {bar} %"
            )
        }
        AtomEvidence::InjectionRunEvent(InjectionRun { passed: false, .. }) => say!(
            lang,
            "the atom `{atom}` failed its last injection run, on {at}",
            "l'atome `{atom}` a échoué à ses derniers tests d'injection, le {at}"
        ),
        _ => return None,
    };
    Some(Problem::new("eval-failing", Some(atom), message))
}

pub(super) async fn investigations(cx: &Context) -> Result<Vec<Problem>, GateError> {
    let lang = cx.scope().lang;
    let open: BTreeMap<_, _> = Investigations::of(cx.read(investigations::query()).await?)?
        .into_open()
        .map(|open| (open.id, (open.opened_at, open.atom)))
        .collect();
    let problem = |(id, (at, atom)): (String, (Timestamp, Option<String>))| {
        let age = words::since(at, cx.now(), lang);
        let about = atom
            .map(|atom| say!(lang, ", on the atom `{atom}`,", ", sur l'atome `{atom}`,"))
            .unwrap_or_default();
        let message = say!(
            lang,
            "the investigation {id}{about} has been open for {age}",
            "l'enquête {id}{about} est ouverte depuis {age}"
        );
        Problem::new("investigation", Some(&id), message)
    };
    Ok(open.into_iter().map(problem).collect())
}
