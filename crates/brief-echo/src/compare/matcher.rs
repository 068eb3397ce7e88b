//! Which entries of an echo restate which criteria, by the words that they share.

use std::{collections::BTreeSet, rc::Rc};

use foldhash::{HashMap, HashMapExt};

use super::{
    change,
    statement::{NUMBER_TERM, Statement},
};

/// The share of a criterion's weight that an echo must have, to be about it at all.
const RECOGNISED: f32 = 0.5;
pub(super) const FAITHFUL: f32 = 0.66;
/// The share below which a pairing is undone, once the entries that say the rest have been looked for.
const BORNE_OUT: f32 = 0.4;
/// The share that an entry must have of a second criterion, to stand for both.
const ALSO_COVERED: f32 = 0.75;
/// Less than a word's, so that two criteria which have traded numbers are still paired by their words.
const NUMBER_WEIGHT: f32 = 0.75;

/// Among more criteria with the same terms than this, reading each against each entry would take too long.
const MOST_TWINS: usize = 8;

/// Some criteria, and the entries that restate them: mostly one of each.
pub(super) struct Group {
    /// The rank of each, and of the reading that is restated.
    pub(super) criteria: Vec<(usize, usize)>,
    pub(super) entries: Vec<usize>,
}

type Terms = BTreeSet<u64>;

pub(super) struct Matcher {
    /// The readings of each criterion.
    criteria: Vec<Vec<Rc<Statement>>>,
    entries: Vec<Rc<Statement>>,
    /// In how many criteria each term is.
    spread: HashMap<u64, u32>,
}

impl Matcher {
    pub(super) fn new(criteria: Vec<Vec<Rc<Statement>>>, entries: Vec<Rc<Statement>>) -> Self {
        let mut spread = HashMap::new();
        criteria
            .iter()
            .filter_map(|readings| readings.first())
            .flat_map(|first| &first.terms)
            .for_each(|term| *spread.entry(*term).or_default() += 1);
        Self {
            criteria,
            entries,
            spread,
        }
    }

    pub(super) fn reading(&self, criterion: usize, reading: usize) -> Option<&Statement> {
        self.criteria.get(criterion)?.get(reading).map(Rc::as_ref)
    }

    pub(super) fn entry(&self, rank: usize) -> Option<&Statement> {
        self.entries.get(rank).map(Rc::as_ref)
    }

    pub(super) fn has_faithful_reading(&self, criterion: usize, echo: &Statement) -> bool {
        let mut readings = self.criteria.get(criterion).into_iter().flatten();
        readings.any(|one| {
            self.share(&one.terms, &echo.terms) >= FAITHFUL && change::between(one, echo).is_none()
        })
    }

    /// A term that many criteria have says little about which one is meant.
    fn weight<'a>(&self, terms: impl IntoIterator<Item = &'a u64>) -> f32 {
        let own = |term: &u64| {
            if term & NUMBER_TERM == 0 {
                1.0
            } else {
                NUMBER_WEIGHT
            }
        };
        terms
            .into_iter()
            .map(|term| own(term) / (self.spread.get(term).copied().unwrap_or(1) as f32).sqrt())
            .sum()
    }

    /// How much of `terms` is in `other`, from 0 to 1.
    pub(super) fn share(&self, terms: &Terms, other: &Terms) -> f32 {
        self.weight(terms.intersection(other)) / self.weight(terms).max(f32::MIN_POSITIVE)
    }

    pub(super) fn groups(&self) -> Vec<Group> {
        let mut groups = self.pairs();
        if groups.len() < self.entries.len() {
            self.add_split_entries(&mut groups);
        }
        groups.retain(|group| self.is_borne_out(group));
        if groups.len() < self.criteria.len() {
            self.add_joined_criteria(&mut groups);
        }
        groups
    }

    /// One to one, the closest first: the twin of a dropped criterion must not pass for an altered form of it.
    fn pairs(&self) -> Vec<Group> {
        let mut holders: HashMap<u64, Vec<usize>> = HashMap::new();
        for (rank, entry) in self.entries.iter().enumerate() {
            entry
                .terms
                .iter()
                .for_each(|term| holders.entry(*term).or_default().push(rank));
        }
        let sizes: Vec<f32> = self
            .entries
            .iter()
            .map(|entry| self.weight(&entry.terms))
            .collect();
        let mut alike: HashMap<&Terms, usize> = HashMap::new();
        self.criteria
            .iter()
            .filter_map(|all| all.first())
            .for_each(|one| *alike.entry(&one.terms).or_default() += 1);
        let mut candidates = Vec::new();
        for (criterion, readings) in self.criteria.iter().enumerate() {
            for (reading, statement) in readings.iter().enumerate() {
                let has_twins = alike
                    .get(&statement.terms)
                    .is_some_and(|count| (2..=MOST_TWINS).contains(count));
                let (own, mut common) = (self.weight(&statement.terms), vec![0.0; sizes.len()]);
                for (term, entries) in statement
                    .terms
                    .iter()
                    .filter_map(|term| Some((term, holders.get(term)?)))
                {
                    let weight = self.weight([term]);
                    entries.iter().for_each(|entry| {
                        common
                            .get_mut(*entry)
                            .into_iter()
                            .for_each(|sum| *sum += weight)
                    });
                }
                for (entry, ((common, size), echoed)) in common
                    .into_iter()
                    .zip(&sizes)
                    .zip(&self.entries)
                    .enumerate()
                {
                    let closeness = 2.0 * common / (own + size);
                    if common > 0.0
                        && (closeness >= RECOGNISED
                            || common / own >= FAITHFUL
                            || common / size >= ALSO_COVERED && common / own >= 0.3)
                    {
                        // Twins may have the same terms, and differ by a negation, a "before" or their order.
                        let likeness = (
                            statement.is_copy_of(echoed),
                            has_twins && change::between(statement, echoed).is_none(),
                            statement.negations == echoed.negations,
                            statement.words.keys().eq(echoed.words.keys()),
                        );
                        candidates.push((closeness, likeness, criterion, reading, entry));
                    }
                }
            }
        }
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
        let (mut taken_criteria, mut taken_entries, mut groups) =
            (BTreeSet::new(), BTreeSet::new(), Vec::new());
        for (_, _, criterion, reading, entry) in candidates {
            if !taken_criteria.contains(&criterion) && taken_entries.insert(entry) {
                taken_criteria.insert(criterion);
                groups.push(Group {
                    criteria: vec![(criterion, reading)],
                    entries: vec![entry],
                });
            }
        }
        groups
    }

    fn echoed(&self, group: &Group) -> Terms {
        group
            .entries
            .iter()
            .filter_map(|entry| self.entries.get(*entry))
            .flat_map(|entry| &entry.terms)
            .copied()
            .collect()
    }

    fn asked(&self, group: &Group) -> Terms {
        group
            .criteria
            .iter()
            .filter_map(|(rank, reading)| self.reading(*rank, *reading))
            .flat_map(|one| &one.terms)
            .copied()
            .collect()
    }

    /// A spare entry that says the rest of a criterion joins its group.
    fn add_split_entries(&self, groups: &mut [Group]) {
        let used: BTreeSet<usize> = groups
            .iter()
            .flat_map(|group| &group.entries)
            .copied()
            .collect();
        let mut spare = &BTreeSet::from_iter(0..self.entries.len()) - &used;
        for group in groups.iter_mut() {
            let asked = self.asked(group);
            let mut lacking = &asked - &self.echoed(group);
            for (rank, entry) in self.entries.iter().enumerate() {
                if spare.contains(&rank)
                    && !lacking.is_disjoint(&entry.terms)
                    && self.share(&entry.terms, &asked) >= FAITHFUL
                {
                    lacking = &lacking - &entry.terms;
                    spare.remove(&rank);
                    group.entries.push(rank);
                }
            }
        }
    }

    /// Whether its entries together say enough of its one criterion.
    fn is_borne_out(&self, group: &Group) -> bool {
        let asked = group
            .criteria
            .first()
            .and_then(|(rank, reading)| self.reading(*rank, *reading));
        let is_echoed = |term: &&u64| {
            group
                .entries
                .iter()
                .filter_map(|rank| self.entry(*rank))
                .any(|entry| entry.terms.contains(term))
        };
        asked.is_some_and(|Statement { terms, .. }| {
            self.weight(terms.iter().filter(is_echoed)) / self.weight(terms) >= BORNE_OUT
        })
    }

    /// A criterion left over may share an entry with another, if what tells them apart is there too.
    fn add_joined_criteria(&self, groups: &mut [Group]) {
        let placed: BTreeSet<usize> = groups
            .iter()
            .flat_map(|group| &group.criteria)
            .map(|(rank, _)| *rank)
            .collect();
        let sides: Vec<(Terms, Terms)> = groups
            .iter()
            .map(|group| (self.asked(group), self.echoed(group)))
            .collect();
        for (rank, readings) in self
            .criteria
            .iter()
            .enumerate()
            .filter(|(rank, _)| !placed.contains(rank))
        {
            let Some(Statement { terms, .. }) = readings.first().map(Rc::as_ref) else {
                continue;
            };
            let covers = |(asked, echoed): &(Terms, Terms)| {
                self.share(terms, echoed) >= ALSO_COVERED
                    && self.share(&(terms - asked), echoed) >= ALSO_COVERED
            };
            groups
                .iter_mut()
                .zip(&sides)
                .find(|(_, sides)| covers(sides))
                .into_iter()
                .for_each(|(group, _)| group.criteria.push((rank, 0)));
        }
    }
}
