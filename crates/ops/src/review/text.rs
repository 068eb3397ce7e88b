//! The review in a terminal.

use gate_core::{Lang, say};

use super::{
    Figures, Review,
    trend::{Trend, no_data},
};

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const GAP: char = '·';

impl Review {
    /// The review as lines of text, with a sparkline for each trend.
    pub fn lines(&self, lang: Lang) -> Vec<String> {
        let first = self.weeks.first().unwrap_or(&self.week);
        let since = say!(lang, "Since {first}", "Depuis {first}");
        let head = [
            "",
            &self.week.to_string(),
            lang.pick("Week before", "Semaine d'avant"),
            &since,
        ]
        .map(str::to_owned);
        let row = |trend: &Trend| {
            [
                trend.label,
                trend.shown(0, lang),
                trend.shown(1, lang),
                &sparkline(trend),
            ]
            .map(str::to_owned)
            .to_vec()
        };
        let mut lines = vec![self.title(lang), String::new()];
        let mut rows = Vec::from_iter(
            [head.to_vec()]
                .into_iter()
                .chain(self.series.trends(lang).iter().map(row)),
        );
        if self.weeks.len() == 1 {
            rows.iter_mut().for_each(|row| drop(row.remove(2)));
        }
        lines.extend(aligned(&rows));
        lines.extend([format!("({GAP} {})", no_data(lang)), String::new()]);
        if !self.atoms.is_empty() {
            let head = [lang.pick("Atom", "Atome")]
                .into_iter()
                .chain(Figures::headings(lang));
            let head = head
                .chain([lang.pick("Net, by week", "Solde par semaine")])
                .map(str::to_owned)
                .collect();
            let row = |(atom, figures): (&String, &Figures)| {
                let trend = sparkline(&Trend::money("", &figures.net, lang));
                [atom.clone()]
                    .into_iter()
                    .chain(figures.cells(lang))
                    .chain([trend])
                    .collect()
            };
            lines.extend(aligned(&Vec::from_iter(
                [head].into_iter().chain(self.atoms.iter().map(row)),
            )));
            lines.push(String::new());
        }
        lines.extend(self.answers(lang));
        lines.extend([String::new(), self.draw_summary(lang)]);
        if let Some(drawn) = &self.spot_check.drawn {
            lines.extend(
                drawn
                    .text
                    .lines()
                    .map(|line| format!("  | {line}").trim_end().to_owned()),
            );
            lines.push(self.draw_result(lang));
        }
        lines
    }
}

/// The scale includes zero, so that a small change looks small.
fn sparkline(trend: &Trend) -> String {
    let heights = || trend.points.iter().flatten().map(|(height, _)| *height);
    let (low, high) = (heights().fold(0.0, f64::min), heights().fold(0.0, f64::max));
    let bar = |height: f64| {
        let step = if high > low {
            ((height - low) / (high - low) * 7.0).round()
        } else {
            0.0
        };
        BARS.get(step as usize).copied()
    };
    trend
        .points
        .iter()
        .map(|point| {
            point
                .as_ref()
                .and_then(|(height, _)| bar(*height))
                .unwrap_or(GAP)
        })
        .collect()
}

/// The first and last columns to the left, and the figures between them to the right.
fn aligned(rows: &[Vec<String>]) -> Vec<String> {
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| cell.chars().count())
            .max()
    };
    let widths = Vec::from_iter((0..).map_while(width));
    let cell = |(column, (cell, &width)): (usize, (&String, &usize))| match column {
        0 => format!("{cell:width$}"),
        _ if column + 1 == widths.len() => cell.clone(),
        _ => format!("{cell:>width$}"),
    };
    rows.iter()
        .map(|row| Vec::from_iter(row.iter().zip(&widths).enumerate().map(cell)).join("  "))
        .collect()
}
