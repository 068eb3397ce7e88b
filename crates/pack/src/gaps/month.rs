//! The gaps of the month as a whole, and of the snapshot that its invoices come from.

use gate_core::say;

use super::{Gap, Gaps};
use crate::{books::Books, entry::checks, sections::Contents};

pub(super) fn gaps(pack: &Contents<'_>) -> Vec<Gap> {
    let lang = pack.lang;
    let mut gaps = Gaps::about(pack.period.month.name(lang));

    if !pack.is_finished() {
        let message = say!(
            lang,
            "The month is not over, so this pack is provisional.",
            "Le mois n'est pas terminé\u{a0}: ce dossier est provisoire."
        );
        gaps.add(Gap::UNFINISHED_MONTH, message);
    }
    let has_records = pack
        .entries
        .iter()
        .any(|entry| pack.period.holds(entry.at) || entry.check().is_some());
    if !has_records {
        let message = say!(
            lang,
            "The journal holds nothing for this month.",
            "Le journal ne contient rien pour ce mois."
        );
        gaps.add(Gap::EMPTY_MONTH, message);
    }
    if pack.left_out.unassigned_checks > 0 {
        let message = say!(
            lang,
            "Some checks of the month name no project, and are left out. They may be this one's.",
            "Des contrôles du mois ne désignent aucun projet et ont été écartés. Ils peuvent \
             relever de celui-ci."
        );
        gaps.add("unassigned-checks", message);
    }
    if pack.books.is_none() {
        let message = say!(
            lang,
            "No snapshot of the books is available, so no invoice could be listed.",
            "Aucun instantané des comptes n'est disponible\u{a0}: les factures n'ont pas pu être \
             listées."
        );
        gaps.add("no-snapshot", message);
    }
    if !checks(pack.entries).any(|check| check.is_of_tax_return() && pack.concerns(check)) {
        let message = say!(
            lang,
            "No tax return was checked. None may have been due.",
            "Aucune déclaration fiscale n'a été contrôlée. Il se peut qu'aucune n'ait été due."
        );
        gaps.add("no-fiscal-sheet", message);
    }
    if let Some(books) = pack.books {
        add_snapshot_gaps(&mut gaps, books, pack);
    }
    gaps.found
}

fn add_snapshot_gaps(gaps: &mut Gaps, books: &Books, pack: &Contents<'_>) {
    let lang = pack.lang;
    if books.is_fallback {
        let message = say!(
            lang,
            "The last snapshot that was checked can no longer be read, so the invoices come from \
             an older one.",
            "Le dernier instantané contrôlé n'est plus lisible\u{a0}: les factures viennent d'un \
             instantané antérieur."
        );
        gaps.add("older-snapshot", message);
    }
    match books.checked_at {
        None => {
            let message = say!(
                lang,
                "The invoices come from a snapshot that no check of this month has read.",
                "Les factures viennent d'un instantané qu'aucun contrôle de ce mois n'a lu."
            );
            gaps.add("unchecked-snapshot", message);
        }
        Some(at) if pack.is_finished() && at < pack.period.end => {
            let message = say!(
                lang,
                "The snapshot was taken before the month ended, so later invoices and payments \
                 are missing.",
                "L'instantané précède la fin du mois\u{a0}: les factures et règlements ultérieurs \
                 n'y figurent pas."
            );
            gaps.add("early-snapshot", message);
        }
        Some(_) => {}
    }
    if books.snapshot.all_invoices().next().is_none() {
        let message = say!(
            lang,
            "The snapshot holds no invoice of any month. It may have been taken without the right \
             to see them.",
            "L'instantané ne contient aucune facture, d'aucun mois. Il a pu être pris sans le \
             droit de les voir."
        );
        gaps.add("empty-snapshot", message);
    }
    for why in &books.snapshot.warnings {
        let message = say!(
            lang,
            "The snapshot may be incomplete: {why}",
            "L'instantané est peut-être incomplet\u{a0}: {why}"
        );
        gaps.add("partial-snapshot", message);
    }
}
