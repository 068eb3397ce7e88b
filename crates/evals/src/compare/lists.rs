//! Pairs the items of two lists, so that one dropped line does not make all the next ones wrong.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashMap, VecDeque},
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
    (0..expected.len().max(actual.len())).map(|index| (expected.get(index), actual.get(index))).collect()
}

/// Equal items first, then the likest, then the rest in order.
pub(super) fn by_likeness<'a>(expected: &'a [Value], actual: &'a [Value], order: Option<DayOrder>) -> Pairs<'a> {
    if expected.is_empty() || actual.is_empty() || expected == actual {
        return in_order(expected, actual);
    }
    let [left, right] = [expected, actual].map(|items| Vec::from_iter(items.iter().map(|item| traits(item, order))));
    let (mut partners, mut free) = (HashMap::new(), BTreeSet::from_iter(0..actual.len()));

    let mut equals = HashMap::<_, VecDeque<usize>>::new();
    right.iter().enumerate().for_each(|(index, traits)| equals.entry(traits).or_default().push_back(index));
    for (index, traits) in left.iter().enumerate() {
        if let Some(partner) = equals.get_mut(traits).and_then(VecDeque::pop_front) {
            partners.insert(index, partner);
            free.remove(&partner);
        }
    }

    let lone = Vec::from_iter(left.iter().enumerate().filter(|(index, _)| !partners.contains_key(index)));
    if lone.len().saturating_mul(free.len()) <= MOST_WEIGHED {
        let mut weighed = Vec::new();
        for (index, own) in lone {
            for (other, traits) in free.iter().filter_map(|other| Some((*other, right.get(*other)?))) {
                weighed.push((Reverse(shared(own, traits)), index.abs_diff(other), index, other));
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
        (Some(item), partners.get(&index).copied().or_else(|| free.pop_first()).and_then(|other| actual.get(other)))
    };
    let mut pairs = Vec::from_iter(expected.iter().enumerate().map(partner));
    pairs.extend(free.into_iter().map(|other| (None, actual.get(other))));
    pairs
}

fn shared(one: &[u64], other: &[u64]) -> usize {
    let (few, many) = if one.len() <= other.len() { (one, other) } else { (other, one) };
    few.iter().filter(|hash| many.binary_search(hash).is_ok()).count()
}

/// A sorted hash of each thing that an item says. They only choose the pairs, which are then compared in full.
fn traits(item: &Value, order: Option<DayOrder>) -> Vec<u64> {
    let (mut found, mut pending) = (Vec::new(), vec![(0, item)]);
    while let Some((path, value)) = pending.pop() {
        match value {
            _ if is_blank(value) => {}
            Value::Object(fields) => pending.extend(fields.iter().map(|(key, value)| (hash((path, key)), value))),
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
