//! The changes of meaning that sharing most words can hide.

use super::{
    quantity::{Bound, Quantity},
    statement::{Kind, Statement, Word},
    tokens::fold,
};

/// The words that one side has and the other lacks, by stem.
type Own<'a> = Vec<(&'a String, &'a Word)>;

struct Difference<'a> {
    asked: &'a Statement,
    echoed: &'a Statement,
    lost: Own<'a>,
    added: Own<'a>,
}

/// The first change found, in words.
pub(super) fn between(asked: &Statement, echoed: &Statement) -> Option<String> {
    let own = |one: &'_ Statement, other: &Statement| -> Vec<bool> {
        one.words.keys().map(|stem| !other.words.contains_key(stem)).collect()
    };
    let lost = asked.words.iter().zip(own(asked, echoed)).filter(|(_, is_own)| *is_own).map(|(word, _)| word).collect();
    let added =
        echoed.words.iter().zip(own(echoed, asked)).filter(|(_, is_own)| *is_own).map(|(word, _)| word).collect();
    let difference = Difference { asked, echoed, lost, added };
    difference.quantities().map_or_else(Some, |pairs| difference.identifier().or_else(|| difference.sense(&pairs)))
}

fn became(before: &str, after: &str) -> String {
    format!("`{before}` became `{after}`")
}

impl<'a> Difference<'a> {
    /// Pairs each quantity with its equal.
    fn quantities(&self) -> Result<Vec<(&'a Quantity, &'a Quantity)>, String> {
        let (mut spare, mut pairs, mut unpaired) = (Vec::from_iter(&self.echoed.quantities), Vec::new(), Vec::new());
        for asked in &self.asked.quantities {
            match spare.iter().position(|echoed| asked.equals(echoed)) {
                Some(rank) => pairs.push((asked, spare.remove(rank))),
                None => unpaired.push(asked),
            }
        }
        spare.retain(|echoed| !echoed.is_vague || unpaired.iter().any(|asked| !asked.is_vague && asked.number != 1.0));
        unpaired.sort_by_key(|asked| asked.is_vague);
        for asked in unpaired {
            let is_said_elsewhere = pairs.iter().any(|(other, _)| other.equals(asked));
            // "A minute" and "no errors" say one and zero.
            let is_implied = asked.number == 1.0 && self.keeps_unit(asked)
                || asked.number == 0.0 && self.echoed.negations > self.asked.negations;
            match spare.iter().find(|echoed| echoed.number == asked.number).or(spare.first()) {
                Some(echoed) => return Err(became(&asked.written, &echoed.written)),
                None if asked.is_vague || is_said_elsewhere || is_implied => {}
                None => return Err(format!("`{}` is lost", asked.written)),
            }
        }
        Ok(pairs)
    }

    fn keeps_unit(&self, quantity: &Quantity) -> bool {
        let units = &self.echoed.language.lexicon().units;
        quantity.unit.is_none()
            || self.added.iter().any(|(_, word)| units.get(fold(&word.written).as_str()).copied() == quantity.unit)
    }

    fn identifier(&self) -> Option<String> {
        let squeeze = |text: &str| fold(text).replace(|c: char| !c.is_alphanumeric(), "");
        // A path may be shortened to its end, and `retry_after` may be spelt out as words.
        let is_restated = |(stem, word): &&(&String, &Word)| {
            let is_tail =
                |long: &str, short: &str| long.strip_suffix(short).is_some_and(|head| head.ends_with(['/', '.', ':']));
            self.echoed.words.keys().any(|other| is_tail(stem, other) && other.len() > 4 || is_tail(other, stem))
                || self.added.iter().all(|(_, added)| added.kind < Kind::Identifier)
                    && squeeze(&self.echoed.text).contains(&squeeze(&word.written))
        };
        let mut lost = self.lost.iter().filter(|(_, word)| word.kind >= Kind::Name).filter(|lost| !is_restated(lost));
        lost.find_map(|(_, word)| {
            let is_like =
                |added: &Word| added.kind >= Kind::Name || word.kind == Kind::Identifier && added.kind == Kind::Plain;
            let replacement = self
                .added
                .iter()
                .map(|(_, added)| *added)
                .filter(|added| is_like(added))
                .max_by_key(|added| added.kind);
            match replacement {
                Some(added) => Some(became(&word.written, &added.written)),
                None => (word.kind == Kind::Identifier).then(|| format!("`{}` is lost", word.written)),
            }
        })
    }

    /// Two reversals cancel: "no more than" is "at most", and "must not accept" is "rejects".
    fn sense(&self, pairs: &[(&Quantity, &Quantity)]) -> Option<String> {
        let lexicon = self.asked.language.lexicon();
        let (asked, echoed) = (self.asked.negations, self.echoed.negations);
        let mut reversals = Vec::new();
        for (before, after) in pairs {
            match self.bounds(before, after) {
                Shift::None => {}
                Shift::Reversed(change) => reversals.push(change),
                Shift::Moved(change) => return Some(change),
            }
        }
        let operators = self.asked.operators.iter().zip(&self.echoed.operators);
        reversals
            .extend(operators.filter(|(before, after)| before != after).map(|(before, after)| became(before, after)));
        for (stem, word) in &self.lost {
            let opposed = |(other, added): &&(&String, &Word)| {
                let affirms = |negative: &Word, stem: &str| {
                    lexicon.affirmed(&fold(&negative.written)).is_some_and(|affirmed| affirmed == stem)
                };
                lexicon.are_opposed(stem, other) || affirms(word, other) || affirms(added, stem)
            };
            reversals.extend(self.added.iter().find(opposed).map(|(_, added)| became(&word.written, &added.written)));
        }
        if asked == echoed {
            return reversals.into_iter().next().or_else(|| self.moved_negation());
        }
        let (fewer, verb) = if asked > echoed { (&self.added, "lost") } else { (&self.lost, "added") };
        let denies =
            |(stem, word): &&(&String, &Word)| lexicon.denies(stem) || lexicon.affirmed(&fold(&word.written)).is_some();
        // "Only if" says what "not … unless" does.
        let restricts =
            fewer.iter().any(|(_, word)| ["only", "seulement", "uniquement"].contains(&fold(&word.written).as_str()));
        let explained = reversals.len().max(fewer.iter().filter(denies).count() + usize::from(restricts));
        (explained < asked.abs_diff(echoed) && !self.repeats_negation()).then(|| format!("a negation is {verb}"))
    }

    fn bounds(&self, before: &Quantity, after: &Quantity) -> Shift {
        let say = |quantity: &Quantity| {
            quantity.bound.iter().fold(quantity.written.clone(), |number, bound| format!("{} {number}", bound.written))
        };
        let change = became(&say(before), &say(after));
        let is_wordless = |own: &Own<'_>| {
            own.iter().all(|(_, word)| {
                word.kind == Kind::Marker && ["must", "shall", "all"].contains(&word.written.to_lowercase().as_str())
            })
        };
        match (&before.bound, &after.bound) {
            (None, None) => Shift::None,
            // An unknown word may stand for the comparator.
            (Some(bound), None) => {
                if bound.sense != "=" && is_wordless(&self.added) {
                    Shift::Moved(change)
                } else {
                    Shift::None
                }
            }
            (None, Some(bound)) => {
                if bound.sense != "=" && is_wordless(&self.lost) {
                    Shift::Moved(change)
                } else {
                    Shift::None
                }
            }
            (Some(one), Some(other)) => {
                let direction = |bound: &Bound| bound.sense.chars().next();
                let is_sign = |bound: &Bound| !bound.written.contains(char::is_alphabetic);
                // Nobody means the instant between "under 3 s" and "at most 3 s".
                let is_continuous = before.unit.is_some_and(|(dimension, _)| ["time", "bytes"].contains(&dimension))
                    && !(is_sign(one) && is_sign(other));
                match (direction(one), direction(other)) {
                    (Some('<'), Some('>'))
                    | (Some('>'), Some('<'))
                    | (Some('='), Some('!'))
                    | (Some('!'), Some('=')) => Shift::Reversed(change),
                    _ if one.sense == other.sense => Shift::None,
                    (a, b) if a == b && (is_continuous || one.sense.ends_with('~') || other.sense.ends_with('~')) => {
                        Shift::None
                    }
                    _ => Shift::Moved(change),
                }
            }
        }
    }

    /// The words that both sides have, each as the brief has it and as the echo does.
    fn shared(&self) -> impl Iterator<Item = (&Word, &Word)> + Clone {
        self.asked
            .words
            .iter()
            .filter(|(_, word)| word.kind > Kind::Marker)
            .filter_map(|(stem, word)| Some((word, self.echoed.words.get(stem)?)))
    }

    fn moved_negation(&self) -> Option<String> {
        let (freed, _) = self.shared().find(|(before, after)| before.is_negated && !after.is_negated)?;
        let (struck, _) = self.shared().find(|(before, after)| !before.is_negated && after.is_negated)?;
        let has_stayed = self
            .shared()
            .any(|(before, after)| before.is_negated && after.is_negated && !(before.is_affirmed && after.is_affirmed));
        (!has_stayed).then(|| format!("a negation has moved from `{}` to `{}`", freed.written, struck.written))
    }

    /// "Not A or B" and "not A, not B" negate the same words.
    fn repeats_negation(&self) -> bool {
        let lists = |statement: &Statement| {
            statement.text.split_whitespace().any(|word| ["or", "nor", "ou", "ni"].contains(&word))
        };
        (lists(self.asked) || lists(self.echoed))
            && self.asked.negations.min(self.echoed.negations) > 0
            && self.shared().all(|(before, after)| before.is_negated == after.is_negated)
    }
}

enum Shift {
    None,
    /// A negation could undo it.
    Reversed(String),
    Moved(String),
}
