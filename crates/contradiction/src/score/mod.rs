//! How closely a design is related to each earlier decision. Nothing here does I/O.

#[cfg(all(test, feature = "builtin"))]
mod tuning;
mod words;

use std::collections::BTreeSet;

use crate::{Decision, Scoring, design::Design, vector::Vector};
use words::{Bag, Rarity};

/// The score of a margin of [`Weights::flagged_at`].
pub(crate) const THRESHOLD: f64 = 0.75;
const STEEPNESS: f64 = 8.0;
/// Only so many decisions, the nearest by cosine, are read word by word.
const SHORTLIST: usize = 200;
/// A decision must stand out from so many of its best rivals, and from as many imagined ones at the
/// model's floor.
const RIVALS: usize = 10;
/// Added between two one-line texts, which have less in common than two records on one subject.
const SHORT_TEXT_BONUS: f64 = 0.05;
/// A rival this near to a better one only repeats it, and is no rival.
const REPEAT: f64 = 0.85;

#[derive(Debug, Clone, Copy, PartialEq)]
struct Weights {
    /// The share of words, against meaning, when there are many decisions to learn their rarity
    /// from.
    words: f64,
    /// Added when the design says that it gives up what the decision is about.
    named: f64,
    /// Taken from the latest decisions, since the next design usually builds on them.
    recent: f64,
    flagged_at: f64,
}

const WEIGHTS: Weights = Weights {
    words: 0.5,
    named: 0.15,
    recent: 0.15,
    flagged_at: 0.325,
};

pub(crate) struct Query<'a> {
    pub design: &'a Design,
    pub vector: &'a Vector,
    /// The cosine of unrelated texts.
    pub floor: f64,
}

pub(crate) struct Scored<'a> {
    pub decision: &'a Decision,
    pub score: f64,
    pub cosine: f64,
}

/// All that is known of one decision, before it is weighed.
struct Evidence<'a> {
    decision: &'a Decision,
    cosine: f64,
    /// The cosine, rescaled so that the floor is 0.
    meaning: f64,
    /// The cosine of the two texts' terms, weighted by their rarity.
    words: f64,
    /// From 0 to 1: whether the two texts are long enough that sharing few words says something.
    length: f64,
    /// From 0 to 1: how much of its subject the design says that it gives up.
    named: f64,
    /// How many decisions came after it.
    age: usize,
    is_repeat: bool,
}

/// Best first. `earlier` is oldest first.
pub(crate) fn rank<'a>(
    query: &Query,
    earlier: &[(&'a Decision, &Vector)],
    scoring: Scoring,
) -> Vec<Scored<'a>> {
    let evidence = gather(query, earlier);
    let margins = margins(&evidence, WEIGHTS);

    let mut ranked = Vec::with_capacity(evidence.len());
    for (evidence, margin) in evidence.iter().zip(margins) {
        ranked.push(Scored {
            decision: evidence.decision,
            score: match scoring {
                Scoring::Calibrated => calibrated(margin),
                Scoring::Cosine => evidence.cosine.max(0.0),
            },
            cosine: evidence.cosine,
        });
    }
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score));

    // `exp` and `ln` may differ in their last digit on the machine that replays.
    for scored in &mut ranked {
        scored.score = rounded(scored.score);
        scored.cosine = rounded(scored.cosine);
    }
    ranked
}

/// A logistic curve. A margin of 0.325 gives the threshold, 0.75, and one of 0 gives 0.18.
fn calibrated(margin: f64) -> f64 {
    let odds_at_threshold = THRESHOLD / (1.0 - THRESHOLD);
    let odds = odds_at_threshold * (STEEPNESS * (margin - WEIGHTS.flagged_at)).exp();
    odds / (1.0 + odds)
}

fn rounded(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0
}

/// A decision on the shortlist.
struct Candidate<'a, 'v> {
    decision: &'a Decision,
    vector: &'v Vector,
    cosine: f64,
    age: usize,
}

/// Nearest first, and of two as near, the later.
fn shortlist<'a, 'v>(
    query: &Query,
    earlier: &[(&'a Decision, &'v Vector)],
) -> Vec<Candidate<'a, 'v>> {
    let mut candidates = Vec::with_capacity(earlier.len());
    for (age, &(decision, vector)) in earlier.iter().rev().enumerate() {
        candidates.push(Candidate {
            decision,
            vector,
            cosine: query.vector.cosine(vector),
            age,
        });
    }
    candidates.sort_by(|a, b| b.cosine.total_cmp(&a.cosine));
    candidates.truncate(SHORTLIST);
    candidates
}

/// Nearest first.
fn gather<'a>(query: &Query, earlier: &[(&'a Decision, &Vector)]) -> Vec<Evidence<'a>> {
    let Design { title, text } = query.design;
    let candidates = shortlist(query, earlier);
    let rescaled = |cosine: f64| (cosine - query.floor) / (1.0 - query.floor);

    let design_bag = Bag::of(title, text);
    let bags: Vec<Bag> = candidates
        .iter()
        .map(|Candidate { decision, .. }| Bag::of(&decision.title, &decision.text))
        .collect();
    let rarity = Rarity::among(bags.iter().chain([&design_bag]));
    let design_weights = rarity.weigh(&design_bag);
    let given_up = words::given_up(&format!("{title}. {text}"));

    let mut rivals: Vec<&Vector> = Vec::new();
    let mut evidence = Vec::with_capacity(candidates.len());
    for (candidate, bag) in candidates.iter().zip(&bags) {
        let repeats = |better: &&Vector| rescaled(better.cosine(candidate.vector)) > REPEAT;
        let is_repeat = rivals.iter().any(repeats);
        if !is_repeat && rivals.len() <= RIVALS {
            rivals.push(candidate.vector);
        }

        let meaning = rescaled(candidate.cosine);
        let words = rarity
            .weigh(bag)
            .into_iter()
            .filter_map(|(term, weight)| Some(weight * design_weights.get(term)?))
            .sum();
        // "Drop the cache" names both "Cache pages" and "Cache DNS". With no likeness of meaning,
        // such a word in common is a coincidence.
        let named =
            share_given_up(candidate.decision, &given_up, &rarity) * ramp(meaning, 0.15, 0.25);

        evidence.push(Evidence {
            decision: candidate.decision,
            cosine: candidate.cosine,
            meaning,
            words,
            length: ramp(design_bag.len().max(bag.len()) as f64, 6.0, 16.0),
            named,
            age: candidate.age,
            is_repeat,
        });
    }
    evidence
}

/// If `kafka` is given up, `Use Kafka` gives 1, `Kafka for events` less, and `Use Rust` 0.
fn share_given_up(decision: &Decision, given_up: &BTreeSet<String>, rarity: &Rarity) -> f64 {
    let subject = Bag::of("", decision.subject());
    let mut weights = rarity.weigh(&subject);
    weights.retain(|term, _| given_up.contains(*term));
    words::norm(weights.values())
}

/// 0 up to `from`, 1 from `to` on, and a straight line between.
fn ramp(value: f64, from: f64, to: f64) -> f64 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

impl Evidence<'_> {
    /// The likeness of meaning, moved towards that of words by their share.
    fn likeness(&self, share_of_words: f64) -> f64 {
        self.meaning + share_of_words * self.length * (self.words - self.meaning)
    }
}

/// How far each decision stands out from the mean of its rivals. Of eleven long records, one with a
/// likeness of 0.6 among ten of 0.2 has about 0.5; if all have 0.6, each has 0.3.
fn margins(evidence: &[Evidence], weights: Weights) -> Vec<f64> {
    let distinct = evidence.iter().filter(|own| !own.is_repeat);

    // With few decisions, rarity and order mean little, and the model's floor decides.
    let count = distinct.clone().count() as f64;
    let share_of_words = weights.words * (count - 1.0) / (count + 2.0);
    let recency_penalty = weights.recent * (count - 1.0) / (count + 9.0);

    // One more than the rivals, since a decision is not its own.
    let mut best = Vec::from_iter(distinct.map(|own| own.likeness(share_of_words)));
    best.sort_by(|a, b| b.total_cmp(a));
    best.truncate(RIVALS + 1);
    let sum_of_best: f64 = best.iter().sum();
    let least_of_best = best.last().copied().unwrap_or_default();
    let rival_count = (best.len() + RIVALS - 1) as f64;

    let margin = |own: &Evidence| {
        let likeness = own.likeness(share_of_words);
        let mean_of_rivals = (sum_of_best - likeness.max(least_of_best)) / rival_count;
        let adjustment = if own.named > 0.0 {
            weights.named * own.named
        } else {
            -recency_penalty * (-(own.age as f64) / 2.0).exp()
        };
        likeness - mean_of_rivals + adjustment + SHORT_TEXT_BONUS * (1.0 - own.length)
    };
    evidence.iter().map(margin).collect()
}
