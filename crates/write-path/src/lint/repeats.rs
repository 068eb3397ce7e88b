//! A customer's invoice or a third party that looks like one that is there.

use gate_core::say;

use super::{
    Linter,
    credits::Credited,
    dated::{Dated, WITHIN_A_WEEK},
    rules::{DUPLICATE_PARTY, REPEATED_INVOICE},
};
use crate::{
    projection::{Party, compact},
    wording::shortened,
};

/// Rent differs by its date, and instalments of one day by their wording.
pub(super) fn check_invoices<'p>(linter: &mut Linter<'_, '_, 'p>, credited: &Credited<'p>) {
    let books = linter.books;
    let lang = linter.lang;
    let mut earlier = Dated::new();
    for invoice in books.invoices() {
        let total = invoice.billed();
        if invoice.is_bill(books.profile) || total.is_zero() || credited.is_cancelled(invoice) {
            continue;
        }

        let cells = &invoice.cells;
        let lines = invoice.lines.iter();
        let mut wording = Vec::from_iter(lines.map(|line| compact(line.text("description"))));
        wording.sort_unstable();
        let source = books.source_of(invoice).map(|source| &source.key);
        let key = (
            books.firm_id(cells),
            cells.text("type"),
            source,
            total,
            wording,
        );
        let day = linter.day(cells);

        if let Some(step) = invoice.step
            && cells.is_set("date")
            && let Some(first) = earlier.near(&key, day, WITHIN_A_WEEK)
        {
            let customer = shortened(&books.party_name(cells));
            let total = lang.number(invoice.billed());
            let what = say!(
                lang,
                "bills {customer} {total} for the same lines as {first}, in the same week",
                "facture {total} à {customer} pour les mêmes lignes que {first}, la même semaine"
            );
            linter.raise(&REPEATED_INVOICE, step, first, what);
        }
        earlier.insert(key, day, books.name(&invoice.key));
    }
}

pub(super) fn check_parties(linter: &mut Linter<'_, '_, '_>) {
    let parties = &linter.books.parties;
    for party in &parties.all {
        if let Some(step) = party.step
            && let Some(first) = parties.first_record(&party.id)
            && first.id != party.id
            && !are_branches(party, first)
        {
            let name = shortened(party.cells.text("name"));
            let other = shortened(first.cells.text("name"));
            let id = first.id.replace("@ ", "/");
            let what = say!(
                linter.lang,
                "{name} has the name or the registration of {other} ({id})",
                "{name} a le nom ou l'immatriculation de {other} ({id})"
            );
            linter.raise(&DUPLICATE_PARTY, step, &other, what);
        }
    }
}

/// Each establishment of a firm has its own SIRET, and may have its own record.
fn are_branches<'a, 'p>(one: &Party<'a, 'p>, other: &Party<'a, 'p>) -> bool {
    let [one, other] = [one, other].map(|party| compact(party.cells.text("siret")));
    !one.is_empty() && !other.is_empty() && one != other
}
