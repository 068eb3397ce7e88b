//! The series as the terminal and the page both show them.

use gate_core::{Lang, Text};

use super::{Figures, figures::latest};
use crate::{Money, display};

pub(super) const NO_DATA: Text = Text::new("no data", "sans données");
pub(super) const ATOM: Text = Text::new("Atom", "Atome");
pub(super) const COST: Text = Text::new("Cost", "Coût");
pub(super) const SAVING: Text = Text::new("Saving", "Économie");
pub(super) const NET: Text = Text::new("Net", "Solde");

const ITEMS: Text = Text::new("Items", "Éléments traités");
const ESCALATION: Text = Text::new("Escalation rate", "Taux d'escalade");
const QUARANTINE: Text = Text::new("Quarantine rate", "Taux de quarantaine");
const DISAGREEMENT: Text = Text::new("Disagreement rate", "Taux de désaccord");
const ESCALATED: Text = Text::new("Escalated on disagreement", "Escalades sur désaccord");
const DEAD_LETTERS: Text = Text::new("Dead letters", "Messages en souffrance");
const OLDEST: Text = Text::new("Oldest dead letter", "Âge du plus ancien");

/// One figure, week by week.
pub(super) struct Trend {
    pub(super) label: &'static str,
    /// Oldest first. A week with no data has none.
    pub(super) points: Vec<Option<Point>>,
}

pub(super) struct Point {
    /// For drawing.
    pub(super) value: f64,
    /// For reading.
    pub(super) text: String,
}

impl Trend {
    fn new<T>(
        label: Text,
        series: &[Option<T>],
        lang: Lang,
        point: fn(&T, Lang) -> Option<Point>,
    ) -> Self {
        let points = series.iter().map(|value| point(value.as_ref()?, lang));
        Self {
            label: label.get(lang),
            points: points.collect(),
        }
    }

    fn count(label: Text, series: &[Option<u64>], lang: Lang) -> Self {
        Self::new(label, series, lang, |&count, lang| {
            Some(Point {
                value: count as f64,
                text: lang.number(count),
            })
        })
    }

    fn rate(label: Text, series: &[Option<f64>], lang: Lang) -> Self {
        Self::new(label, series, lang, |&rate, lang| {
            Some(Point {
                value: rate,
                text: percent(rate, lang),
            })
        })
    }

    fn age(label: Text, series: &[Option<i64>], lang: Lang) -> Self {
        Self::new(label, series, lang, |&seconds, lang| {
            Some(Point {
                value: seconds as f64,
                text: display::span(seconds, lang),
            })
        })
    }

    pub(super) fn money(label: Text, series: &[Option<Money>], lang: Lang) -> Self {
        Self::new(label, series, lang, |money, lang| {
            Some(Point {
                value: money.approximate()?,
                text: money.shown(lang),
            })
        })
    }

    /// The text of the week under review, or of one before it.
    pub(super) fn shown(&self, weeks_ago: usize, lang: Lang) -> &str {
        match self.points.iter().rev().nth(weeks_ago) {
            Some(Some(point)) => &point.text,
            _ => NO_DATA.get(lang),
        }
    }

    pub(super) fn peak(&self) -> Option<&Point> {
        highest(self.points.iter().flatten())
    }
}

pub(super) fn highest<'a>(points: impl Iterator<Item = &'a Point>) -> Option<&'a Point> {
    points.max_by(|a, b| a.value.total_cmp(&b.value))
}

/// 0.125 gives `12.5 %`. A small rate never shows as zero: 0.0002 gives `< 0.1 %`.
fn percent(rate: f64, lang: Lang) -> String {
    match rate * 100.0 {
        share if share > 0.0 && share < 0.1 => format!("< {} %", lang.number("0.1")),
        share => format!("{} %", lang.number(format!("{share:.1}"))),
    }
}

impl Figures {
    pub(super) fn trends(&self, lang: Lang) -> Vec<Trend> {
        vec![
            Trend::count(ITEMS, &self.items, lang),
            Trend::rate(ESCALATION, &self.escalation_rate, lang),
            Trend::rate(QUARANTINE, &self.quarantine_rate, lang),
            Trend::rate(DISAGREEMENT, &self.disagreement_rate, lang),
            Trend::rate(ESCALATED, &self.disagreement_escalation_rate, lang),
            Trend::count(DEAD_LETTERS, &self.dead_letters, lang),
            Trend::age(OLDEST, &self.dead_letter_age_seconds, lang),
            Trend::money(COST, &self.cost, lang),
            Trend::money(SAVING, &self.saving, lang),
        ]
    }

    pub(super) fn headings(lang: Lang) -> [&'static str; 7] {
        let headings = [
            Text::new("Items", "Éléments"),
            Text::new("Escalated", "Escalade"),
            Text::new("Quarantined", "Quarantaine"),
            Text::new("Disagreement", "Désaccord"),
            COST,
            SAVING,
            NET,
        ];
        headings.map(|heading| heading.get(lang))
    }

    /// The week under review, under [`headings`](Self::headings).
    pub(super) fn cells(&self, lang: Lang) -> [String; 7] {
        let rate = |series| latest(series).map(|rate: &f64| percent(*rate, lang));
        let money = |series| latest(series).map(|money: &Money| money.shown(lang));
        let cells = [
            latest(&self.items).map(|items| lang.number(items)),
            rate(&self.escalation_rate),
            rate(&self.quarantine_rate),
            rate(&self.disagreement_rate),
            money(&self.cost),
            money(&self.saving),
            money(&self.net),
        ];
        cells.map(|cell| cell.unwrap_or_else(|| NO_DATA.get(lang).to_owned()))
    }
}
