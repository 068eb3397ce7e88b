//! The review as one offline page, with no script.

use askama::Template;
use gate_core::{GateError, Lang};

use super::{Figures, Review, chart::Chart, trend::Trend};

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
        let chart =
            |trend: &Trend| Chart::new(trend.label, std::slice::from_ref(trend), &self.weeks, lang);
        let costs = |(atom, figures): (&String, &Figures)| {
            let cost = Trend::money(lang.pick("Cost", "Coût"), &figures.cost, lang);
            let saving = Trend::money(lang.pick("Saving", "Économie"), &figures.saving, lang);
            cost.peak().or(saving.peak())?;
            Some(Chart::new(atom, &[saving, cost], &self.weeks, lang))
        };
        let (charts, costs) = (
            trends.iter().map(chart).collect(),
            self.atoms.iter().filter_map(costs).collect(),
        );
        let page = Page {
            review: self,
            lang,
            trends,
            charts,
            costs,
        };
        page.render()
            .map_err(|error| GateError::Unavailable(format!("cannot draw the review: {error}")))
    }
}

impl Page<'_> {
    fn say(&self, english: &'static str, french: &'static str) -> &'static str {
        self.lang.pick(english, french)
    }
}
