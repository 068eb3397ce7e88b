//! A changed number, unit or comparator.

use super::{
    difference::{Change, Difference, Reversal, Side},
    lexicon::List,
    number::is_duration,
    quantity::{Bound, Quantity},
    statement::Kind,
};

/// Units that ordinary nouns can stand for: 80 characters, 80 letters.
const COUNTS: [&str; 4] = ["character", "line", "word", "pixel"];

type Pair<'a> = (&'a Quantity, &'a Quantity);

pub(super) fn compare(difference: &Difference<'_>) -> Result<Vec<Reversal>, Change> {
    let mut reversals = Vec::new();
    for (before, after) in pairs(difference)? {
        if let Some((before, after)) = replaced_unit(before, after) {
            return Err(Change::became(&before, &after));
        }
        let change = || Change::became(&before.phrase(), &after.phrase());
        match timing(difference, before, after).unwrap_or_else(|| bounds(difference, before, after))
        {
            Shift::None => {}
            Shift::Reversed => reversals.push(Reversal {
                change: change(),
                stems: [before.stem(), after.stem()],
                is_relation: true,
            }),
            Shift::Moved => return Err(change()),
        }
    }
    Ok(reversals)
}

/// Pairs each quantity with its equal.
fn pairs<'a>(difference: &Difference<'a>) -> Result<Vec<Pair<'a>>, Change> {
    let mut unpaired = Vec::from_iter(&difference.asked.statement.quantities);
    let (mut spare, mut pairs) = (
        Vec::from_iter(&difference.echoed.statement.quantities),
        Vec::new(),
    );
    unpaired.sort_by_key(|asked| asked.is_vague);
    spare.sort_by_key(|echoed| echoed.is_vague);
    let is_alike = |one: &Quantity, other: &Quantity| one.unit.is_some() == other.unit.is_some();
    for is_strict in [true, false] {
        unpaired.retain(|asked| {
            let may_pair = |echoed: &Quantity| {
                is_alike(asked, echoed) || !(is_strict || asked.is_vague || echoed.is_vague)
            };
            let rank = spare
                .iter()
                .position(|echoed| asked.equals(echoed) && may_pair(echoed));
            pairs.extend(rank.map(|rank| (*asked, spare.remove(rank))));
            rank.is_none()
        });
    }
    for asked in unpaired
        .into_iter()
        .filter(|asked| !is_repetition_restated(difference, asked))
    {
        let mut others = spare
            .iter()
            .filter(|echoed| is_alike(asked, echoed) || !(asked.is_vague || echoed.is_vague));
        let is_said_elsewhere = pairs.iter().any(|(other, _)| other.equals(asked));
        // "A row" and "no errors" say one and zero.
        let is_implied = asked.number == 1.0 && asked.unit.is_none()
            || asked.number == 0.0
                && difference.echoed.statement.negations > difference.asked.statement.negations;
        // `UTF-8` is `UTF8`.
        if difference
            .echoed
            .owns(&format!("{}{}", asked.lead, asked.written))
        {
            continue;
        }
        match others
            .clone()
            .find(|echoed| echoed.number == asked.number)
            .or_else(|| others.next())
        {
            Some(echoed) => return Err(Change::became(&asked.written, &echoed.written)),
            None if asked.is_vague || is_said_elsewhere || is_implied => {}
            None => return Err(Change::lost(&asked.written)),
        }
    }
    Ok(pairs)
}

/// "Not twice", "not again", "not more than once" and "only once" forbid the same thing.
fn is_repetition_restated(difference: &Difference<'_>, asked: &Quantity) -> bool {
    let Difference {
        asked: before,
        echoed: after,
        lexicon,
    } = difference;
    let repeats = |side: &Side<'_>| {
        side.statement
            .tokens
            .iter()
            .any(|token| lexicon.lists(List::Repeats, &token.folded))
    };
    let says_once = |side: &Side<'_>, other: &Side<'_>| {
        let is_once = |one: &&Quantity| one.number == 1.0 && one.unit.is_none();
        side.statement
            .quantities
            .iter()
            .filter(is_once)
            .any(|once| {
                once.bound.as_ref().is_some_and(|bound| bound.sense == ">")
                    || other.statement.negations > side.statement.negations
                    || side.statement.negations == 0
                        && other.statement.negations == 0
                        && denies(difference, other)
            })
    };
    let is_repeat = asked
        .written
        .split(' ')
        .any(|word| lexicon.lists(List::Repeats, &word.to_lowercase()));
    match asked.number {
        _ if asked.unit.is_some() => false,
        2.0 => is_repeat && (repeats(after) || says_once(after, before)),
        1.0 => repeats(after) && says_once(before, after),
        _ => false,
    }
}

fn denies(difference: &Difference<'_>, side: &Side<'_>) -> bool {
    side.own
        .iter()
        .any(|(stem, _)| difference.lexicon.lists_stem(List::Denials, stem))
}

/// A unit that the lists lack is known by its place: right after the number.
fn replaced_unit(before: &Quantity, after: &Quantity) -> Option<(String, String)> {
    let is_measure = |one: &Quantity| {
        one.unit
            .is_some_and(|(dimension, _)| !COUNTS.contains(&dimension))
    };
    let is_symbol = |noun: &String| noun.chars().count() <= 2;
    let is_replaced = match (&before.noun, &after.noun) {
        (Some(one), Some(other)) => is_symbol(one) && is_symbol(other) && one != other,
        (Some(_), None) => is_measure(after),
        (None, Some(_)) => is_measure(before),
        (None, None) => false,
    };
    let say = |one: &Quantity| {
        one.noun.iter().fold(one.written.clone(), |number, noun| {
            format!("{number} {noun}")
        })
    };
    is_replaced.then(|| (say(before), say(after)))
}

enum Shift {
    None,
    /// A negation could undo it.
    Reversed,
    Moved,
}

/// Within, after, every or for some time.
fn timing(difference: &Difference<'_>, before: &Quantity, after: &Quantity) -> Option<Shift> {
    let Difference {
        asked,
        echoed,
        lexicon,
    } = difference;
    let kind = |one: &Quantity| match &one.bound {
        Some(bound) => bound.sense.starts_with('<').then_some(List::Deadlines),
        None => [List::Deadlines, List::Delays, List::Intervals, List::Spans]
            .into_iter()
            .find(|list| lexicon.lists(*list, &one.lead)),
    };
    let is_reworded = asked.has_own_content() && echoed.has_own_content();
    // What "expires after" an hour is "valid within" it.
    let lapses = || {
        asked
            .own
            .iter()
            .chain(&echoed.own)
            .any(|(stem, _)| lexicon.lists_stem(List::Lapses, stem))
    };
    let is_time = before.unit.is_some_and(is_duration);
    match (kind(before)?, kind(after)?) {
        (one, other) if one == other => None,
        (List::Deadlines, List::Delays) | (List::Delays, List::Deadlines) => {
            let is_within = [before, after]
                .iter()
                .flat_map(|one| &one.bound)
                .any(|bound| bound.sense == "<~");
            (!lapses() && (is_time || is_within && !is_reworded)).then_some(Shift::Reversed)
        }
        (List::Deadlines, List::Spans) | (List::Spans, List::Deadlines) => None,
        _ => (is_time && !is_reworded).then_some(Shift::Moved),
    }
}

fn bounds(difference: &Difference<'_>, before: &Quantity, after: &Quantity) -> Shift {
    // An unknown word may stand for the comparator.
    let unbounded = |bound: &Bound, other: &Side<'_>| {
        let is_wordless = other.own.iter().all(|(_, word)| {
            word.kind == Kind::Marker
                && ["must", "shall", "all"].contains(&word.written.to_lowercase().as_str())
        });
        if bound.sense != "=" && is_wordless {
            Shift::Moved
        } else {
            Shift::None
        }
    };
    let (one, other) = match (&before.bound, &after.bound) {
        (None, None) => return Shift::None,
        (Some(bound), None) => return unbounded(bound, &difference.echoed),
        // A figure that stands apart, as in a "Target" column, leaves its comparator to the reader.
        (None, Some(_)) if [",", ":"].contains(&before.lead.as_str()) && before.noun.is_none() => {
            return Shift::None;
        }
        (None, Some(bound)) => return unbounded(bound, &difference.asked),
        (Some(one), Some(other)) => (one, other),
    };
    let direction = |bound: &Bound| bound.sense.chars().next().unwrap_or_default();
    let is_sign = |bound: &Bound| !bound.written.contains(char::is_alphabetic);
    // Nobody means the instant between "under 3 s" and "at most 3 s".
    let is_continuous = before
        .unit
        .is_some_and(|(dimension, _)| ["time", "bytes"].contains(&dimension))
        && !(is_sign(one) && is_sign(other));
    match (direction(one), direction(other)) {
        ('<', '>') | ('>', '<') | ('=', '!') | ('!', '=') => Shift::Reversed,
        _ if one.sense == other.sense => Shift::None,
        (a, b)
            if a == b
                && (is_continuous || one.sense.ends_with('~') || other.sense.ends_with('~')) =>
        {
            Shift::None
        }
        _ => Shift::Moved,
    }
}
