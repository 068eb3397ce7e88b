//! One line against several: a grouped payment, or a split one. Every search is bounded, so the
//! whole stays linear.

use std::collections::{BTreeMap, HashMap};

use gate_core::{Context, GateError};
use gate_values::Amount;

use super::{
    line::{Line, Side, sum},
    matching::{MatchKind, Matching},
};

const MOST_CANDIDATES: usize = 14;
const MOST_PARTS: usize = 6;
/// How many free lines are looked at on each side of a date.
const MOST_SCANNED: usize = 32;
/// A key that more lines than this have on both sides tells nothing.
const MOST_SHARING: usize = 8;
const KEYED_DAYS: i64 = 31;

/// Matches a line with those that share its ids or refs: a transfer of 300 that names FA1 and FA2,
/// with their payments of 100 and 200.
pub(super) fn by_keys(matching: &mut Matching<'_>, days: i64) {
    let keys = |line: &'_ Line| Vec::from_iter(line.ids.iter().chain(&line.refs).cloned());
    let free = matching.free();
    let mut holders = HashMap::<(Side, String), Vec<&Line>>::new();
    for line in &free {
        for key in keys(line) {
            holders.entry((line.side, key)).or_default().push(line);
        }
    }

    for whole in free {
        if !matching.is_free(whole) {
            continue;
        }
        let sharing = keys(whole).into_iter().filter_map(|key| {
            let ours = holders.get(&(whole.side, key.clone()))?;
            let theirs = holders.get(&(whole.side.other(), key))?;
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
    let mut by_date = BTreeMap::from_iter(free.iter().map(|line| (place(line), *line)));

    let sorted = Vec::from_iter(by_date.values().copied());
    let mut whole_days = whole_days(&sorted);

    for (done, whole) in free.iter().copied().enumerate() {
        cx.checkpoint(done as u64, free.len() as u64)?;
        if !matching.is_free(whole) {
            continue;
        }
        let parts = take_whole_day(&mut whole_days, whole, days, matching).or_else(|| {
            let candidates = nearby(&by_date, whole, days);
            adding_up(&candidates, &whole.amount, 2).filter(|parts| may_group(whole, parts))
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

/// A line's side, whether it is money out, its day and its rank.
type Place = (Side, bool, i64, usize);

fn place(line: &Line) -> Place {
    (line.side, line.amount.is_negative(), line.day, line.rank)
}

/// All the lines of one side, sign and day, such as a day's card takings, by side, day and sum.
type WholeDays<'s, 'a> = HashMap<(Side, i64, Amount), &'s [&'a Line]>;

fn whole_days<'s, 'a>(sorted: &'s [&'a Line]) -> WholeDays<'s, 'a> {
    let day_of = |line: &Line| (line.side, line.amount.is_negative(), line.day);
    let mut days = HashMap::new();
    for lines in sorted.chunk_by(|a, b| day_of(a) == day_of(b)) {
        if let [first, _, ..] = lines {
            days.insert((first.side, first.day, sum(lines.iter().copied())), lines);
        }
    }
    days
}

/// The nearest day whose lines are all free and add up to `whole`.
fn take_whole_day<'a>(
    whole_days: &mut WholeDays<'_, 'a>,
    whole: &Line,
    days: i64,
    matching: &Matching<'_>,
) -> Option<Vec<&'a Line>> {
    for day in (0..=days).flat_map(|distance| [whole.day - distance, whole.day + distance]) {
        if let Some(lines) = whole_days.remove(&(whole.side.other(), day, whole.amount.clone()))
            && lines.iter().all(|line| matching.is_free(line))
            && may_group(whole, lines)
        {
            return Some(lines.to_vec());
        }
    }
    None
}

/// The lines of the other side that may be parts of `whole`, nearest first.
fn nearby<'a>(by_date: &BTreeMap<Place, &'a Line>, whole: &Line, days: i64) -> Vec<&'a Line> {
    let start_of = |day| (whole.side.other(), whole.amount.is_negative(), day, 0);
    let before = by_date.range(start_of(whole.day - days)..start_of(whole.day));
    let after = by_date.range(start_of(whole.day)..start_of(whole.day + days + 1));

    let mut parts: Vec<_> = before
        .rev()
        .take(MOST_SCANNED)
        .chain(after.take(MOST_SCANNED))
        .map(|(_, part)| *part)
        .filter(|part| {
            part.amount.abs() < whole.amount.abs() && !part.names_another_invoice(&[whole])
        })
        .collect();
    parts.sort_by_key(|part| ((part.day - whole.day).abs(), part.order()));
    parts.truncate(MOST_CANDIDATES);
    parts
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

    // Bounds on both sides, and trying each amount once, keep the search small.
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
    let kind = if whole.side == Side::Bank {
        MatchKind::Grouped
    } else {
        MatchKind::Split
    };
    matching.take(kind, [whole].into_iter().chain(parts).collect());
}
