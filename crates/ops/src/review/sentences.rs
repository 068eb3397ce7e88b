//! What the terminal and the page both say in words.

use gate_core::{Lang, say};

use super::{Review, figures::latest};
use crate::display;

impl Review {
    pub(super) fn title(&self, lang: Lang) -> String {
        let week = &self.week;
        let from = lang.date(self.from);
        let to = lang.date(self.to);
        let rest = if self.complete {
            String::new()
        } else {
            say!(lang, ", not over yet", ", en cours")
        };
        say!(
            lang,
            "Review of {week} ({from} to {to}{rest})",
            "Revue de {week} (du {from} au {to}{rest})"
        )
    }

    /// Names each atom that cost more than it saved, or that reported only its cost.
    pub(super) fn cost_sentences(&self, lang: Lang) -> Vec<String> {
        let mut sentences = Vec::new();
        let mut is_any_known = false;
        for (atom, figures) in &self.atoms {
            let [cost, saving] = [&figures.cost, &figures.saving]
                .map(|series| latest(series).map(|sum| sum.shown(lang)));
            is_any_known |= cost.is_some() && saving.is_some();
            match (cost, saving) {
                (Some(cost), Some(saving)) if figures.is_losing() => sentences.push(say!(
                    lang,
                    "{atom} cost more than it saved: {cost} against {saving}.",
                    "{atom} a coûté plus qu'il n'a économisé : {cost} contre {saving}."
                )),
                (Some(cost), None) => sentences.push(say!(
                    lang,
                    "{atom} cost {cost}, and did not report what it saved.",
                    "{atom} a coûté {cost}, sans déclarer d'économie."
                )),
                _ => {}
            }
        }

        if !sentences.is_empty() {
            return sentences;
        }
        vec![if is_any_known {
            say!(
                lang,
                "No atom cost more than it saved.",
                "Aucun atome n'a coûté plus qu'il n'a économisé."
            )
        } else {
            say!(
                lang,
                "No atom reported its cost.",
                "Aucun atome n'a déclaré son coût."
            )
        }]
    }

    pub(super) fn draw_summary(&self, lang: Lang) -> String {
        let made = self.spot_check.digests;
        let delivered = self.spot_check.delivered;
        let Some(id) = self.spot_check.drawn.as_ref().map(|drawn| &drawn.id) else {
            return say!(
                lang,
                "No digest was made that week.",
                "Aucun bilan n'a été produit cette semaine-là."
            );
        };
        say!(
            lang,
            "Digests made: {made}, delivered: {delivered}. Check {id} against what really \
             happened.",
            "Bilans produits : {made}, remis : {delivered}. Comparez {id} à ce qui s'est \
             réellement passé."
        )
    }

    pub(super) fn draw_result(&self, lang: Lang) -> String {
        let Some(result) = &self.spot_check.result else {
            let command = format!(
                "gate review --week {} --record accurate|inaccurate",
                self.week
            );
            return say!(
                lang,
                "Not checked yet: {command}",
                "Pas encore vérifié : {command}"
            );
        };
        let found = if result.accurate {
            say!(lang, "accurate", "exact")
        } else {
            say!(lang, "inaccurate", "inexact")
        };
        let by = &result.by;
        let at = display::time(result.at);
        let why = display::because(result.note.as_deref(), lang);
        say!(
            lang,
            "Found {found} by {by} on {at}{why}",
            "Jugé {found} par {by} le {at}{why}"
        )
    }
}
