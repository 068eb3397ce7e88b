//! Whether entries are numbered at all. Numbers that count nothing have no gap either.

use gate_core::say;

use super::{
    entries::Entry,
    numbering::{self, Naming, group_of, is_gapless},
};
use crate::fec::{faults::Faults, rules::Kind};

/// Fewer numbers than this cannot show that they follow no counter.
const FEWEST_UNCOUNTED: usize = 3;

/// Returns whether the numbers' trailing digits are a sequence, whose gaps and order can be
/// checked.
/// `has_shared_number` tells whether any entry holds several.
pub(super) fn check(
    entries: &[Entry],
    has_shared_number: bool,
    names: &Naming<'_>,
    faults: &mut Faults,
) -> bool {
    let ordinary = || entries.iter().filter(|entry| !entry.opens_year());

    let is_zero = |entry: &&Entry| entry.number.value == 0 && entry.number.digits > 0;
    let shared = if ordinary().nth(1).is_some() && ordinary().all(|entry| is_zero(&entry)) {
        ordinary().next()
    } else if !has_shared_number {
        None
    } else if are_most(ordinary(), Entry::holds_several) {
        ordinary().find(|entry| entry.holds_several())
    } else {
        ordinary()
            .filter(is_zero)
            .find(|entry| entry.holds_several())
    };
    if let Some(entry) = shared {
        // These follow from taking many entries for one.
        for kind in [
            Kind::EntryDateMismatch,
            Kind::EntrySplit,
            Kind::ClosingEntry,
        ] {
            faults.withdraw(kind);
        }
        faults.raise(Kind::NoSequence, |lang| {
            let number = names.number(entry.number);
            let message = say!(
                lang,
                "entries of different dates or vouchers share a number, such as {number}",
                "des écritures de dates ou de pièces différentes partagent un numéro, tel que \
                 {number}"
            );
            entry.fault(message, names)
        });
        return false;
    }

    let Some(entry) = uncounted(entries, names) else {
        return true;
    };
    if !has_inner_counter(entries, names) {
        faults.raise(Kind::NoSequence, |lang| {
            let number = names.number(entry.number);
            let message = say!(
                lang,
                "numbers such as `{number}` follow no unbroken counter",
                "les numéros tels que « {number} » ne suivent aucun compteur continu"
            );
            entry.fault(message, names)
        });
    }
    false
}

fn are_most<'a>(
    entries: impl Iterator<Item = &'a Entry> + Clone,
    test: impl Fn(&Entry) -> bool,
) -> bool {
    entries.clone().filter(|entry| test(entry)).count() * 2 > entries.count()
}

/// The first of them, if most numbers end with no counter: they have no trailing digits, as `KQZ`,
/// or a prefix of their own, as `9f3a61`.
fn uncounted<'a>(entries: &'a [Entry], names: &Naming<'_>) -> Option<&'a Entry> {
    if names.series.len() < FEWEST_UNCOUNTED || names.series.len() * 2 <= entries.len() {
        return None;
    }
    let has_digits = entries.iter().all(|entry| entry.number.digits > 0);
    if has_digits && is_gapless(entries.iter().map(|entry| (0, entry.number.value)), 1) {
        return None;
    }

    let prefixes = names.prefix_ids();
    let mut uses = vec![0_usize; prefixes.len()];
    for entry in entries {
        if let Some(count) = uses.get_mut(group_of(entry, &prefixes) as usize) {
            *count += 1;
        }
    }
    let is_uncounted = |entry: &Entry| {
        let is_alone = uses.get(group_of(entry, &prefixes) as usize) == Some(&1);
        entry.number.digits == 0 || is_alone && entry.number.value != 1
    };
    let first = entries.iter().find(|entry| is_uncounted(entry));
    first.filter(|_| are_most(entries.iter(), is_uncounted))
}

/// Whether the last digits of the prefixes count without a gap, over the file or in each journal,
/// as in `12/2025` or `0012-VT`.
fn has_inner_counter(entries: &[Entry], names: &Naming<'_>) -> bool {
    let counter = |entry: &Entry| {
        let series = names.series.get(entry.number.series as usize)?;
        let end = series.name.iter().rposition(u8::is_ascii_digit)?;
        let (_, value, _) = numbering::split(series.name.get(..=end)?);
        Some((series.parent, value))
    };
    let Some(by_journal) = entries.iter().map(counter).collect::<Option<Vec<_>>>() else {
        return false;
    };
    is_gapless(by_journal.iter().map(|(_, value)| (0, *value)), 1)
        || is_gapless(by_journal.iter().copied(), names.journals.len())
}
