//! A negation that is lost, added or moved. Only a word that bears on what it denied can stand in for it.

use foldhash::HashSet;

use super::{
    difference::{Change, Difference, Reversal, Side},
    lexicon::{Language, Lexicon, List, Role},
    quantity::Quantity,
    statement::{Class, Kind, Part, Statement, Word},
    text::Text,
};

/// Two reversals cancel: "no more than" is "at most", and "must not accept" is "rejects".
pub(super) fn compare(difference: &Difference<'_>, reversals: &[Reversal]) -> Result<(), Change> {
    let Difference {
        asked,
        echoed,
        lexicon,
    } = difference;
    let lost = Loss {
        from: asked,
        to: echoed,
        side: 0,
        reversals,
        lexicon,
    };
    let added = Loss {
        from: echoed,
        to: asked,
        side: 1,
        reversals,
        lexicon,
    };
    let (before, after) = (asked.statement.negations, echoed.statement.negations);
    let change = if before == after {
        let reversed = reversals.first().map(|reversal| reversal.change.clone());
        reversed
            .or_else(|| moved(difference))
            .or_else(|| lost.displaced())
            .or_else(|| added.displaced())
            .or_else(|| {
                let gone = added.bare_denial().map(|word| format!("`{word}` is lost"));
                gone.or_else(|| lost.bare_denial().map(|word| format!("`{word}` is added")))
                    .map(Change::new)
            })
    } else if repeats_negation(difference) {
        None
    } else {
        (if before > after { lost } else { added }).unexplained(before.abs_diff(after))
    };
    change.map_or(Ok(()), Err)
}

struct Negation<'a> {
    word: &'a Part,
    clause: &'a [Part],
    /// The word that it denies.
    head: Option<&'a Part>,
}

fn negations(statement: &Statement) -> impl Iterator<Item = Negation<'_>> {
    statement.clauses().flat_map(move |clause| {
        clause
            .iter()
            .enumerate()
            .filter(|(_, part)| part.class == Class::Negation)
            .map(move |(at, word)| {
                let verb = at
                    .checked_sub(1)
                    .and_then(|before| clause.get(before))
                    .filter(|before| {
                        statement.language == Language::French
                            && before.is_content()
                            && ["pas", "jamais"].contains(&word.folded.as_str())
                    });
                let next = clause
                    .iter()
                    .skip(at + 1)
                    .find(|part| part.is_content() && part.folded != "longer");
                Negation {
                    word,
                    clause,
                    head: verb.or(next).filter(|head| head.class != Class::Number),
                }
            })
    })
}

/// The negations of one side, as the other may lack them.
#[derive(Clone, Copy)]
struct Loss<'a> {
    from: &'a Side<'a>,
    to: &'a Side<'a>,
    /// Which of a reversal's stems is in `from`.
    side: usize,
    reversals: &'a [Reversal],
    lexicon: &'a Lexicon,
}

impl Loss<'_> {
    fn change(&self) -> Change {
        Change::new(if self.side == 0 {
            "a negation is lost"
        } else {
            "a negation is added"
        })
    }

    fn unexplained(&self, missing: usize) -> Option<Change> {
        let all = Vec::from_iter(negations(self.from.statement));
        let restated = all
            .iter()
            .filter(|negation| self.is_restated(negation))
            .count();
        if restated.max(self.restricted()) < missing {
            return Some(self.change());
        }
        let is_apart = |reversal: &&Reversal| {
            all.iter()
                .all(|negation| self.place(reversal, negation).is_none())
        };
        self.reversals
            .iter()
            .find(is_apart)
            .map(|reversal| reversal.change.clone())
    }

    /// With as many negations on each side, one may have left its word for a new one: "retry without delay".
    fn displaced(&self) -> Option<Change> {
        let is_new = |negation: Negation<'_>| {
            negation
                .clause
                .iter()
                .filter(|part| part.is_content())
                .all(|part| self.to.owns(&part.stem))
        };
        let is_freed = |negation: Negation<'_>| {
            let head = negation
                .head
                .and_then(|head| self.to.statement.words.get(&head.stem));
            head.is_some_and(|head| !head.is_negated)
                && !self.is_determiner(&negation)
                && !self.is_restated(&negation)
        };
        (negations(self.to.statement).any(is_new) && negations(self.from.statement).any(is_freed))
            .then(|| self.change())
    }

    /// A verb that `to` alone sets before an action that both have: "avoid retrying", "refuses to start".
    fn bare_denial(&self) -> Option<&str> {
        let is_action = |part: &Part| part.is_content() && !self.to.owns(&part.stem);
        let parts = &self.to.statement.parts;
        let denial = parts.iter().enumerate().find(|(at, part)| {
            self.is_own(List::Denials, part)
                && match parts.get(at + 1..).unwrap_or_default() {
                    [to, action, ..] if to.folded == "to" => is_action(action),
                    [action, ..] => is_action(action) && action.folded.ends_with("ing"),
                    [] => false,
                }
        });
        denial
            .filter(|_| !self.from.has_own_content())
            .map(|(_, part)| part.written.as_str())
    }

    fn is_own(&self, list: List, part: &Part) -> bool {
        self.to.owns(&part.stem) && self.lexicon.lists_stem(list, &part.stem)
    }

    /// "No file is changed" denies the whole clause, and not the word after it.
    fn is_determiner(&self, negation: &Negation<'_>) -> bool {
        self.lexicon.lists(List::Nothing, &negation.word.folded)
    }

    fn place<'n>(&self, reversal: &Reversal, negation: &Negation<'n>) -> Option<&'n Part> {
        negation.clause.iter().find(|part| {
            reversal
                .stems
                .get(self.side)
                .is_some_and(|stem| part.stem == stem.as_str())
        })
    }

    fn says_only(&self) -> bool {
        self.to
            .statement
            .parts
            .iter()
            .any(|part| self.to.owns(&part.stem) && self.lexicon.lists(List::Only, &part.folded))
    }

    /// How many negations "only" stands for: two in "not … unless", one in "not … until" or "nobody else".
    fn restricted(&self) -> usize {
        let parts = || self.from.statement.parts.iter();
        let is_exception = |part: &Part| self.lexicon.role(&part.folded) == Some(Role::Exception);
        let is_excess = self
            .from
            .statement
            .quantities
            .iter()
            .flat_map(|one| &one.bound)
            .any(|bound| bound.sense == ">");
        let is_listed = |part: &Part| {
            [List::Remainder, List::Repeats]
                .iter()
                .any(|list| self.lexicon.lists(*list, &part.folded))
                && self
                    .to
                    .statement
                    .parts
                    .iter()
                    .all(|other| other.folded != part.folded)
        };
        let is_at_most_once = |one: &Quantity| {
            one.number == 1.0 && one.bound.as_ref().is_some_and(|bound| bound.sense == "<=")
        };
        let is_twice = self
            .from
            .statement
            .quantities
            .iter()
            .any(|one| one.number == 2.0)
            && self
                .to
                .statement
                .quantities
                .iter()
                .all(|one| one.number != 2.0);
        match () {
            () if is_twice && self.to.statement.quantities.iter().any(is_at_most_once) => 1,
            () if !self.says_only() => 0,
            () if parts().any(is_exception)
                && self.to.statement.negations + 2 <= self.from.statement.negations =>
            {
                2
            }
            () => usize::from(is_excess || is_twice || parts().any(is_listed)),
        }
    }

    fn is_restated(&self, negation: &Negation<'_>) -> bool {
        let is_head_lost = negation.head.is_none_or(|head| self.from.owns(&head.stem));
        let is_wide = is_head_lost || self.is_determiner(negation);
        let cancels = |reversal: &Reversal| {
            self.place(reversal, negation).is_some_and(|part| {
                is_wide
                    || reversal.is_relation
                    || negation.head.is_some_and(|head| head.stem == part.stem)
                    || self.says_only()
            })
        };
        let is_zero = |side: &Side<'_>| {
            side.statement
                .quantities
                .iter()
                .any(|quantity| quantity.number == 0.0)
        };
        if self.reversals.iter().any(cancels) || is_zero(self.to) && !is_zero(self.from) {
            return true;
        }
        let content = negation.clause.iter().filter(|part| part.is_content());
        let kept = HashSet::<&Text>::from_iter(
            content
                .map(|part| &part.stem)
                .filter(|stem| !self.from.owns(stem)),
        );
        let is_kept = |part: &Part| kept.contains(&part.stem);
        let is_denied = |part: &Part| {
            if self.is_determiner(negation) {
                is_kept(part)
            } else {
                negation.head.is_some_and(|head| head.stem == part.stem)
            }
        };
        let denied_a_change = negation.clause.iter().any(|part| {
            self.from.owns(&part.stem) && self.lexicon.lists_stem(List::Changes, &part.stem)
        });
        let mut clauses = self
            .to
            .statement
            .clauses()
            .filter(|clause| kept.is_empty() || clause.iter().any(is_kept));
        clauses.any(|clause| {
            clause
                .iter()
                .enumerate()
                .filter(|(_, part)| self.to.owns(&part.stem))
                .any(|(at, part)| {
                    let (before, after) = (
                        clause.get(..at).unwrap_or_default(),
                        clause.get(at + 1..).unwrap_or_default(),
                    );
                    let next = after.first().map_or("", |next| next.folded.as_str());
                    let preserves = self.is_own(List::Preserving, part) && !next.ends_with("ing");
                    let is_negative = self.lexicon.affirmed(&part.folded).is_some();
                    let keeps_away = || {
                        after
                            .iter()
                            .any(|later| ["out", "off", "away"].contains(&later.folded.as_str()))
                    };
                    let is_dangling = ["instead", "rather"].contains(&part.folded.as_str())
                        && !["of", "than"].contains(&next);
                    let denies = self.is_own(List::Denials, part) && !is_dangling
                        || preserves && keeps_away();
                    denied_a_change && preserves
                        || is_head_lost && (denies || is_negative)
                        || denies && self.governs(before, after, &is_denied)
                })
        })
    }

    /// Whether a denial between these words bears on the denied one: "skips the retry", "retries are disabled".
    fn governs(&self, before: &[Part], after: &[Part], is_denied: &dyn Fn(&Part) -> bool) -> bool {
        let is_copula = |part: &Part| self.lexicon.lists(List::Copulas, &part.folded);
        let is_predicate = before.last().is_some_and(|last| {
            is_copula(last) || last.is_content() && !after.first().is_some_and(Part::is_content)
        });
        after
            .iter()
            .take_while(|part| !is_copula(part))
            .any(is_denied)
            || is_predicate && before.iter().any(is_denied)
    }
}

/// The words that both sides have, each as the brief has it and as the echo does.
fn shared<'a>(difference: &Difference<'a>) -> impl Iterator<Item = (&'a Word, &'a Word)> {
    let (asked, echoed) = (
        &difference.asked.statement.words,
        &difference.echoed.statement.words,
    );
    asked
        .iter()
        .filter(|(_, word)| word.kind > Kind::Marker)
        .filter_map(|(stem, word)| Some((word, echoed.get(stem)?)))
}

fn moved(difference: &Difference<'_>) -> Option<Change> {
    let (freed, _) =
        shared(difference).find(|(before, after)| before.is_negated && !after.is_negated)?;
    let (struck, _) =
        shared(difference).find(|(before, after)| !before.is_negated && after.is_negated)?;
    let has_stayed = shared(difference).any(|(before, after)| {
        before.is_negated && after.is_negated && !(before.is_affirmed && after.is_affirmed)
    });
    (!has_stayed).then(|| {
        Change::new(format!(
            "a negation has moved from `{}` to `{}`",
            freed.written, struck.written
        ))
    })
}

/// "Not A or B" and "not A, not B" negate the same words.
fn repeats_negation(difference: &Difference<'_>) -> bool {
    let statements = [difference.asked.statement, difference.echoed.statement];
    statements
        .iter()
        .flat_map(|one| &one.parts)
        .any(|part| ["or", "nor", "ou", "ni"].contains(&part.folded.as_str()))
        && statements.iter().all(|one| one.negations > 0)
        && shared(difference).all(|(before, after)| before.is_negated == after.is_negated)
}
