//! Pairs the items of two lists, so that one dropped line does not make all the next ones wrong.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap, VecDeque, hash_map::Entry},
    hash::{DefaultHasher, Hash, Hasher},
};

use gate_values::DayOrder;
use serde_json::Value;

use super::{is_blank, meaning::Meaning};

/// Beyond this many pairs of items that have no equal, they are paired in order.
const MOST_WEIGHED: usize = 250_000;

/// The expected items in their order, then the actual ones that are left over.
type Pairs<'a> = Vec<(Option<&'a Value>, Option<&'a Value>)>;

pub(super) fn in_order<'a>(expected: &'a [Value], actual: &'a [Value]) -> Pairs<'a> {
    (0..expected.len().max(actual.len()))
        .map(|index| (expected.get(index), actual.get(index)))
        .collect()
}

/// Equal items first, then the likest, then the rest in order.
pub(super) fn by_likeness<'a>(
    expected: &'a [Value],
    actual: &'a [Value],
    order: Option<DayOrder>,
) -> Pairs<'a> {
    if expected.is_empty() || actual.is_empty() || expected == actual {
        return in_order(expected, actual);
    }
    let [left, right] = [expected, actual]
        .map(|items| Vec::from_iter(items.iter().map(|item| traits(item, order))));
    let (mut partners, mut free) = (HashMap::new(), BTreeSet::from_iter(0..actual.len()));

    // Two references may have the same traits, so the very same items come first.
    pair_equals(expected, actual, &mut partners, &mut free);
    pair_equals(&left, &right, &mut partners, &mut free);

    let lone = Vec::from_iter(
        left.iter()
            .enumerate()
            .filter(|(index, _)| !partners.contains_key(index)),
    );
    if lone.len().saturating_mul(free.len()) <= MOST_WEIGHED {
        let mut weighed = Vec::new();
        for (index, own) in lone {
            for (other, traits) in free
                .iter()
                .filter_map(|other| Some((*other, right.get(*other)?)))
            {
                weighed.push((
                    Reverse(shared(own, traits)),
                    index.abs_diff(other),
                    index,
                    other,
                ));
            }
        }
        weighed.sort_unstable();
        for (.., index, other) in weighed {
            if !partners.contains_key(&index) && free.remove(&other) {
                partners.insert(index, other);
            }
        }
    }

    let partner = |(index, item)| {
        (
            Some(item),
            partners
                .get(&index)
                .copied()
                .or_else(|| free.pop_first())
                .and_then(|other| actual.get(other)),
        )
    };
    let mut pairs = Vec::from_iter(expected.iter().enumerate().map(partner));
    pairs.extend(free.into_iter().map(|other| (None, actual.get(other))));
    pairs
}

fn pair_equals<T: Hash + Eq>(
    left: &[T],
    right: &[T],
    partners: &mut HashMap<usize, usize>,
    free: &mut BTreeSet<usize>,
) {
    let mut equals = HashMap::<_, VecDeque<usize>>::new();
    free.iter().for_each(|index| {
        equals
            .entry(right.get(*index))
            .or_default()
            .push_back(*index)
    });
    for (index, item) in left.iter().enumerate() {
        if let Entry::Vacant(lone) = partners.entry(index)
            && let Some(partner) = equals.get_mut(&Some(item)).and_then(VecDeque::pop_front)
        {
            free.remove(lone.insert(partner));
        }
    }
}

fn shared(one: &[u64], other: &[u64]) -> usize {
    let (few, many) = if one.len() <= other.len() {
        (one, other)
    } else {
        (other, one)
    };
    few.iter()
        .filter(|hash| many.binary_search(hash).is_ok())
        .count()
}

/// A sorted hash of each thing that an item says. They only choose the pairs, which are then compared in full.
fn traits(item: &Value, order: Option<DayOrder>) -> Vec<u64> {
    let (mut found, mut pending) = (Vec::new(), vec![(0, item)]);
    while let Some((path, value)) = pending.pop() {
        match value {
            _ if is_blank(value) => {}
            Value::Object(fields) => {
                pending.extend(fields.iter().map(|(key, value)| (hash((path, key)), value)))
            }
            Value::Array(items) => pending.extend(items.iter().map(|item| (path, item))),
            _ => {
                if let Some(Meaning { core, detail }) = Meaning::of(value, order) {
                    found.push(hash((path, &core)));
                    found.extend(detail.map(|detail| hash((path, &core, detail))));
                }
            }
        }
    }
    found.sort_unstable();
    found
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
