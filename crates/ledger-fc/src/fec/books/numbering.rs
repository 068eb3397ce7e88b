//! Entry numbers must be consecutive: over the whole file, per prefix, or per journal and prefix.

use foldhash::HashMap;
use gate_core::say;
use gate_values::Amount;

use super::{
    entries::Entry,
    names::{Named, Names},
};
use crate::fec::{
    cell::shown,
    faults::{Faults, Line},
    rules::Kind,
};

/// An EcritureNum within its journal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Number {
    /// The value of the trailing digits.
    pub(super) value: u64,
    /// The id of the journal and prefix.
    pub(super) series: u32,
    /// How many trailing digits there are. With none, the entry is outside the numbering.
    pub(super) digits: u8,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Series {
    pub(super) highest: Option<u64>,
}

/// The prefix, the value and the count of the trailing digits: `VT0042` gives `VT`, 42 and 4.
/// Digits that would overflow stay in the prefix.
#[inline]
pub(super) fn split(number: &[u8]) -> (&[u8], u64, u8) {
    let count = number
        .iter()
        .rev()
        .take(19)
        .take_while(|byte| byte.is_ascii_digit())
        .count();
    let (prefix, digits) = number.split_at(number.len() - count);
    let value = digits
        .iter()
        .fold(0, |value, digit| value * 10 + u64::from(digit - b'0'));
    (prefix, value, count as u8)
}

/// Writes numbers back as the file has them.
pub(super) struct Naming<'a> {
    /// By id.
    pub(super) series: Vec<&'a Named<Series>>,
    pub(super) journals: &'a [&'a [u8]],
}

impl<'a> Naming<'a> {
    pub(super) fn new(series: &'a Names<Series>, journals: &'a [&'a [u8]]) -> Self {
        Self {
            series: series.by_id(),
            journals,
        }
    }

    /// For each series, an id that those with its prefix share, whatever their journal.
    pub(super) fn prefix_ids(&self) -> Vec<u32> {
        let mut ids = HashMap::default();
        self.series
            .iter()
            .map(|series| *ids.entry(&series.name).or_insert(series.id))
            .collect()
    }

    pub(super) fn number(&self, number: Number) -> String {
        let Number {
            value,
            series,
            digits,
        } = number;
        let prefix = self
            .series
            .get(series as usize)
            .map(|series| shown(&series.name))
            .unwrap_or_default();
        if digits == 0 {
            prefix
        } else {
            format!("{prefix}{value:0width$}", width = usize::from(digits))
        }
    }

    /// The journal's code, then the number.
    pub(super) fn entry(&self, number: Number) -> String {
        let journal = self
            .series
            .get(number.series as usize)
            .and_then(|series| self.journals.get(series.parent as usize));
        format!(
            "{} {}",
            shown(journal.copied().unwrap_or_default()),
            self.number(number)
        )
        .trim_start()
        .to_owned()
    }
}

/// `balances` is where entries keep theirs. `lost` has the lines whose entry is unknown: a gap with
/// one of them inside it is not reported.
pub(super) fn check_gaps(
    entries: &[Entry],
    balances: &[Amount],
    names: &Naming<'_>,
    lost: &[Line],
    faults: &mut Faults,
) {
    let numbered = || entries.iter().filter(|entry| entry.number.digits > 0);

    // Three ways to give each series its sequence. The numbering is sound if one leaves no gap.
    let whole = vec![0; names.series.len()];
    let by_prefix = names.prefix_ids();
    let by_journal: Vec<u32> = (0..names.series.len() as u32).collect();
    let is_sound = |groups: &Vec<u32>| {
        let places = numbered().map(|entry| (group_of(entry, groups), entry.number.value));
        is_gapless(places, groups.len())
    };
    if [&whole, &by_prefix, &by_journal].into_iter().any(is_sound) {
        return;
    }

    let in_prefixes = without_second_halves(&sort(numbered(), &by_prefix), balances);
    let in_file = sort(in_prefixes.iter().map(|ranked| ranked.entry), &whole);
    let gaps_by_prefix = gaps(&in_prefixes, lost);
    if gaps_by_prefix.is_empty() {
        return;
    }

    // Gaps are shown over the whole file, unless a repeated number shows that it has several
    // sequences, and they explain it better.
    let mut shown_gaps = gaps(&in_file, lost);
    let mut repeated = None;
    if let Some([twice, _]) = in_file.array_windows().find(|[a, b]| a.rank() == b.rank()) {
        let gaps_by_journal = gaps(&sort(numbered(), &by_journal), lost);
        if gaps_by_journal.len() <= shown_gaps.len().min(gaps_by_prefix.len()) {
            shown_gaps = gaps_by_journal;
            repeated = Some(twice.entry.number);
        } else if gaps_by_prefix.len() < shown_gaps.len() {
            shown_gaps = gaps_by_prefix;
        }
    }

    for (before, after) in shown_gaps {
        faults.raise(Kind::NumberGap, |lang| {
            let this = names.entry(after.number);
            let last = names.entry(before.number);
            let mut message = match after.number.value - before.number.value {
                0 => say!(
                    lang,
                    "entry {this} has the same number as {last}",
                    "l'écriture {this} porte le même numéro que {last}"
                ),
                2 => say!(
                    lang,
                    "one number is missing between entries {last} and {this}",
                    "il manque un numéro entre les écritures {last} et {this}"
                ),
                step => {
                    let count = lang.number(step - 1);
                    say!(
                        lang,
                        "{count} numbers are missing between entries {last} and {this}",
                        "il manque {count} numéros entre les écritures {last} et {this}"
                    )
                }
            };
            if let Some(twice) = repeated.map(|number| number.value) {
                message += &say!(
                    lang,
                    " (counted per journal, since number {twice} is used twice)",
                    " (compté par journal, car le numéro {twice} sert deux fois)"
                );
            }
            after.fault(message, names).identified_by(last)
        });
    }
}

/// Keeps one of the entries that are a single one across journals: with one number, they offset
/// each other, or have one date and one voucher.
fn without_second_halves<'a>(sorted: &[Ranked<'a>], balances: &[Amount]) -> Vec<Ranked<'a>> {
    let mut kept = Vec::new();
    for namesakes in sorted.chunk_by(|a, b| a.rank() == b.rank()) {
        let entries = || namesakes.iter().map(|ranked| ranked.entry);
        let excesses = || entries().filter_map(|entry| entry.balance_in(balances));
        let offset = excesses().filter(|excess| !excess.is_zero()).count() == namesakes.len()
            && excesses().sum::<Amount>().is_zero();
        let is_one = namesakes.array_windows().all(|[a, b]| {
            let (a, b) = (a.entry, b.entry);
            let has_one_voucher = a.date == b.date && a.voucher == b.voucher;
            a.number.series != b.number.series && (offset || has_one_voucher)
        });
        let count = if is_one { 1 } else { namesakes.len() };
        kept.extend(namesakes.iter().take(count));
    }
    kept
}

/// The entries on either side of each gap or repeat, in file order.
fn gaps<'a>(sorted: &[Ranked<'a>], lost: &[Line]) -> Vec<(&'a Entry, &'a Entry)> {
    let mut gaps = Vec::new();
    for [before, after] in sorted.array_windows() {
        if before.group == after.group
            && after.value - before.value != 1
            && !has_line_between(lost, before.entry.line, after.entry.line)
        {
            gaps.push((before.entry, after.entry));
        }
    }
    gaps.sort_by_key(|(_, after)| after.line);
    gaps
}

fn has_line_between(sorted: &[Line], a: Line, b: Line) -> bool {
    let first = sorted.partition_point(|line| *line < a.min(b));
    sorted.get(first).is_some_and(|line| *line < a.max(b))
}

pub(super) fn check_order(entries: &[Entry], names: &Naming<'_>, faults: &mut Faults) {
    let mut previous = vec![None::<Number>; names.series.len()];
    for entry in entries.iter().filter(|entry| entry.number.digits > 0) {
        let last = previous
            .get_mut(entry.number.series as usize)
            .and_then(|last| last.replace(entry.number));
        if let Some(last) = last.filter(|last| entry.number.value < last.value) {
            faults.raise(Kind::NumberOrder, |lang| {
                let this = names.entry(entry.number);
                let last = names.number(last);
                let message = say!(
                    lang,
                    "entry {this} comes after {last}",
                    "l'écriture {this} vient après {last}"
                );
                entry.fault(message, names)
            });
        }
    }
}

/// `places` has each entry's sequence, of so many, and its number. This takes two passes and no
/// sort.
pub(super) fn is_gapless(
    places: impl Iterator<Item = (u32, u64)> + Clone,
    sequences: usize,
) -> bool {
    #[derive(Clone, Copy)]
    struct Span {
        lowest: u64,
        highest: u64,
        count: u64,
    }
    const EMPTY: Span = Span {
        lowest: u64::MAX,
        highest: 0,
        count: 0,
    };

    let mut spans = vec![EMPTY; sequences];
    for (sequence, value) in places.clone() {
        if let Some(span) = spans.get_mut(sequence as usize) {
            *span = Span {
                lowest: span.lowest.min(value),
                highest: span.highest.max(value),
                count: span.count + 1,
            };
        }
    }
    if spans
        .iter()
        .any(|span| span.count > 0 && span.highest - span.lowest + 1 != span.count)
    {
        return false;
    }

    // As many numbers as places: a gap is left only if one is repeated.
    let mut taken: Vec<Vec<bool>> = spans
        .iter()
        .map(|span| vec![false; span.count as usize])
        .collect();
    for (sequence, value) in places {
        let lowest = spans.get(sequence as usize).map_or(0, |span| span.lowest);
        let place = (value - lowest) as usize;
        match taken
            .get_mut(sequence as usize)
            .and_then(|taken| taken.get_mut(place))
        {
            Some(is_taken @ false) => *is_taken = true,
            _ => return false,
        }
    }
    true
}

pub(super) fn group_of(entry: &Entry, groups: &[u32]) -> u32 {
    groups
        .get(entry.number.series as usize)
        .map_or(0, |group| *group)
}

/// An entry, with its sequence and its number in it.
#[derive(Clone, Copy)]
struct Ranked<'a> {
    group: u32,
    value: u64,
    entry: &'a Entry,
}

impl Ranked<'_> {
    fn rank(&self) -> (u32, u64) {
        (self.group, self.value)
    }
}

fn sort<'a>(entries: impl Iterator<Item = &'a Entry>, groups: &[u32]) -> Vec<Ranked<'a>> {
    let mut sorted: Vec<_> = entries
        .map(|entry| Ranked {
            group: group_of(entry, groups),
            value: entry.number.value,
            entry,
        })
        .collect();
    sorted.sort_by_key(Ranked::rank);
    sorted
}
