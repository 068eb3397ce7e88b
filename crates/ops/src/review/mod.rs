//! The weekly review: rates, dead letters, cost against saving, their trends, and a digest to spot-check.
//!
//! A figure that nobody reported is `None`, never zero.

mod chart;
mod figures;
mod page;
mod sentences;
mod spot_check;
mod text;
mod trend;

use std::collections::{BTreeMap, BTreeSet};

use gate_core::{Context, GateError, log::Query};
use gate_events::atoms::{self, DisagreementRun};
use jiff::civil::Date;
use serde::Serialize;

use crate::{Week, beat, loops, seek};
pub use figures::Figures;
use figures::Tally;
pub use spot_check::{Drawn, Judgement, SpotCheck, record};

const MOST_WEEKS: usize = 104;

/// A week, and the weeks before it.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Review {
    /// The week under review.
    pub week: Week,
    /// Its Monday.
    pub from: Date,
    /// Its Sunday.
    pub to: Date,
    /// Whether it is over.
    pub complete: bool,
    /// The weeks of each series, oldest first. The last is the one under review.
    pub weeks: Vec<Week>,
    /// The figures of all atoms together.
    pub series: Figures,
    /// The figures of each atom that has some.
    pub atoms: BTreeMap<String, Figures>,
    /// The atoms that cost more than they saved in the week.
    pub cost_more_than_saved: Vec<String>,
    /// The week's digests, and the one to check.
    pub spot_check: SpotCheck,
}

/// Reviews a week, with series over `weeks` weeks (from 1 to 104).
pub async fn review(cx: &Context, week: Week, weeks: usize) -> Result<Review, GateError> {
    if !(1..=MOST_WEEKS).contains(&weeks) {
        return Err(GateError::Limit(format!(
            "a review covers from 1 to {MOST_WEEKS} weeks, not {weeks}"
        )));
    }
    if week > Week::of(cx.now()) {
        return Err(GateError::Input(format!("the week {week} has not begun")));
    }
    let mut weeks =
        Vec::from_iter(std::iter::successors(Some(week), |week| Some(week.previous())).take(weeks));
    weeks.reverse();

    // `None` stands for all atoms together.
    let mut tallies = BTreeMap::<(Option<String>, Week), Tally>::new();
    for &week in &weeks {
        seek::each(cx, Query::stream(beat::STREAM).key(week.key()), |stored| {
            let recorded = loops::recorded(stored)?;
            let atom = recorded.beat.atom.as_ref().unwrap_or(&recorded.beat.name);
            for subject in [None, Some(atom.clone())] {
                tallies
                    .entry((subject, week))
                    .or_default()
                    .add_beat(&recorded);
            }
            Ok(())
        })
        .await?;
    }
    seek::each(
        cx,
        Query::stream(atoms::STREAM).key(DisagreementRun::TYPE),
        |stored| {
            let (week, run): (_, DisagreementRun) =
                (Week::of(stored.at), stored.event.into_typed()?);
            for subject in [None, Some(run.atom.clone())]
                .into_iter()
                .filter(|_| weeks.contains(&week))
            {
                tallies.entry((subject, week)).or_default().add_run(&run);
            }
            Ok(())
        },
    )
    .await?;

    let figures = |atom: Option<&String>| {
        Figures::of(
            weeks
                .iter()
                .map(|week| tallies.get(&(atom.cloned(), *week))),
        )
    };
    let names = BTreeSet::from_iter(tallies.keys().filter_map(|(atom, _)| atom.as_ref()));
    let atoms = BTreeMap::from_iter(
        names
            .into_iter()
            .map(|atom| (atom.clone(), figures(Some(atom)))),
    );
    let losing = atoms
        .iter()
        .filter(|(_, figures)| figures.is_losing())
        .map(|(atom, _)| atom.clone());
    Ok(Review {
        week,
        from: week.monday(),
        to: week.sunday(),
        complete: week < Week::of(cx.now()),
        series: figures(None),
        cost_more_than_saved: losing.collect(),
        spot_check: spot_check::draw(cx, week).await?,
        atoms,
        weeks,
    })
}
