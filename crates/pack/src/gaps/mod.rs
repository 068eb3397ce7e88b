//! What a pack should hold and does not, and what was left open.

mod invoice;

use std::collections::BTreeMap;

use gate_core::say;
use serde::Serialize;

pub(crate) use invoice::of_invoice;

use crate::{
    books::is_drill,
    files::State,
    sections::{Contents, approvals},
    select::BOOK_GATES,
    words,
};

/// Evidence that is missing from a pack, or a matter left open.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Gap {
    /// A fixed name, such as `no-source`.
    pub kind: &'static str,
    /// The invoice, check or file concerned.
    pub subject: String,
    /// What is missing, in the pack's language.
    pub message: String,
}

type Lack = (&'static str, String);

pub(crate) fn of(pack: &Contents<'_>) -> Vec<Gap> {
    let month = of_month(pack)
        .into_iter()
        .map(|lack| (pack.period.month.name(pack.lang), lack));
    let invoices = pack.trails.iter().flat_map(|trail| {
        of_invoice(trail, pack)
            .into_iter()
            .map(|lack| (trail.invoice.reference.clone(), lack))
    });
    let gap = |(subject, (kind, message)): (String, Lack)| Gap {
        kind,
        subject: pack.secrets.mask(&subject).into(),
        message: pack.secrets.mask(&message).into(),
    };
    month
        .chain(of_checks(pack))
        .chain(left_open(pack))
        .chain(invoices)
        .chain(of_files(pack))
        .map(gap)
        .collect()
}

fn of_month(pack: &Contents<'_>) -> Vec<Lack> {
    let (lang, mut lacks) = (pack.lang, Vec::new());
    let mut lack = |is_so: bool, kind, english: &str, french| {
        lacks.extend(is_so.then(|| (kind, lang.pick(english, french).to_owned())))
    };
    lack(
        !pack.is_finished(),
        "unfinished-month",
        "The month is not over, so this pack is provisional.",
        "Le mois n'est pas terminé\u{a0}: ce dossier est provisoire.",
    );
    lack(
        !pack
            .entries
            .iter()
            .any(|entry| pack.period.holds(entry.at) || entry.gate().is_some()),
        "empty-month",
        "The journal holds nothing for this month.",
        "Le journal ne contient rien pour ce mois.",
    );
    lack(
        pack.left_out.unassigned_checks > 0,
        "unassigned-checks",
        "Some checks of the month name no project, and are left out. They may be this one's.",
        "Des contrôles du mois ne désignent aucun projet et ont été écartés. Ils peuvent relever de celui-ci.",
    );
    lack(
        pack.books.is_none(),
        "no-snapshot",
        "No snapshot of the books is available, so no invoice could be listed.",
        "Aucun instantané des comptes n'est disponible\u{a0}: les factures n'ont pas pu être listées.",
    );
    lack(
        !pack
            .entries
            .iter()
            .any(|entry| entry.is_check_of(&["parity", "filing"]) && pack.concerns(entry)),
        "no-fiscal-sheet",
        "No tax return was checked. None may have been due.",
        "Aucune déclaration fiscale n'a été contrôlée. Il se peut qu'aucune n'ait été due.",
    );
    let Some(books) = pack.books else {
        return lacks;
    };
    lack(
        books.is_fallback,
        "older-snapshot",
        "The last snapshot that was checked can no longer be read, so the invoices come from an older one.",
        "Le dernier instantané contrôlé n'est plus lisible\u{a0}: les factures viennent d'un instantané antérieur.",
    );
    lack(
        books.checked_at.is_none(),
        "unchecked-snapshot",
        "The invoices come from a snapshot that no check of this month has read.",
        "Les factures viennent d'un instantané qu'aucun contrôle de ce mois n'a lu.",
    );
    lack(
        books
            .checked_at
            .is_some_and(|at| pack.is_finished() && at < pack.period.end),
        "early-snapshot",
        "The snapshot was taken before the month ended, so later invoices and payments are missing.",
        "L'instantané précède la fin du mois\u{a0}: les factures et règlements ultérieurs n'y figurent pas.",
    );
    lack(
        books.snapshot.all_invoices().next().is_none(),
        "empty-snapshot",
        "The snapshot holds no invoice of any month. It may have been taken without the right to see them.",
        "L'instantané ne contient aucune facture, d'aucun mois. Il a pu être pris sans le droit de les voir.",
    );
    let warning = |why| {
        say!(
            lang,
            "The snapshot may be incomplete: {why}",
            "L'instantané est peut-être incomplet\u{a0}: {why}"
        )
    };
    lacks.extend(
        books
            .snapshot
            .warnings
            .iter()
            .map(|why| ("partial-snapshot", warning(why))),
    );
    lacks
}

/// A check that failed and then passed is no gap. A rewriting of the books stays one, whatever came after.
fn of_checks(pack: &Contents<'_>) -> Vec<(String, Lack)> {
    let lang = pack.lang;
    let mut last = BTreeMap::new();
    for check in pack
        .entries
        .iter()
        .filter(|entry| entry.is_check_of(&BOOK_GATES) && pack.concerns(entry))
    {
        let before = check.input("before").map(|file| file.digest);
        let about = ["/gate", "/summary/account", "/settings/declaration"]
            .map(|pointer| check.text(pointer));
        // A check that could not be made names no account, and any later one makes up for it.
        last.remove(&([about[0], "", about[2]], None, before));
        last.insert((about, check.days(), before), check);
    }
    let missing = ["numbering", "reconcile"]
        .into_iter()
        .filter(|gate| !last.values().any(|it| it.gate() == Some(gate)));
    let not_run = lang.pick(
        "This check was not made for the month.",
        "Ce contrôle n'a pas été fait pour le mois.",
    );
    let missing = missing.map(|gate| {
        (
            words::gate(gate, lang).to_owned(),
            ("check-missing", not_run.to_owned()),
        )
    });
    let failed = last
        .values()
        .filter(|check| !check.verdict().proceeds())
        .map(|check| {
            let (when, result) = (
                pack.time(check.at),
                words::verdict(check.verdict(), lang).text,
            );
            let message = say!(
                lang,
                "Result on {when}: {result}.",
                "Résultat du {when}\u{a0}: {result}."
            );
            (
                words::gate(check.text("/gate"), lang).to_owned(),
                ("check-failed", message),
            )
        });
    missing.chain(failed).collect()
}

fn left_open(pack: &Contents<'_>) -> Vec<(String, Lack)> {
    let (lang, mut open) = (pack.lang, BTreeMap::new());
    for entry in pack.entries {
        let (when, investigation) = (pack.time(entry.at), entry.text("/investigationId"));
        match entry.kind() {
            "InvestigationOpenedEvent" => {
                let message = say!(
                    lang,
                    "The difference found on {when} between a prepared return and the filed one is still unexplained.",
                    "L'écart relevé le {when} entre une déclaration préparée et celle déposée reste inexpliqué."
                );
                open.insert(investigation, ("open-investigation", message))
            }
            "InvestigationClosedEvent" => open.remove(investigation),
            _ if is_drill(entry) && entry.event.get("passed") == Some(&true.into()) => {
                open.remove(entry.text("/duty"))
            }
            _ if is_drill(entry) => {
                let message = say!(
                    lang,
                    "The drill of {when} failed.",
                    "L'exercice du {when} a échoué."
                );
                open.insert(entry.text("/duty"), ("drill-failed", message))
            }
            _ => None,
        };
    }
    for (request, _) in approvals::all(pack.entries)
        .into_iter()
        .filter(|(_, decision)| decision.is_none())
    {
        let when = pack.time(request.at);
        let message = say!(
            lang,
            "The approval requested on {when} has no answer.",
            "La demande d'approbation du {when} est sans réponse."
        );
        open.insert(request.text("/requestId"), ("open-request", message));
    }
    let label = |kind| match kind {
        "open-investigation" => lang.pick("Investigation", "Enquête"),
        "open-request" => lang.pick("Request", "Demande"),
        _ => lang.pick("Drill", "Exercice"),
    };
    open.into_iter()
        .map(|(name, lack)| (format!("{} {name}", label(lack.0)), lack))
        .collect()
}

fn of_files<'a>(pack: &'a Contents<'_>) -> impl Iterator<Item = (String, Lack)> + 'a {
    pack.copies.values().filter_map(|copy| {
        let kind = match copy.state {
            State::Exact(_) => return None,
            State::Masked(_) => "file-masked",
            State::Withheld => "file-withheld",
            State::Lost => "file-lost",
        };
        Some((
            copy.name.clone(),
            (kind, copy.state.remark(pack.lang)?.to_owned()),
        ))
    })
}
