//! How closely a design is related to each earlier decision. Nothing here does I/O.

#[cfg(all(test, feature = "builtin"))]
mod tuning;
mod words;

use crate::{Decision, Scoring, design::Design, vector::Vector};
use words::{Bag, Rarity};

/// The score of a margin of [`Weights::flagged_at`].
pub(crate) const THRESHOLD: f64 = 0.75;
const STEEPNESS: f64 = 8.0;
/// Only so many decisions, the nearest by cosine, are read word by word.
const SHORTLIST: usize = 200;
/// A decision must stand out from so many of its best rivals, and from as many imagined ones at the model's floor.
const RIVALS: usize = 10;
/// Added between two one-line texts, which have less in common than two records on one subject.
const BRIEF: f64 = 0.05;
/// A rival this near to a better one only repeats it, and is no rival.
const REPEAT: f64 = 0.85;

#[derive(Debug, Clone, Copy, PartialEq)]
struct Weights {
    /// The share of words, against meaning, when there are many decisions to learn their rarity from.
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
    words: f64,
    /// From 0 to 1: whether the two texts are long enough that sharing few words says something.
    length: f64,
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
    let scores =
        margins(&evidence, WEIGHTS)
            .into_iter()
            .zip(&evidence)
            .map(|(margin, evidence)| {
                let odds = THRESHOLD / (1.0 - THRESHOLD)
                    * (STEEPNESS * (margin - WEIGHTS.flagged_at)).exp();
                (
                    if scoring == Scoring::Cosine {
                        evidence.cosine.max(0.0)
                    } else {
                        odds / (1.0 + odds)
                    },
                    evidence,
                )
            });
    let mut scores = Vec::from_iter(scores);
    scores.sort_by(|a, b| b.0.total_cmp(&a.0));
    // Rounded, since `exp` and `ln` may differ in their last digit on the machine that replays.
    let rounded = |value: f64| (value * 1000.0).round() / 1000.0;
    let scored = |(score, seen): (f64, &Evidence<'a>)| Scored {
        decision: seen.decision,
        score: rounded(score),
        cosine: rounded(seen.cosine),
    };
    scores.into_iter().map(scored).collect()
}

/// Nearest first.
fn gather<'a>(query: &Query, earlier: &[(&'a Decision, &Vector)]) -> Vec<Evidence<'a>> {
    let rescaled = |cosine: f64| (cosine - query.floor) / (1.0 - query.floor);
    let mut nearest = Vec::from_iter(
        earlier
            .iter()
            .rev()
            .enumerate()
            .map(|(age, pair)| (query.vector.cosine(pair.1), age, pair)),
    );
    nearest.sort_by(|a, b| b.0.total_cmp(&a.0));
    nearest.truncate(SHORTLIST);

    let own = Bag::of(&query.design.title, &query.design.text);
    let bags = Vec::from_iter(
        nearest
            .iter()
            .map(|(.., (decision, _))| Bag::of(&decision.title, &decision.text)),
    );
    let terms = own.len();
    let rarity = Rarity::among(bags.iter().chain([&own]));
    let (own, given_up) = (
        rarity.weigh(&own),
        words::given_up(&format!("{}. {}", query.design.title, query.design.text)),
    );
    let mut distinct: Vec<&Vector> = Vec::new();
    let mut evidence = Vec::new();
    for (&(cosine, age, &(decision, vector)), bag) in nearest.iter().zip(&bags) {
        let is_repeat = distinct
            .iter()
            .any(|better| rescaled(better.cosine(vector)) > REPEAT);
        distinct.extend((!is_repeat && distinct.len() <= RIVALS).then_some(vector));
        let subject = Bag::of(
            "",
            if decision.title.is_empty() {
                &decision.text
            } else {
                &decision.title
            },
        );
        let named = rarity
            .weigh(&subject)
            .into_iter()
            .filter(|(term, _)| given_up.contains(*term));
        evidence.push(Evidence {
            decision,
            cosine,
            meaning: rescaled(cosine),
            words: rarity
                .weigh(bag)
                .iter()
                .filter_map(|(term, weight)| Some(weight * own.get(term)?))
                .sum(),
            length: ramp(terms.max(bag.len()) as f64, 6.0, 16.0),
            // A word in common, with nothing else, is a coincidence.
            named: named.map(|(_, weight)| weight * weight).sum::<f64>().sqrt()
                * ramp(rescaled(cosine), 0.15, 0.25),
            age,
            is_repeat,
        });
    }
    evidence
}

fn ramp(value: f64, from: f64, to: f64) -> f64 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

/// How far each decision stands out. With few decisions, rarity and order mean little, and the model's floor decides.
fn margins(evidence: &[Evidence], weights: Weights) -> Vec<f64> {
    let count = evidence.iter().filter(|seen| !seen.is_repeat).count() as f64;
    let (words, recent) = (
        weights.words * (count - 1.0) / (count + 2.0),
        weights.recent * (count - 1.0) / (count + 9.0),
    );
    let blend = |seen: &Evidence| seen.meaning + words * seen.length * (seen.words - seen.meaning);
    let mut best = Vec::from_iter(evidence.iter().filter(|seen| !seen.is_repeat).map(blend));
    best.sort_by(|a, b| b.total_cmp(a));
    best.truncate(RIVALS + 1);
    let (sum, last) = (
        best.iter().sum::<f64>(),
        best.last().copied().unwrap_or_default(),
    );
    let margin = |seen: &Evidence| {
        let rivals = (sum - blend(seen).max(last)) / (best.len() + RIVALS - 1) as f64;
        let context = if seen.named > 0.0 {
            weights.named * seen.named
        } else {
            -recent * (-(seen.age as f64) / 2.0).exp()
        };
        blend(seen) - rivals + context + BRIEF * (1.0 - seen.length)
    };
    evidence.iter().map(margin).collect()
}
