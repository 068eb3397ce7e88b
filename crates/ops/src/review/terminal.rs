//! The review in a terminal.

use gate_core::{Lang, say};

use super::{
    Figures, Review,
    trend::{ATOM, NET, NO_DATA, Trend},
};

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const GAP: char = '·';

impl Review {
    /// The review as lines of text, with a sparkline for each trend.
    pub fn lines(&self, lang: Lang) -> Vec<String> {
        let mut lines = vec![self.title(lang), String::new()];

        lines.extend(aligned(&self.trend_rows(lang)));
        lines.push(format!("({GAP} {})", NO_DATA.get(lang)));
        lines.push(String::new());

        if !self.atoms.is_empty() {
            lines.extend(aligned(&self.atom_rows(lang)));
            lines.push(String::new());
        }

        lines.extend(self.cost_sentences(lang));
        lines.push(String::new());

        lines.push(self.draw_summary(lang));
        if let Some(drawn) = &self.spot_check.drawn {
            for line in drawn.text.lines() {
                lines.push(format!("  | {line}").trim_end().to_owned());
            }
            lines.push(self.draw_result(lang));
        }
        lines
    }

    fn trend_rows(&self, lang: Lang) -> Vec<Vec<String>> {
        let has_week_before = self.weeks.len() > 1;
        let first = self.weeks.first().unwrap_or(&self.week);

        let mut header = vec![String::new(), self.week.to_string()];
        if has_week_before {
            header.push(say!(lang, "Week before", "Semaine d'avant"));
        }
        header.push(say!(lang, "Since {first}", "Depuis {first}"));

        let mut rows = vec![header];
        for trend in self.series.trends(lang) {
            let mut row = vec![trend.label.to_owned(), trend.shown(0, lang).to_owned()];
            if has_week_before {
                row.push(trend.shown(1, lang).to_owned());
            }
            row.push(sparkline(&trend));
            rows.push(row);
        }
        rows
    }

    fn atom_rows(&self, lang: Lang) -> Vec<Vec<String>> {
        let mut header = vec![ATOM.get(lang).to_owned()];
        header.extend(Figures::headings(lang).map(str::to_owned));
        header.push(say!(lang, "Net, by week", "Solde par semaine"));

        let mut rows = vec![header];
        for (atom, figures) in &self.atoms {
            let mut row = vec![atom.clone()];
            row.extend(figures.cells(lang));
            row.push(sparkline(&Trend::money(NET, &figures.net, lang)));
            rows.push(row);
        }
        rows
    }
}

/// 0, no data and 10 give `▁·█`. The scale includes zero, so that a small change looks small.
fn sparkline(trend: &Trend) -> String {
    let values = trend.points.iter().flatten().map(|point| point.value);
    let low = values.clone().fold(0.0, f64::min);
    let high = values.fold(0.0, f64::max);

    let mut line = String::new();
    for point in &trend.points {
        let bar = match point {
            Some(point) if high > low => {
                let step = ((point.value - low) / (high - low) * 7.0).round();
                BARS.get(step as usize)
            }
            Some(_) => BARS.first(),
            None => None,
        };
        line.push(*bar.unwrap_or(&GAP));
    }
    line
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
