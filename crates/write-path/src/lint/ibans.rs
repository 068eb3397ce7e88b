//! Bank details that a person must confirm.

use std::collections::HashMap;

use gate_core::say;

use super::{
    Linter,
    rules::{BAD_IBAN, NEW_IBAN},
};
use crate::{
    cell::Cells,
    manifest::{Action, Step},
    projection::compact,
    snapshot::Record,
    wording::shortened,
};

pub(super) fn check<'a, 'p>(linter: &mut Linter<'_, 'a, 'p>) {
    let books = linter.books;
    let mut by_party = HashMap::<&str, Vec<&'a Record<'p>>>::new();
    for account in books.stored(|snapshot| &snapshot.party_accounts) {
        let party = account.cells.text("party");
        by_party.entry(party).or_default().push(account);
    }

    // A step that is said to be applied is judged too. If it is, the books have its IBAN.
    for (step, action) in books.actions() {
        let (cells, edited) = match action {
            Action::CreatePartyAccount(_, cells) => (cells, None),
            Action::EditPartyAccount(key, cells) => (cells, Some(key)),
            _ => continue,
        };
        let known = by_party.get(books.party_id(cells));
        let known = known.map_or(&[][..], Vec::as_slice);
        let is_edited = |account: &&Record| Some(&account.key) == edited;
        let old = known.iter().copied().find(is_edited);

        if cells.is_set("iban") && iban(cells).parse::<iban::Iban>().is_err() {
            let shown = shortened(cells.text("iban"));
            let what = say!(
                linter.lang,
                "{shown} has wrong check digits, or a wrong length",
                "{shown} a une clé ou une longueur fausse"
            );
            linter.raise_even_if_applied(&BAD_IBAN, step, "", what);
            continue;
        }

        let is_unchanged = match (edited, old) {
            (Some(_), Some(old)) => leaves_as_is(cells, &old.cells),
            (Some(_), None) if !books.applied.has(step) => false,
            _ => known.iter().any(|own| {
                let is_there = cells.is_set("iban") && iban(&own.cells) == iban(cells);
                is_there && (books.applied.has(step) || leaves_as_is(cells, &own.cells))
            }),
        };
        if !is_unchanged {
            report(linter, step, cells, old, known);
        }
    }
}

fn iban(account: &Cells<'_>) -> String {
    compact(account.text("iban")).to_uppercase()
}

/// To change which account is the default one changes where the money goes, as a new IBAN does.
fn leaves_as_is(sent: &Cells<'_>, stored: &Cells<'_>) -> bool {
    let sends = |name| sent.by_name.contains_key(name);
    let keeps_iban = !sends("iban") || iban(sent) == iban(stored);
    let keeps_rank = !sends("default") || sent.is_set("default") == stored.is_set("default");
    keeps_iban && keeps_rank
}

fn report<'p>(
    linter: &mut Linter<'_, '_, 'p>,
    step: &Step<'p>,
    sent: &Cells<'p>,
    old: Option<&Record<'p>>,
    known: &[&Record<'p>],
) {
    let lang = linter.lang;
    let party = shortened(&linter.books.party_name(sent));
    let old_iban = old.map(|old| iban(&old.cells)).unwrap_or_default();
    let new = match iban(sent) {
        new if !new.is_empty() => new,
        _ if !sent.by_name.contains_key("iban") && !old_iban.is_empty() => old_iban.clone(),
        _ => say!(lang, "an account with no IBAN", "un compte sans IBAN"),
    };

    let others = Vec::from_iter(known.iter().map(|account| iban(&account.cells)));
    let others = shortened(&others.join(", "));
    let what = if old_iban == new {
        say!(
            lang,
            "changes whether {party} is paid to {new} by default",
            "change le compte par défaut de {party}, pour {new}"
        )
    } else if old.is_some() {
        say!(
            lang,
            "changes the IBAN of {party} from {old_iban} to {new}",
            "remplace l'IBAN {old_iban} de {party} par {new}"
        )
    } else if known.is_empty() {
        say!(
            lang,
            "has {party} paid to {new}",
            "fait régler {party} sur {new}"
        )
    } else {
        say!(
            lang,
            "has {party} paid to {new}, where the books have {others}",
            "fait régler {party} sur {new}, alors que les comptes portent {others}"
        )
    };

    // An acknowledgement holds for this party and this change, however the step names them.
    let detail = format!("{}\0{old_iban}", linter.books.party_name(sent));
    linter.raise_even_if_applied(&NEW_IBAN, step, &detail, what);
}
