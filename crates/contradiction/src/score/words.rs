//! Evidence from words alone.

use std::collections::{BTreeMap, BTreeSet, HashMap};

const FILLER: &str = "a an the and or of to for in on with we will use using used be is are as by it that this our from \
    at not have has can should all which their its into le la les de des du un une et en par pour sur dans avec utiliser";
/// Starts of the words after which a text names what it gives up.
const REPLACING: &str =
    "replac drop remov deprecat retir abandon supersed revers revert decommission remplac supprim";
/// Likewise for two words, the first given by its start.
const REPLACING_PAIRS: [(&str, &str); 15] = [
    ("not", "use"),
    ("t", "use"),
    ("no", "more"),
    ("instead", "of"),
    ("rather", "than"),
    ("no", "longer"),
    ("stop", "using"),
    ("away", "from"),
    ("place", "of"),
    ("mov", "from"),
    ("migrat", "from"),
    ("switch", "from"),
    ("chang", "from"),
    ("lieu", "de"),
    ("plutôt", "que"),
];
/// How many words after such a phrase are taken as the name.
const NAME_LENGTH: usize = 2;
const TITLE_WEIGHT: f64 = 2.0;

fn split(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

fn term(word: &str) -> Option<String> {
    let is_filler =
        word.len() < 2 || word.len() < 9 && FILLER.split(' ').any(|filler| filler == word);
    let singular = word
        .strip_suffix('s')
        .filter(|stem| stem.len() > 2 && !stem.ends_with('s'));
    (!is_filler).then(|| singular.unwrap_or(word).to_owned())
}

/// How often each term occurs.
#[derive(Debug, Default)]
pub(super) struct Bag(BTreeMap<String, f64>);

impl Bag {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn of(title: &str, text: &str) -> Self {
        let mut bag = Self::default();
        for (part, weight) in [(title, TITLE_WEIGHT), (text, 1.0)] {
            split(part)
                .filter_map(|word| term(&word))
                .for_each(|term| *bag.0.entry(term).or_default() += weight);
        }
        bag
    }
}

/// Inverse document frequencies.
pub(super) struct Rarity<'a> {
    holders: HashMap<&'a str, f64>,
    texts: f64,
}

impl<'a> Rarity<'a> {
    pub(super) fn among(bags: impl Iterator<Item = &'a Bag>) -> Self {
        let mut rarity = Self {
            holders: HashMap::new(),
            texts: 0.0,
        };
        for bag in bags {
            rarity.texts += 1.0;
            bag.0
                .keys()
                .for_each(|term| *rarity.holders.entry(term).or_default() += 1.0);
        }
        rarity
    }

    /// TF-IDF, at unit length.
    pub(super) fn weigh<'b>(&self, bag: &'b Bag) -> BTreeMap<&'b str, f64> {
        let idf = |term: &str| {
            ((self.texts + 1.0) / (self.holders.get(term).unwrap_or(&0.0) + 1.0)).ln() + 1.0
        };
        let weights = Vec::from_iter(
            bag.0
                .iter()
                .map(|(term, count)| (term.as_str(), (1.0 + count.ln()) * idf(term))),
        );
        let length = weights
            .iter()
            .map(|(_, weight)| weight * weight)
            .sum::<f64>()
            .sqrt();
        weights
            .into_iter()
            .map(|(term, weight)| (term, weight / length))
            .collect()
    }
}

/// The terms that a text says it gives up: `postgres` in "drop Postgres".
pub(super) fn given_up(text: &str) -> BTreeSet<String> {
    let mut named = BTreeSet::new();
    for clause in text.split(['.', ';', ':', ',', '\n']) {
        let words = Vec::from_iter(split(clause));
        let before = [""].into_iter().chain(words.iter().map(String::as_str));
        for (rank, (before, word)) in before.zip(&words).enumerate() {
            let is_pair = REPLACING_PAIRS
                .iter()
                .any(|(first, second)| before.starts_with(first) && word == second);
            if is_pair || REPLACING.split(' ').any(|start| word.starts_with(start)) {
                let (earlier, later) = words.split_at(rank);
                // In "Postgres is dropped", the name comes first.
                let is_passive =
                    word.ends_with("ed") && ["is", "are", "be", "been"].contains(&before);
                let name = if is_passive {
                    Vec::from_iter(earlier.iter().rev())
                } else {
                    Vec::from_iter(later.iter().skip(1))
                };
                named.extend(
                    name.into_iter()
                        .filter_map(|word| term(word))
                        .take(NAME_LENGTH),
                );
            }
        }
    }
    named
}
