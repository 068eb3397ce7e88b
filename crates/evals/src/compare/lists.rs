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
const MOST_COMPARED: usize = 250_000;

/// The expected items in their order, then the actual ones that are left over.
type Pairs<'a> = Vec<(Option<&'a Value>, Option<&'a Value>)>;

pub(super) fn in_order<'a>(expected: &'a [Value], actual: &'a [Value]) -> Pairs<'a> {
    (0..expected.len().max(actual.len()))
        .map(|index| (expected.get(index), actual.get(index)))
        .collect()
}

/// Pairs equal items first, then the most alike, then the rest in order.
///
/// `[a, b, c]` against `[c, a]` gives `a` with `a`, `b` with nothing, and `c` with `c`.
pub(super) fn by_likeness<'a>(
    expected: &'a [Value],
    actual: &'a [Value],
    order: Option<DayOrder>,
) -> Pairs<'a> {
    if expected.is_empty() || actual.is_empty() || expected == actual {
        return in_order(expected, actual);
    }
    let expected_features = Vec::from_iter(expected.iter().map(|item| features(item, order)));
    let actual_features = Vec::from_iter(actual.iter().map(|item| features(item, order)));

    let mut matching = Matching {
        partners: HashMap::new(),
        free: (0..actual.len()).collect(),
    };
    // Two references may have the same features, so identical items come first.
    matching.pair_equal(expected, actual);
    matching.pair_equal(&expected_features, &actual_features);
    matching.pair_alike(&expected_features, &actual_features);
    matching.finish(expected, actual)
}

/// The pairs found so far, by index.
struct Matching {
    /// From an expected item to an actual one.
    partners: HashMap<usize, usize>,
    /// The actual items that have no partner yet.
    free: BTreeSet<usize>,
}

impl Matching {
    fn pair_equal<T: Hash + Eq>(&mut self, expected: &[T], actual: &[T]) {
        let mut free_by_value = HashMap::<&T, VecDeque<usize>>::new();
        for &index in &self.free {
            if let Some(item) = actual.get(index) {
                free_by_value.entry(item).or_default().push_back(index);
            }
        }

        for (index, item) in expected.iter().enumerate() {
            if let Entry::Vacant(unpaired) = self.partners.entry(index)
                && let Some(partner) = free_by_value.get_mut(item).and_then(VecDeque::pop_front)
            {
                unpaired.insert(partner);
                self.free.remove(&partner);
            }
        }
    }

    /// Pairs greedily: most shared features first, and of those, the closest in position.
    fn pair_alike(&mut self, expected: &[Vec<u64>], actual: &[Vec<u64>]) {
        let unpaired = expected.len() - self.partners.len();
        if unpaired.saturating_mul(self.free.len()) > MOST_COMPARED {
            return;
        }

        let mut candidates = Vec::new();
        for (index, own) in expected.iter().enumerate() {
            if self.partners.contains_key(&index) {
                continue;
            }
            for &other in &self.free {
                let likeness = actual.get(other).map_or(0, |theirs| shared(own, theirs));
                candidates.push((Reverse(likeness), index.abs_diff(other), index, other));
            }
        }
        candidates.sort_unstable();

        for (_, _, index, other) in candidates {
            if !self.partners.contains_key(&index) && self.free.remove(&other) {
                self.partners.insert(index, other);
            }
        }
    }

    /// Pairs what is left in order.
    fn finish<'a>(mut self, expected: &'a [Value], actual: &'a [Value]) -> Pairs<'a> {
        let mut pairs = Vec::new();
        for (index, item) in expected.iter().enumerate() {
            let partner = self
                .partners
                .remove(&index)
                .or_else(|| self.free.pop_first());
            pairs.push((Some(item), partner.and_then(|other| actual.get(other))));
        }
        for other in self.free {
            pairs.push((None, actual.get(other)));
        }
        pairs
    }
}

/// How many hashes two sorted lists have in common.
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

/// A hash of each value of an item with its path, sorted. Features only choose the pairs, which are
/// then compared in full.
fn features(item: &Value, order: Option<DayOrder>) -> Vec<u64> {
    let mut found = Vec::new();
    let mut pending = vec![(0, item)];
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
                    if let Some(detail) = detail {
                        found.push(hash((path, &core, detail)));
                    }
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
