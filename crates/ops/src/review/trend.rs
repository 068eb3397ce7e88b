//! The series as the terminal and the page both show them.

use gate_core::{Lang, say};

use super::{Figures, Review, figures::latest};
use crate::{Money, words};

pub(super) struct Trend {
    pub(super) label: &'static str,
    /// Each week's height, and its wording.
    pub(super) points: Vec<Option<(f64, String)>>,
}

impl Trend {
    fn new<T>(label: &'static str, series: &[Option<T>], point: impl Fn(&T) -> Option<(f64, String)>) -> Self {
        Self { label, points: series.iter().map(|value| value.as_ref().and_then(&point)).collect() }
    }

    pub(super) fn money(label: &'static str, series: &[Option<Money>], lang: Lang) -> Self {
        Self::new(label, series, |money| Some((money.approximate()?, money.shown(lang))))
    }

    /// The wording of the week under review, or of one before it.
    pub(super) fn shown(&self, weeks_ago: usize, lang: Lang) -> &str {
        self.points.iter().rev().nth(weeks_ago).and_then(Option::as_ref).map_or(no_data(lang), |(_, shown)| shown)
    }

    pub(super) fn peak(&self) -> Option<&(f64, String)> {
        self.points.iter().flatten().max_by(|a, b| a.0.total_cmp(&b.0))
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
            Trend::new(lang.pick("Escalation rate", "Taux d'escalade"), &self.escalation_rate, rate),
            Trend::new(lang.pick("Quarantine rate", "Taux de quarantaine"), &self.quarantine_rate, rate),
            Trend::new(lang.pick("Disagreement rate", "Taux de désaccord"), &self.disagreement_rate, rate),
            Trend::new(
                lang.pick("Escalated on disagreement", "Escalades sur désaccord"),
                &self.disagreement_escalation_rate,
                rate,
            ),
            Trend::new(lang.pick("Dead letters", "Messages en souffrance"), &self.dead_letters, count),
            Trend::new(lang.pick("Oldest dead letter", "Âge du plus ancien"), &self.dead_letter_age_seconds, age),
            Trend::money(lang.pick("Cost", "Coût"), &self.cost, lang),
            Trend::money(lang.pick("Saving", "Économie"), &self.saving, lang),
        ]
    }

    pub(super) fn headings(lang: Lang) -> [&'static str; 7] {
        lang.pick(
            ["Items", "Escalated", "Quarantined", "Disagreement", "Cost", "Saving", "Net"],
            ["Éléments", "Escalade", "Quarantaine", "Désaccord", "Coût", "Économie", "Solde"],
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

impl Review {
    pub(super) fn title(&self, lang: Lang) -> String {
        let Self { week, from, to, .. } = self;
        let rest = if self.complete { "" } else { lang.pick(", not over yet", ", en cours") };
        say!(lang, "Review of {week} ({from} to {to}{rest})", "Revue de {week} (du {from} au {to}{rest})")
    }

    /// Which atom cost more than it saved?
    pub(super) fn answers(&self, lang: Lang) -> Vec<String> {
        let (mut answers, mut is_any_known) = (Vec::new(), false);
        for (atom, figures) in &self.atoms {
            let [cost, saving] =
                [&figures.cost, &figures.saving].map(|series| latest(series).map(|sum| sum.shown(lang)));
            is_any_known |= cost.is_some() && saving.is_some();
            match (cost, saving) {
                (Some(cost), Some(saving)) if figures.is_losing() => answers.push(say!(
                    lang,
                    "{atom} cost more than it saved: {cost} against {saving}.",
                    "{atom} a coûté plus qu'il n'a économisé : {cost} contre {saving}."
                )),
                (Some(cost), None) => answers.push(say!(
                    lang,
                    "{atom} cost {cost}, and did not report what it saved.",
                    "{atom} a coûté {cost}, sans déclarer d'économie."
                )),
                _ => {}
            }
        }
        let otherwise = match is_any_known {
            true => lang.pick("No atom cost more than it saved.", "Aucun atome n'a coûté plus qu'il n'a économisé."),
            false => lang.pick("No atom reported its cost.", "Aucun atome n'a déclaré son coût."),
        };
        if answers.is_empty() { vec![otherwise.to_owned()] } else { answers }
    }

    pub(super) fn draw_summary(&self, lang: Lang) -> String {
        let (made, delivered) = (self.spot_check.digests, self.spot_check.delivered);
        let Some(id) = self.spot_check.drawn.as_ref().map(|drawn| &drawn.id) else {
            return say!(lang, "No digest was made that week.", "Aucun bilan n'a été produit cette semaine-là.");
        };
        say!(
            lang,
            "Digests made: {made}, delivered: {delivered}. Check {id} against what really happened.",
            "Bilans produits : {made}, remis : {delivered}. Comparez {id} à ce qui s'est réellement passé."
        )
    }

    pub(super) fn draw_result(&self, lang: Lang) -> String {
        let Some(result) = &self.spot_check.result else {
            let command = format!("gate review --week {} --record accurate|inaccurate", self.week);
            return say!(lang, "Not checked yet: {command}", "Pas encore vérifié : {command}");
        };
        let found = if result.accurate { lang.pick("accurate", "exact") } else { lang.pick("inaccurate", "inexact") };
        let (by, at, why) = (&result.by, words::time(result.at), words::because(result.note.as_deref(), lang));
        say!(lang, "Found {found} by {by} on {at}{why}", "Jugé {found} par {by} le {at}{why}")
    }
}
