//! Two words or values that have changed places, which no set of words can show.

use foldhash::{HashMap, HashMapExt};

use super::{
    difference::Change,
    lexicon::{Lexicon, List},
    statement::{Class, Kind, Part, Statement},
};

/// How far apart two swapped words may stand.
const REACH: usize = 24;

pub(super) fn between(asked: &Statement, echoed: &Statement) -> Option<Change> {
    let is_same_order = || {
        second_step(asked).map(|(word, _)| &word.stem)
            == second_step(echoed).map(|(word, _)| &word.stem)
    };
    let (before, after) = (Sequence::of(asked), Sequence::of(echoed));
    let (one, other) = in_place(&before, &after)
        .or_else(|| redirected(&before, &after))
        .or_else(|| relabelled(&before, &after))
        .or_else(|| steps(asked, echoed).filter(|_| is_same_order()))?;
    Some(Change::new(format!(
        "`{}` and `{}` have changed places",
        one.written, other.written
    )))
}

type Swapped<'a> = Option<(&'a Part, &'a Part)>;

/// A word of each step, if what follows "before" or "after" is now the other step.
pub(super) fn steps<'a>(asked: &'a Statement, echoed: &'a Statement) -> Swapped<'a> {
    let ((_, was), (_, is)) = (second_step(asked)?, second_step(echoed)?);
    let shared = |step: &'a [Part], other: &Statement| {
        step.iter()
            .find(|part| part.is_content() && other.words.contains_key(&part.stem))
    };
    let is_in = |step: &[Part], word: &Part| step.iter().any(|part| part.stem == word.stem);
    let (one, other) = (shared(was, echoed)?, shared(is, asked)?);
    (!is_in(is, one) && !is_in(was, other)).then_some((other, one))
}

/// The one "before" or "after" of a statement, and the rest of its clause.
fn second_step(statement: &Statement) -> Option<(&Part, &[Part])> {
    let lexicon = statement.language.lexicon();
    let orders = |part: &Part| {
        lexicon.lists(List::Deadlines, &part.folded) || lexicon.lists(List::Delays, &part.folded)
    };
    let step = statement
        .clauses()
        .find_map(|clause| clause.get(clause.iter().position(orders)?..)?.split_first());
    step.filter(|_| statement.parts.iter().filter(|part| orders(part)).count() == 1)
}

struct Sequence<'a> {
    /// Without articles and brackets.
    parts: Vec<&'a Part>,
    /// Where each word or number is; nowhere if it comes twice.
    places: HashMap<&'a str, Option<usize>>,
    lexicon: &'static Lexicon,
}

impl<'a> Sequence<'a> {
    fn of(statement: &'a Statement) -> Self {
        let lexicon = statement.language.lexicon();
        let is_noise = |part: &Part| {
            lexicon.lists(List::Articles, &part.folded)
                || ["(", ")"].contains(&part.folded.as_str())
        };
        let parts = Vec::from_iter(
            statement
                .parts
                .iter()
                .filter(|part| part.is_content() || !is_noise(part)),
        );
        let mut places = HashMap::with_capacity(parts.len());
        for (at, part) in parts
            .iter()
            .enumerate()
            .filter(|(_, part)| part.is_content())
        {
            places
                .entry(part.stem.as_str())
                .and_modify(|place| *place = None)
                .or_insert(Some(at));
        }
        Self {
            parts,
            places,
            lexicon,
        }
    }

    fn place(&self, part: &Part) -> Option<usize> {
        *self.places.get(part.stem.as_str())?
    }

    fn span(&self, range: std::ops::Range<usize>) -> &[&'a Part] {
        self.parts.get(range).unwrap_or_default()
    }

    fn connects(&self, part: &Part) -> bool {
        self.lexicon.lists(List::Connectors, &part.folded)
    }

    /// The pairs that are once in both, and in the other order there: each with its places here, then there.
    fn inversions(&self, other: &Self) -> impl Iterator<Item = ([usize; 2], [usize; 2])> {
        let places = self
            .parts
            .iter()
            .filter_map(|part| Some((self.place(part)?, other.place(part)?)));
        let places = Vec::from_iter(places);
        let mut pairs = Vec::new();
        for (rank, (left, there)) in places.iter().enumerate() {
            let near = places
                .iter()
                .skip(rank + 1)
                .take_while(|(right, _)| right - left <= REACH);
            pairs.extend(
                near.filter(|(_, its)| its < there)
                    .map(|(right, its)| ([*left, *right], [*its, *there])),
            );
        }
        pairs.into_iter()
    }

    fn pair(&self, [left, right]: [usize; 2]) -> Swapped<'a> {
        Some((self.parts.get(left)?, self.parts.get(right)?))
    }

    /// Whether their order says nothing: "on A and on B", "A is B".
    fn is_symmetric(&self, [left, right]: [usize; 2]) -> bool {
        let gap = self.span(left + 1..right);
        let (Some(first), Some(last)) = (
            gap.iter().position(|part| self.connects(part)),
            gap.iter().rposition(|part| self.connects(part)),
        ) else {
            let is_mutual = |part: &&Part| self.lexicon.lists_stem(List::Mutual, &part.stem);
            let is_copula = |part: &&Part| {
                self.lexicon.lists(List::Copulas, &part.folded) || part.folded == "must"
            };
            return gap.iter().all(is_copula)
                || self
                    .span(left.saturating_sub(1)..right)
                    .iter()
                    .any(is_mutual);
        };
        let (tail, lead) = (
            gap.get(..first).unwrap_or_default(),
            gap.get(last + 1..).unwrap_or_default(),
        );
        are_same(tail, self.span(right + 1..right + 1 + tail.len()))
            && are_same(lead, self.span(left.saturating_sub(lead.len())..left))
    }

    /// For each word, the place of the one value of this sort in its stretch of the sentence.
    fn owners(&self, is_value: &dyn Fn(&Part) -> bool) -> Vec<Option<usize>> {
        let stretches = self.parts.chunk_by(|_, next| !self.connects(next));
        let owner =
            |stretch: &[&Part]| match Vec::from_iter(stretch.iter().filter(|part| is_value(part)))
                .as_slice()
            {
                [value] => self.place(value),
                _ => None,
            };
        stretches
            .flat_map(|stretch| std::iter::repeat_n(owner(stretch), stretch.len()))
            .collect()
    }
}

fn are_same(one: &[&Part], other: &[&Part]) -> bool {
    one.iter()
        .map(|part| &part.stem)
        .eq(other.iter().map(|part| &part.stem))
}

/// All that stands between them is as it was.
fn in_place<'a>(before: &Sequence<'a>, after: &Sequence<'a>) -> Swapped<'a> {
    let (here, _) = before
        .inversions(after)
        .find(|([left, right], [first, second])| {
            are_same(
                before.span(left + 1..*right),
                after.span(first + 1..*second),
            ) && !before.is_symmetric([*left, *right])
        })?;
    before.pair(here)
}

/// "Rename A to B" and "B is renamed to A".
fn redirected<'a>(before: &Sequence<'a>, after: &Sequence<'a>) -> Swapped<'a> {
    // The verb and the preposition, if the second word is the only one that it leads to.
    let route = |sequence: &Sequence<'a>, [left, right]: [usize; 2]| {
        let (lead, gap) = sequence.span(left + 1..right).split_last()?;
        let (source, target) = sequence.pair([left, right])?;
        let are_alike = source.is_value()
            && target.is_value()
            && (source.class == Class::Number) == (target.class == Class::Number);
        let verb = sequence
            .span(0..right)
            .iter()
            .rfind(|part| part.class == Class::Word(Kind::Plain))?;
        (are_alike
            && sequence.lexicon.lists(List::Directions, &lead.folded)
            && !gap.iter().any(|part| sequence.connects(part)))
        .then(|| {
            (
                &verb.stem,
                if lead.folded.ends_with("to") {
                    "to"
                } else {
                    lead.folded.as_str()
                },
            )
        })
    };
    let (here, _) = before.inversions(after).find(|(here, there)| {
        route(before, *here).is_some_and(|taken| route(after, *there) == Some(taken))
    })?;
    before.pair(here)
}

/// Each has taken the word that stood by the other: "5 s to connect, 30 s to read" and "read: 5 s, connect: 30 s".
fn relabelled<'a>(before: &Sequence<'a>, after: &Sequence<'a>) -> Swapped<'a> {
    let is_number = |part: &Part| part.class == Class::Number;
    let is_name = |part: &Part| part.is_value() && !is_number(part);
    [&is_number as &dyn Fn(&Part) -> bool, &is_name]
        .into_iter()
        .find_map(|is_value| {
            let (owners, heirs) = (before.owners(is_value), after.owners(is_value));
            // From one value to another, and the place of the word that went.
            let mut moves = HashMap::new();
            for (at, (label, owner)) in before
                .parts
                .iter()
                .zip(&owners)
                .enumerate()
                .filter(|(_, (label, _))| !is_value(label))
            {
                let went = || {
                    let (owner, _) = ((*owner)?, before.place(label)?);
                    let heir =
                        before.place(after.parts.get((*heirs.get(after.place(label)?)?)?)?)?;
                    let is_label =
                        |part: &&Part| before.place(part).is_some() && after.place(part).is_some();
                    let is_nearest = !before
                        .span(at.min(owner) + 1..at.max(owner))
                        .iter()
                        .any(is_label);
                    (heir != owner && is_nearest).then_some((owner, heir))
                };
                went().into_iter().for_each(|(owner, heir)| {
                    // A word around a list belongs to all of it: "accepts JSON and CSV files".
                    *moves.entry((owner, heir)).or_insert(false) |=
                        (owner.min(heir)..owner.max(heir)).contains(&at);
                });
            }
            let crossed = moves.iter().filter(|((owner, heir), is_inner)| {
                **is_inner && moves.contains_key(&(*heir, *owner))
            });
            before.pair(
                crossed
                    .map(|((owner, heir), _)| [*owner.min(heir), *owner.max(heir)])
                    .min()?,
            )
        })
}
