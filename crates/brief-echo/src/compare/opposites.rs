//! A word that has given way to its opposite, or to another of its set.

use super::{
    difference::{Change, Difference, Reversal, Side},
    lexicon::List,
    statement::{Kind, Part},
    swap,
    tokens::fold,
};

pub(super) fn compare(difference: &Difference<'_>) -> Result<Vec<Reversal>, Change> {
    let Difference {
        asked,
        echoed,
        lexicon,
    } = difference;
    let reversal = |written: [&str; 2], stems: [&str; 2], is_relation| {
        let [before, after] = written;
        Reversal {
            change: Change::became(before, after),
            stems: stems.map(str::to_owned),
            is_relation,
        }
    };
    let operators = asked
        .statement
        .operators
        .iter()
        .zip(&echoed.statement.operators);
    let mut reversals = Vec::from_iter(
        operators
            .filter(|(one, other)| one != other)
            .map(|(one, other)| reversal([one, other], [one, other], true)),
    );
    let affirmed = Vec::from_iter(
        echoed
            .own
            .iter()
            .map(|(_, added)| lexicon.affirmed(&fold(&added.written))),
    );
    for (stem, word) in &asked.own {
        // "A before B" is "B after A".
        if [List::Deadlines, List::Delays]
            .iter()
            .any(|list| lexicon.lists(*list, &fold(&word.written)))
            && swap::steps(asked.statement, echoed.statement).is_some()
        {
            continue;
        }
        let own_affirmed = lexicon.affirmed(&fold(&word.written));
        for ((other, added), its_affirmed) in echoed.own.iter().zip(&affirmed) {
            if lexicon.are_opposed(stem, other)
                || own_affirmed.as_deref() == Some(*other)
                || its_affirmed.as_deref() == Some(*stem)
            {
                reversals.push(reversal(
                    [&word.written, &added.written],
                    [stem, other],
                    word.kind == Kind::Marker,
                ));
                break;
            }
            if lexicon.are_alternatives(stem, other) {
                return Err(Change::became(&word.written, &added.written));
            }
        }
    }
    if let (Some(one), Some(other)) = (comparative(asked), comparative(echoed)) {
        let sense = |word: &Part| lexicon.sense_of(&[&word.folded, "than"]);
        if sense(one).is_none() || sense(one) != sense(other) {
            reversals.push(reversal(
                [&one.written, &other.written],
                [&one.stem, &other.stem],
                true,
            ));
        }
    }
    restriction(difference).map_or(Ok(reversals), Err)
}

/// A word of its own before "than", or in "plus … que": whatever it is, it says which way the comparison goes.
fn comparative<'a>(side: &Side<'a>) -> Option<&'a Part> {
    let parts = &side.statement.parts;
    let is_comparative = |at: usize| {
        let word = |at: usize| parts.get(at).map_or("", |part| part.folded.as_str());
        word(at + 1) == "than" && word(at) != "rather"
            || ["que", "qu"].contains(&word(at + 1))
                && ["plus", "moins"].contains(&word(at.saturating_sub(1)))
    };
    parts
        .iter()
        .enumerate()
        .find(|(at, part)| is_comparative(*at) && side.owns(&part.stem))
        .map(|(_, part)| part)
}

/// "Only" may be said with another word or with a negation, and may not go.
fn restriction(difference: &Difference<'_>) -> Option<Change> {
    let Difference {
        asked,
        echoed,
        lexicon,
    } = difference;
    let find = |side: &Side<'_>, list| {
        let mut parts = side.statement.parts.iter();
        parts
            .find(|part| lexicon.lists(list, &part.folded))
            .map(|part| part.written.clone())
    };
    let is_free = |side: &Side<'_>, other: &Side<'_>| {
        find(side, List::Only).is_none()
            && side.statement.negations <= other.statement.negations
            && !side.own.iter().any(|(stem, _)| {
                lexicon.lists_stem(List::Limits, stem) || lexicon.lists_stem(List::Denials, stem)
            })
            && !side
                .statement
                .parts
                .iter()
                .any(|part| ["just", "que", "qu"].contains(&part.folded.as_str()))
    };
    // "Only once" is "once".
    let is_of_number = |side: &Side<'_>| {
        side.statement
            .quantities
            .iter()
            .any(|quantity| lexicon.lists(List::Only, &quantity.lead) || quantity.number == 1.0)
    };
    match (find(asked, List::Only), find(echoed, List::Only)) {
        (Some(only), None) if is_free(echoed, asked) => match find(echoed, List::Everyone) {
            Some(all) if find(asked, List::Everyone).is_none() && !is_of_number(asked) => {
                Some(Change::became(&only, &all))
            }
            _ => (!is_of_number(asked)).then(|| Change::lost(&only)),
        },
        (None, Some(only))
            if is_free(asked, echoed)
                && !is_of_number(echoed)
                && find(echoed, List::Everyone).is_none() =>
        {
            find(asked, List::Everyone).map(|all| Change::became(&all, &only))
        }
        _ => None,
    }
}
