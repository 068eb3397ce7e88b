//! Matching by a key, which takes linear time however often an amount recurs.

use std::{
    collections::{HashMap, VecDeque},
    hash::Hash,
};

/// Takes out of both lists the items whose keys are equal, each with the first that is free.
pub(super) fn pair<L: Copy, R: Copy, K: Hash + Eq>(
    left: &mut Vec<L>,
    right: &mut Vec<R>,
    left_key: impl Fn(L) -> Option<K>,
    right_key: impl Fn(R) -> Option<K>,
) -> Vec<(L, R)> {
    if left.is_empty() || right.is_empty() {
        return Vec::new();
    }
    let mut waiting = HashMap::<K, VecDeque<usize>>::new();
    for (rank, item) in right.iter().enumerate() {
        if let Some(key) = right_key(*item) {
            waiting.entry(key).or_default().push_back(rank);
        }
    }

    let mut free: Vec<Option<R>> = right.drain(..).map(Some).collect();
    let mut take = |item: L| {
        let rank = waiting.get_mut(&left_key(item)?)?.pop_front()?;
        free.get_mut(rank)?.take()
    };
    let mut pairs = Vec::new();
    left.retain(|item| {
        let partner = take(*item);
        pairs.extend(partner.map(|partner| (*item, partner)));
        partner.is_none()
    });
    right.extend(free.into_iter().flatten());
    pairs
}
