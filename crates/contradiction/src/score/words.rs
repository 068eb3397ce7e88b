//! Evidence from words alone.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use gate_values::WordList;

/// How many terms after `drop` or `instead of` are taken as the name of what is given up.
const NAME_LENGTH: usize = 2;
const TITLE_WEIGHT: f64 = 2.0;

static STOP_WORDS: WordList = WordList::new(include_str!("../../data/stop-words.txt"));
static REPLACING_WORDS: WordList = WordList::new(include_str!("../../data/replacing-words.txt"));
static REPLACING_PAIRS: WordList = WordList::new(include_str!("../../data/replacing-pairs.txt"));

fn split(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

/// `queues` gives `queue`. `class` and `aws` stay as they are, and `the` is no term.
fn term(word: &str) -> Option<String> {
    if word.len() < 2 || word.len() <= 8 && STOP_WORDS.contains(word) {
        return None;
    }
    match word.strip_suffix('s') {
        Some(singular) if singular.len() > 2 && !singular.ends_with('s') => {
            Some(singular.to_owned())
        }
        _ => Some(word.to_owned()),
    }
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
            for term in split(part).filter_map(|word| term(&word)) {
                *bag.0.entry(term).or_default() += weight;
            }
        }
        bag
    }
}

/// Inverse document frequencies.
pub(super) struct Rarity<'a> {
    /// How many of the texts have each term.
    texts_with: HashMap<&'a str, f64>,
    texts: f64,
}

impl<'a> Rarity<'a> {
    pub(super) fn among(bags: impl Iterator<Item = &'a Bag>) -> Self {
        let mut texts_with = HashMap::new();
        let mut texts = 0.0;
        for bag in bags {
            texts += 1.0;
            for term in bag.0.keys() {
                *texts_with.entry(term.as_str()).or_default() += 1.0;
            }
        }
        Self { texts_with, texts }
    }

    /// TF-IDF, at unit length.
    pub(super) fn weigh<'b>(&self, bag: &'b Bag) -> BTreeMap<&'b str, f64> {
        let mut weights: BTreeMap<&str, f64> = bag
            .0
            .iter()
            .map(|(term, count)| (term.as_str(), (1.0 + count.ln()) * self.idf(term)))
            .collect();

        let length = norm(weights.values());
        for weight in weights.values_mut() {
            *weight /= length;
        }
        weights
    }

    fn idf(&self, term: &str) -> f64 {
        let texts_with = self.texts_with.get(term).unwrap_or(&0.0);
        ((self.texts + 1.0) / (texts_with + 1.0)).ln() + 1.0
    }
}

/// The Euclidean length.
pub(super) fn norm<'a>(weights: impl Iterator<Item = &'a f64>) -> f64 {
    weights.map(|weight| weight * weight).sum::<f64>().sqrt()
}

/// The terms that a text says it gives up. `Drop Kafka`, `Use NATS instead of Kafka` and `Kafka is
/// dropped` all give `kafka`.
pub(super) fn given_up(text: &str) -> BTreeSet<String> {
    let mut named = BTreeSet::new();
    for clause in text.split(['.', ';', ':', ',', '\n']) {
        let words = Vec::from_iter(split(clause));
        for (index, word) in words.iter().enumerate() {
            let (earlier, from_here) = words.split_at(index);
            let previous = earlier.last().map_or("", String::as_str);
            if !signals_replacement(previous, word) {
                continue;
            }

            let is_passive =
                word.ends_with("ed") && matches!(previous, "is" | "are" | "be" | "been");
            if is_passive {
                named.extend(name_in(earlier.iter().rev()));
            } else {
                named.extend(name_in(from_here.iter().skip(1)));
            }
        }
    }
    named
}

fn signals_replacement(previous: &str, word: &str) -> bool {
    let mut pairs = REPLACING_PAIRS
        .iter()
        .filter_map(|pair| pair.split_once(' '));
    REPLACING_WORDS.iter().any(|stem| word.starts_with(stem))
        || pairs.any(|(stem, second)| word == second && previous.starts_with(stem))
}

fn name_in<'a>(words: impl Iterator<Item = &'a String>) -> impl Iterator<Item = String> {
    words.filter_map(|word| term(word)).take(NAME_LENGTH)
}
