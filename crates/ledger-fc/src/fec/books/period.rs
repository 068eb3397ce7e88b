//! A file's name gives only the end of its year. The entries' dates must fit a year that ends then.

use gate_core::say;

use super::{entries::Entry, numbering::Naming};
use crate::fec::{
    cell::Day,
    faults::{Fault, Faults},
    field::Field,
    rules::Kind,
};

/// A first year may run to the end of the next calendar year.
const MOST_YEARS: u32 = 2;
/// Even the longest year has half its days in its last twelve months. With fewer than one entry in
/// this many there, the file is of another year.
const RECENT_SHARE: usize = 10;

pub(super) fn check(entries: &[Entry], closing: Day, names: &Naming<'_>, faults: &mut Faults) {
    let last_closing = closing.years_before(1);
    let dated = || entries.iter().filter(|entry| entry.date.is_some());
    // Some software dates opening entries on the last day of the year before.
    let ordinary = || dated().filter(|entry| !entry.opens_year() || entry.date != last_closing);
    let early = || ordinary().filter(|entry| entry.date <= last_closing);
    let Some(earliest) = early().min_by_key(|entry| entry.date) else {
        return;
    };

    let count = early().count();
    let all = ordinary().count();
    let first = earliest.date.unwrap_or(closing);
    if (all - count) * RECENT_SHARE < all {
        let last = early()
            .filter_map(|entry| entry.date)
            .max()
            .unwrap_or(first);
        return faults.raise(Kind::WrongYear, |lang| {
            let [count, all] = [count, all].map(|number| lang.number(number));
            let message = say!(
                lang,
                "the year closes on {closing}, and its entries date from {first} to {last} \
                 ({count} of {all})",
                "l'exercice est clos le {closing}, et ses écritures vont du {first} au {last} \
                 ({count} sur {all})"
            );
            Fault::new(message)
                .at(earliest.line, Field::EcritureDate)
                .identified_by(format!("{closing} {first} {last}"))
        });
    }

    let too_early = closing.years_before(MOST_YEARS);
    for entry in early().filter(|entry| entry.date <= too_early) {
        faults.raise(Kind::DateOutsideYear, |lang| {
            let name = names.entry(entry.number);
            let date = entry.date.unwrap_or(closing);
            let message = say!(
                lang,
                "entry {name} is dated {date}, more than two years before the closing date, \
                 {closing}",
                "l'écriture {name} est datée du {date}, plus de deux ans avant la clôture, le \
                 {closing}"
            );
            entry
                .fault(message, names)
                .at(entry.line, Field::EcritureDate)
        });
    }
    if earliest.date > too_early {
        faults.raise(Kind::NotChecked, |lang| {
            let message = say!(
                lang,
                "entries begin on {first}, more than twelve months before the closing date: set \
                 `opening` to check that they belong to the year",
                "les écritures commencent le {first}, plus de douze mois avant la clôture : \
                 réglez `opening` pour vérifier qu'elles relèvent de l'exercice"
            );
            Fault::new(message)
                .at(earliest.line, Field::EcritureDate)
                .identified_by("long year")
        });
    }
}
