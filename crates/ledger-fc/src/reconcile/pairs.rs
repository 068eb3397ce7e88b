//! Pairs lines of one amount by their dates.

use std::collections::{BTreeMap, HashSet};

use super::line::{Line, Side};

/// A bank line and a book line.
type Pair<'a> = [&'a Line; 2];

/// Pairs the lines of the period among themselves, then what is left with those around it.
pub(super) fn pair<'a>(lines: &[&'a Line], days: i64) -> Vec<Pair<'a>> {
    let (mut bank, mut books): (Vec<&Line>, Vec<&Line>) =
        lines.iter().partition(|line| line.side == Side::Bank);
    if bank.is_empty() || books.is_empty() {
        return Vec::new();
    }
    bank.sort_by_key(|line| line.order());
    books.sort_by_key(|line| line.order());
    let inside = [&bank, &books]
        .map(|side| Vec::from_iter(side.iter().copied().filter(|line| line.is_in_period)));
    let [inner_bank, inner_books] = &inside;

    // The nearest dates blame the right line when one is missing, but can strand two that a steady
    // delay would pair.
    let near = nearest(inner_bank, inner_books, days);
    let steady = in_order(inner_bank, inner_books, days);
    let mut pairs = if steady.len() > near.len() {
        steady
    } else {
        near
    };

    let paired = HashSet::<_>::from_iter(pairs.iter().flatten().map(|line| line.order()));
    for side in [&mut bank, &mut books] {
        side.retain(|line| !paired.contains(&line.order()));
    }
    pairs.extend(nearest(&bank, &books, days));
    pairs
}

/// Pairs the same day first, then at twice the distance each round.
fn nearest<'a>(bank: &[&'a Line], books: &[&'a Line], days: i64) -> Vec<Pair<'a>> {
    let mut free = BTreeMap::from_iter(books.iter().map(|line| ((line.day, line.rank), *line)));
    let mut waiting = bank.to_vec();
    let mut pairs = Vec::new();
    let mut reach = 0;
    while !waiting.is_empty() && !free.is_empty() {
        waiting.retain(|line| {
            let Some(book) = take_nearest(&mut free, line.day, reach) else {
                return true;
            };
            pairs.push([*line, book]);
            false
        });
        if reach >= days {
            break;
        }
        reach = (reach * 2).clamp(1, days);
    }
    pairs
}

/// Takes the first line of the nearest day, so that a double entry is the one left over.
fn take_nearest<'a>(
    free: &mut BTreeMap<(i64, usize), &'a Line>,
    day: i64,
    reach: i64,
) -> Option<&'a Line> {
    let before = free.range(..(day, 0)).next_back();
    let after = free.range((day, 0)..).next();
    let distance = |other: &i64| (other - day).abs();
    let nearest = before
        .into_iter()
        .chain(after)
        .map(|(_, line)| line.day)
        .min_by_key(distance)?;
    if distance(&nearest) > reach {
        return None;
    }

    let (&first, _) = free.range((nearest, 0)..).next()?;
    free.remove(&first)
}

/// Gives each bank line the earliest book line within reach, which makes as many pairs as there can
/// be.
fn in_order<'a>(bank: &[&'a Line], books: &[&'a Line], days: i64) -> Vec<Pair<'a>> {
    let mut books = books.iter().copied().peekable();
    let pair = |line: &&'a Line| {
        while books.next_if(|book| book.day < line.day - days).is_some() {}
        books
            .next_if(|book| book.day <= line.day + days)
            .map(|book| [*line, book])
    };
    bank.iter().filter_map(pair).collect()
}
