//! From beats and runs to weekly series.

use std::collections::BTreeMap;

use gate_events::atoms::DisagreementRun;
use serde::Serialize;

use crate::{Money, Week, beat::Recorded};

/// One value a week, oldest first. Rates go from 0 to 1.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Figures {
    /// How many items the loops handled.
    pub items: Vec<Option<u64>>,
    /// The share of items that went to a person, over the beats that give that number.
    pub escalation_rate: Vec<Option<f64>>,
    /// The share of items that were quarantined, over the beats that give that number.
    pub quarantine_rate: Vec<Option<f64>>,
    /// The share of fields on which two extractions differ.
    pub disagreement_rate: Vec<Option<f64>>,
    /// The share of documents that those differences sent to a person.
    pub disagreement_escalation_rate: Vec<Option<f64>>,
    /// How many dead letters waited, at each loop's last count of the week.
    pub dead_letters: Vec<Option<u64>>,
    /// The greatest age of a dead letter that a beat reported.
    pub dead_letter_age_seconds: Vec<Option<i64>>,
    /// What the work cost.
    pub cost: Vec<Option<Money>>,
    /// What it saved.
    pub saving: Vec<Option<Money>>,
    /// The saving less the cost, where both are known.
    pub net: Vec<Option<Money>>,
}

impl Figures {
    pub(super) fn of(weeks: &[Week], tallies: &BTreeMap<Week, Tally>) -> Self {
        let mut series = Self::default();
        for week in weeks {
            series.push(tallies.get(week).unwrap_or(&Tally::default()));
        }
        series
    }

    fn push(&mut self, week: &Tally) {
        let dead_letters = week
            .dead_letters
            .values()
            .copied()
            .reduce(u64::saturating_add);
        let net = match (&week.saving, &week.cost) {
            (Some(saving), Some(cost)) => Some(Money(saving.0.clone() - &cost.0)),
            _ => None,
        };

        self.items.push(week.items);
        self.escalation_rate.push(week.escalated.rate());
        self.quarantine_rate.push(week.quarantined.rate());
        self.disagreement_rate.push(week.disagreed.rate());
        self.disagreement_escalation_rate
            .push(week.escalated_on_disagreement.rate());
        self.dead_letters.push(dead_letters);
        self.dead_letter_age_seconds.push(week.dead_letter_age);
        self.cost.push(week.cost.clone());
        self.saving.push(week.saving.clone());
        self.net.push(net);
    }

    pub(super) fn is_losing(&self) -> bool {
        latest(&self.net).is_some_and(|net| net.0.is_negative())
    }
}

/// The value of the week under review.
pub(super) fn latest<T>(series: &[Option<T>]) -> Option<&T> {
    series.last()?.as_ref()
}

/// The sums of one week.
#[derive(Debug, Default)]
pub(super) struct Tally {
    items: Option<u64>,
    escalated: Share,
    quarantined: Share,
    disagreed: Share,
    escalated_on_disagreement: Share,
    /// By loop.
    dead_letters: BTreeMap<String, u64>,
    dead_letter_age: Option<i64>,
    cost: Option<Money>,
    saving: Option<Money>,
}

impl Tally {
    pub(super) fn add_beat(&mut self, Recorded { at, beat }: &Recorded) {
        if let Some(items) = beat.items {
            self.items = Some(self.items.unwrap_or_default().saturating_add(items));
            if let Some(part) = beat.escalated {
                self.escalated.add(part, items);
            }
            if let Some(part) = beat.quarantined {
                self.quarantined.add(part, items);
            }
        }
        if let Some(letters) = beat.dead_letters {
            self.dead_letters.insert(beat.name.clone(), letters.count);
            let age = letters
                .oldest
                .map_or(0, |oldest| at.duration_since(oldest).as_secs().max(0));
            self.dead_letter_age = self.dead_letter_age.max(Some(age));
        }
        if let Some(cost) = &beat.cost {
            self.cost.get_or_insert_default().0 += &cost.0;
        }
        if let Some(saving) = &beat.saving {
            self.saving.get_or_insert_default().0 += &saving.0;
        }
    }

    pub(super) fn add_run(&mut self, run: &DisagreementRun) {
        self.disagreed.add(run.disagreements, run.fields);
        self.escalated_on_disagreement
            .add(run.escalations, run.documents);
    }
}

#[derive(Debug, Default)]
struct Share {
    part: u128,
    whole: u128,
}

impl Share {
    fn add(&mut self, part: u64, whole: u64) {
        self.part += u128::from(part);
        self.whole += u128::from(whole);
    }

    fn rate(&self) -> Option<f64> {
        (self.whole > 0).then(|| self.part as f64 / self.whole as f64)
    }
}
