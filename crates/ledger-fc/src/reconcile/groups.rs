//! One line against several: a grouped payment, or a split one. Every search is bounded, so the whole stays linear.

use std::collections::{BTreeMap, HashMap};

use gate_core::{Context, GateError};
use gate_values::Amount;

use super::{
    line::{Line, Side, sum},
    matching::{How, Matching},
};

const MOST_CANDIDATES: usize = 14;
const MOST_PARTS: usize = 6;
/// How many free lines are looked at on each side of a date.
const MOST_SCANNED: usize = 32;
/// A key that more lines than this have on both sides tells nothing.
const MOST_SHARING: usize = 8;
const KEYED_DAYS: i64 = 31;

/// Matches a line with those that share its ids or refs.
pub(super) fn by_keys(matching: &mut Matching<'_>, days: i64) {
    let keys = |line: &'_ Line| Vec::from_iter(line.ids.iter().chain(&line.refs).cloned());
    let free = matching.free();
    let mut holders = HashMap::<(Side, String), Vec<&Line>>::new();
    for line in &free {
        keys(line)
            .into_iter()
            .for_each(|key| holders.entry((line.side, key)).or_default().push(line));
    }
    for whole in free {
        if !matching.is_free(whole) {
            continue;
        }
        let sharing = keys(whole).into_iter().filter_map(|key| {
            let (ours, theirs) = (
                holders.get(&(whole.side, key.clone()))?,
                holders.get(&(whole.side.other(), key))?,
            );
            (ours.len().min(theirs.len()) <= MOST_SHARING).then_some(theirs)
        });
        let is_near = |part: &&Line| {
            matching.is_free(part) && (part.day - whole.day).abs() <= days.max(KEYED_DAYS)
        };
        let mut parts = Vec::from_iter(sharing.flatten().copied().filter(is_near));
        parts.sort_by_key(|part| ((part.day - whole.day).abs(), part.order()));
        parts.dedup_by_key(|part| part.order());
        if let Some(parts) = adding_up(&parts, &whole.amount, 2) {
            take(matching, whole, parts);
        }
    }
}

/// Matches a line of the period with others of the period, on their dates and their sum alone.
pub(super) fn by_sum(
    matching: &mut Matching<'_>,
    days: i64,
    cx: &Context,
) -> Result<(), GateError> {
    let free = Vec::from_iter(matching.free().into_iter().filter(|line| line.is_in_period));
    let place = |line: &Line| (line.side, line.amount.is_negative(), line.day, line.rank);
    let mut by_date = BTreeMap::from_iter(free.iter().map(|line| (place(line), *line)));

    let sorted = Vec::from_iter(by_date.values().copied());
    let one_day = |line: &Line| (line.side, line.amount.is_negative(), line.day);
    let mut whole_days = HashMap::new();
    for lines in sorted.chunk_by(|a, b| one_day(a) == one_day(b)) {
        if let [first, _, ..] = lines {
            whole_days.insert((first.side, first.day, sum(lines.iter().copied())), lines);
        }
    }

    for (done, whole) in free.iter().copied().enumerate() {
        cx.checkpoint(done as u64, free.len() as u64)?;
        if !matching.is_free(whole) {
            continue;
        }
        let (side, is_out) = (whole.side.other(), whole.amount.is_negative());
        let at = |day| (side, is_out, day, 0);
        let mut dates =
            (0..=days).flat_map(|distance| [whole.day - distance, whole.day + distance]);
        let whole_day = dates.find_map(|day| {
            let lines = whole_days.remove(&(side, day, whole.amount.clone()))?;
            (lines.iter().all(|line| matching.is_free(line)) && may_group(whole, lines))
                .then(|| lines.to_vec())
        });
        let parts = whole_day.or_else(|| {
            let before = by_date
                .range(at(whole.day - days)..at(whole.day))
                .rev()
                .take(MOST_SCANNED);
            let after = by_date
                .range(at(whole.day)..at(whole.day + days + 1))
                .take(MOST_SCANNED);
            let near = before.chain(after).map(|(_, part)| *part);
            let mut near = Vec::from_iter(near.filter(|part| {
                part.amount.abs() < whole.amount.abs() && !part.names_another_invoice(&[whole])
            }));
            near.sort_by_key(|part| ((part.day - whole.day).abs(), part.order()));
            near.truncate(MOST_CANDIDATES);
            adding_up(&near, &whole.amount, 2).filter(|parts| may_group(whole, parts))
        });
        if let Some(parts) = parts {
            for line in parts.iter().chain([&whole]) {
                by_date.remove(&place(line));
            }
            take(matching, whole, parts);
        }
    }
    Ok(())
}

/// Sums coincide easily, so a memo that names another invoice outweighs one.
fn may_group(whole: &Line, parts: &[&Line]) -> bool {
    !whole.names_another_invoice(parts)
        && !parts
            .iter()
            .any(|part| part.names_another_invoice(&[whole]))
}

/// All the candidates if they make the total, else the fewest among the first that do.
pub(super) fn adding_up<'a>(
    candidates: &[&'a Line],
    total: &Amount,
    fewest: usize,
) -> Option<Vec<&'a Line>> {
    if candidates.len() >= fewest && sum(candidates.iter().copied()) == *total {
        return Some(candidates.to_vec());
    }
    let mut sorted = Vec::from_iter(candidates.iter().copied().take(MOST_CANDIDATES));
    sorted.sort_by(|a, b| a.amount.cmp(&b.amount));
    (fewest..=MOST_PARTS).find_map(|count| choose(&sorted, total, count))
}

/// Exactly `count` of these lines, which are in rising order.
fn choose<'a>(mut lines: &[&'a Line], total: &Amount, count: usize) -> Option<Vec<&'a Line>> {
    if count == 1 {
        let found = lines.get(lines.partition_point(|line| line.amount < *total));
        return found
            .filter(|line| line.amount == *total)
            .map(|line| vec![*line]);
    }
    let largest = sum(lines.iter().rev().take(count - 1).copied());
    let mut tried = None;
    while let [first, rest @ ..] = lines {
        if sum(lines.get(..count)?.iter().copied()) > *total {
            return None;
        }
        let left = total.clone() - &first.amount;
        if tried.replace(&first.amount) != Some(&first.amount)
            && left <= largest
            && let Some(mut parts) = choose(rest, &left, count - 1)
        {
            parts.push(first);
            return Some(parts);
        }
        lines = rest;
    }
    None
}

fn take<'a>(matching: &mut Matching<'a>, whole: &'a Line, parts: Vec<&'a Line>) {
    let how = if whole.side == Side::Bank {
        How::Grouped
    } else {
        How::Split
    };
    matching.take(how, [whole].into_iter().chain(parts).collect());
}
