//! The weekly review: rates, dead letters, cost against saving, their trends, and a digest to
//! spot-check.
//!
//! A figure that nobody reported is `None`, never zero.

mod chart;
mod figures;
mod page;
mod sentences;
mod spot_check;
mod terminal;
mod trend;

use std::{collections::BTreeMap, iter::successors};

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
        Vec::from_iter(successors(Some(week), |week| Some(week.previous())).take(weeks));
    weeks.reverse();

    let tallies = Tallies::read(cx, &weeks).await?;
    let mut atoms = BTreeMap::new();
    let mut cost_more_than_saved = Vec::new();
    for (atom, by_week) in tallies.by_atom {
        let figures = Figures::of(&weeks, &by_week);
        if figures.is_losing() {
            cost_more_than_saved.push(atom.clone());
        }
        atoms.insert(atom, figures);
    }

    Ok(Review {
        week,
        from: week.monday(),
        to: week.sunday(),
        complete: week < Week::of(cx.now()),
        series: Figures::of(&weeks, &tallies.all),
        weeks,
        atoms,
        cost_more_than_saved,
        spot_check: spot_check::draw(cx, week).await?,
    })
}

/// The sums of each week, for all atoms together and for each.
#[derive(Default)]
struct Tallies {
    all: BTreeMap<Week, Tally>,
    by_atom: BTreeMap<String, BTreeMap<Week, Tally>>,
}

impl Tallies {
    async fn read(cx: &Context, weeks: &[Week]) -> Result<Self, GateError> {
        let mut tallies = Self::default();
        for &week in weeks {
            seek::each(cx, Query::stream(beat::STREAM).key(week.key()), |stored| {
                let recorded = loops::recorded(stored)?;
                let atom = recorded.beat.atom.as_ref().unwrap_or(&recorded.beat.name);
                for tally in tallies.of(atom, week) {
                    tally.add_beat(&recorded);
                }
                Ok(())
            })
            .await?;
        }

        let runs = Query::stream(atoms::STREAM).key(DisagreementRun::TYPE);
        seek::each(cx, runs, |stored| {
            let week = Week::of(stored.at);
            let run: DisagreementRun = stored.event.into_typed()?;
            if weeks.contains(&week) {
                for tally in tallies.of(&run.atom, week) {
                    tally.add_run(&run);
                }
            }
            Ok(())
        })
        .await?;
        Ok(tallies)
    }

    /// The two tallies that an atom's figures count in.
    fn of(&mut self, atom: &str, week: Week) -> [&mut Tally; 2] {
        let own = self.by_atom.entry(atom.to_owned()).or_default();
        [
            self.all.entry(week).or_default(),
            own.entry(week).or_default(),
        ]
    }
}
