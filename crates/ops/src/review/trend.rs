//! The series as the terminal and the page both show them.

use gate_core::Lang;

use super::{Figures, figures::latest};
use crate::{Money, words};

pub(super) struct Trend {
    pub(super) label: &'static str,
    /// Each week's height, and its wording.
    pub(super) points: Vec<Option<(f64, String)>>,
}

impl Trend {
    fn new<T>(
        label: &'static str,
        series: &[Option<T>],
        point: impl Fn(&T) -> Option<(f64, String)>,
    ) -> Self {
        Self {
            label,
            points: series
                .iter()
                .map(|value| value.as_ref().and_then(&point))
                .collect(),
        }
    }

    pub(super) fn money(label: &'static str, series: &[Option<Money>], lang: Lang) -> Self {
        Self::new(label, series, |money| {
            Some((money.approximate()?, money.shown(lang)))
        })
    }

    /// The wording of the week under review, or of one before it.
    pub(super) fn shown(&self, weeks_ago: usize, lang: Lang) -> &str {
        self.points
            .iter()
            .rev()
            .nth(weeks_ago)
            .and_then(Option::as_ref)
            .map_or(no_data(lang), |(_, shown)| shown)
    }

    pub(super) fn peak(&self) -> Option<&(f64, String)> {
        self.points
            .iter()
            .flatten()
            .max_by(|a, b| a.0.total_cmp(&b.0))
    }
}

pub(super) fn no_data(lang: Lang) -> &'static str {
    lang.pick("no data", "sans données")
}

fn percent(rate: f64, lang: Lang) -> String {
    match rate * 100.0 {
        share if share > 0.0 && share < 0.1 => format!("< {} %", lang.number("0.1")),
        share => format!("{} %", lang.number(format!("{share:.1}"))),
    }
}

impl Figures {
    pub(super) fn trends(&self, lang: Lang) -> Vec<Trend> {
        let count = |count: &u64| Some((*count as f64, lang.number(count)));
        let rate = |rate: &f64| Some((*rate, percent(*rate, lang)));
        let age = |age: &i64| Some((*age as f64, words::span(*age, lang)));
        vec![
            Trend::new(lang.pick("Items", "Éléments traités"), &self.items, count),
            Trend::new(
                lang.pick("Escalation rate", "Taux d'escalade"),
                &self.escalation_rate,
                rate,
            ),
            Trend::new(
                lang.pick("Quarantine rate", "Taux de quarantaine"),
                &self.quarantine_rate,
                rate,
            ),
            Trend::new(
                lang.pick("Disagreement rate", "Taux de désaccord"),
                &self.disagreement_rate,
                rate,
            ),
            Trend::new(
                lang.pick("Escalated on disagreement", "Escalades sur désaccord"),
                &self.disagreement_escalation_rate,
                rate,
            ),
            Trend::new(
                lang.pick("Dead letters", "Messages en souffrance"),
                &self.dead_letters,
                count,
            ),
            Trend::new(
                lang.pick("Oldest dead letter", "Âge du plus ancien"),
                &self.dead_letter_age_seconds,
                age,
            ),
            Trend::money(lang.pick("Cost", "Coût"), &self.cost, lang),
            Trend::money(lang.pick("Saving", "Économie"), &self.saving, lang),
        ]
    }

    pub(super) fn headings(lang: Lang) -> [&'static str; 7] {
        lang.pick(
            [
                "Items",
                "Escalated",
                "Quarantined",
                "Disagreement",
                "Cost",
                "Saving",
                "Net",
            ],
            [
                "Éléments",
                "Escalade",
                "Quarantaine",
                "Désaccord",
                "Coût",
                "Économie",
                "Solde",
            ],
        )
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
        cells.map(|cell| cell.unwrap_or_else(|| no_data(lang).to_owned()))
    }
}
