//! The review as one offline page, with no script.

use askama::Template;
use gate_core::{GateError, Lang, Text};

use super::{
    Figures, Review,
    chart::Chart,
    trend::{ATOM, COST, SAVING, Trend},
};

const TRENDS: Text = Text::new("Trends", "Tendances");
const HOW_TO_READ: Text = Text::new(
    "One bar a week, from zero. A ring marks a week with no data.",
    "Une barre par semaine, à partir de zéro. Un rond marque une semaine sans données.",
);
const AS_TABLE: Text = Text::new(
    "The same figures as a table",
    "Les mêmes chiffres en tableau",
);
const ATOMS: Text = Text::new("Atoms", "Atomes");
const SPOT_CHECK: Text = Text::new("Digest to spot-check", "Bilan à vérifier");

#[derive(Template)]
#[template(path = "review.html")]
struct Page<'a> {
    review: &'a Review,
    lang: Lang,
    trends: Vec<Trend>,
    charts: Vec<Chart>,
    costs: Vec<Chart>,
}

impl Review {
    /// The review as an HTML page that needs nothing else.
    pub fn html(&self, lang: Lang) -> Result<String, GateError> {
        let trends = self.series.trends(lang);
        let charts = trends
            .iter()
            .map(|trend| Chart::new(trend.label, std::slice::from_ref(trend), &self.weeks, lang))
            .collect();
        let page = Page {
            review: self,
            lang,
            trends,
            charts,
            costs: self.cost_charts(lang),
        };
        page.render()
            .map_err(|error| GateError::Unavailable(format!("cannot draw the review: {error}")))
    }

    /// One for each atom that reported a cost or a saving.
    fn cost_charts(&self, lang: Lang) -> Vec<Chart> {
        let mut charts = Vec::new();
        for (atom, figures) in &self.atoms {
            let saving = Trend::money(SAVING, &figures.saving, lang);
            let cost = Trend::money(COST, &figures.cost, lang);
            if saving.peak().is_some() || cost.peak().is_some() {
                charts.push(Chart::new(atom, &[saving, cost], &self.weeks, lang));
            }
        }
        charts
    }
}
