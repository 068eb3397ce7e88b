//! Pairs the records of two snapshots.

use std::collections::{HashMap, HashSet, VecDeque};

use crate::snapshot::Record;

pub(super) struct Pairs<'a, 'p> {
    pub both: Vec<(&'a Record<'p>, &'a Record<'p>)>,
    pub removed: Vec<&'a Record<'p>>,
    pub added: Vec<&'a Record<'p>>,
}

/// Pairs the records that have the same key and the same values of `fields`, each at most once.
pub(super) fn pair<'a, 'p>(
    old: Vec<&'a Record<'p>>,
    mut new: Vec<&'a Record<'p>>,
    fields: &[&str],
) -> Pairs<'a, 'p> {
    let pairing_key = |row: &'a Record<'p>| {
        let values: Vec<_> = fields
            .iter()
            .map(|name| row.cells.by_name.get(name))
            .collect();
        (&row.key, values)
    };
    let mut waiting = HashMap::<_, VecDeque<_>>::new();
    for row in &new {
        waiting.entry(pairing_key(row)).or_default().push_back(*row);
    }

    let mut both = Vec::new();
    let mut removed = Vec::new();
    for row in old {
        match waiting
            .get_mut(&pairing_key(row))
            .and_then(VecDeque::pop_front)
        {
            Some(partner) => both.push((row, partner)),
            None => removed.push(row),
        }
    }

    // Ids may repeat, so a record is known by its place in the file.
    let unpaired: HashSet<_> = waiting
        .into_values()
        .flatten()
        .map(|row| row.span.start)
        .collect();
    new.retain(|row| unpaired.contains(&row.span.start));
    Pairs {
        both,
        removed,
        added: new,
    }
}
