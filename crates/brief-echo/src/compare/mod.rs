//! Pairs each criterion with what restates it, then looks for a change of meaning.

mod change;
mod difference;
mod figures;
mod lexicon;
mod matcher;
mod names;
mod negation;
mod number;
mod opposites;
mod quantity;
mod specifics;
mod statement;
mod swap;
mod text;
mod tokens;

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use crate::brief::{Criterion, without_id};
use lexicon::Language;
use matcher::{FAITHFUL, Matcher};
pub(crate) use specifics::Specifics;
use statement::{Statement, Stems};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Fate {
    Kept,
    Loose { echoed: String },
    Altered { echoed: String, change: String },
    Dropped,
}

pub(crate) fn fates(criteria: &[Criterion], echoed: &[String]) -> Vec<Fate> {
    if criteria.iter().map(Criterion::text).eq(echoed) {
        return vec![Fate::Kept; criteria.len()];
    }
    let plain = |text: &str| {
        without_id(text)
            .trim_end_matches(['.', ' '])
            .replace('`', "")
    };
    let mut verbatim = BTreeSet::new();
    let echoed: Vec<&String> = echoed
        .iter()
        .filter(|entry| verbatim.insert(plain(entry)))
        .collect();
    if criteria
        .iter()
        .all(|criterion| verbatim.contains(&plain(criterion.text())))
    {
        return vec![Fate::Kept; criteria.len()];
    }
    let language = Language::of(criteria.iter().map(Criterion::text));
    // Most entries are exact copies, which are read once and need no comparing.
    let (mut known, mut stems) = (BTreeMap::<&String, Rc<Statement>>::new(), Stems::default());
    let mut read = |text| {
        Rc::clone(
            known
                .entry(text)
                .or_insert_with(|| Rc::new(Statement::read_with(text, language, &mut stems))),
        )
    };
    let asked = criteria
        .iter()
        .map(|criterion| criterion.readings.iter().map(&mut read).collect())
        .collect();
    let matcher = Matcher::new(asked, echoed.iter().copied().map(read).collect());

    let mut fates = vec![Fate::Dropped; criteria.len()];
    for group in matcher.groups() {
        let texts = Vec::from_iter(
            group
                .entries
                .iter()
                .filter_map(|entry| echoed.get(*entry).map(|text| text.as_str())),
        )
        .join("; ");
        let joined = (group.entries.len() > 1).then(|| Statement::read(&texts, language));
        let Some(echo) = joined.as_ref().or(group
            .entries
            .first()
            .and_then(|entry| matcher.entry(*entry)))
        else {
            continue;
        };
        let members: Vec<(usize, &Statement)> = group
            .criteria
            .iter()
            .filter_map(|(rank, reading)| Some((*rank, matcher.reading(*rank, *reading)?)))
            .collect();
        let together = || {
            Statement::read(
                &Vec::from_iter(members.iter().map(|(_, statement)| statement.text.as_str()))
                    .join("; "),
                language,
            )
        };
        // In an entry that joins criteria, one's negation or number is no change to the other.
        let mut may_differ = members.len() == 1 || change::between(&together(), echo).is_some();
        let mut traded = (members.len() > 1)
            .then(|| swap::between(&together(), echo))
            .flatten();
        for (rank, statement) in &members {
            let change = change::between(statement, echo).filter(|change| {
                may_differ && !(change.is_omission && matcher.has_faithful_reading(*rank, echo))
            });
            let change = traded.take().or(change);
            may_differ &= change.is_none();
            let fate = match change {
                Some(change) => Fate::Altered {
                    echoed: texts.clone(),
                    change: change.words,
                },
                None if matcher.share(&statement.terms, &echo.terms) < FAITHFUL => Fate::Loose {
                    echoed: texts.clone(),
                },
                None => Fate::Kept,
            };
            fates
                .get_mut(*rank)
                .into_iter()
                .for_each(|slot| *slot = fate.clone());
        }
    }
    fates
}
