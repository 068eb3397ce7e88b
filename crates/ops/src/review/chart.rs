//! The geometry of a bar chart, in a box of 300 by 130.

use gate_core::Lang;

use super::trend::{Trend, no_data};
use crate::Week;

const WIDTH: f64 = 300.0;
const BASELINE: f64 = 110.0;
const TALLEST: f64 = 92.0;
/// A reported zero still has a bar, which sets it apart from a week with no data.
const SHORTEST: f64 = 1.5;
const MOST_TICKS: usize = 9;

pub(super) struct Chart {
    pub(super) title: String,
    /// Each series' label, and its value in the week under review.
    pub(super) legend: Vec<(&'static str, String)>,
    /// The value at the top of the scale.
    pub(super) peak: Option<String>,
    pub(super) bars: Vec<Bar>,
    pub(super) ticks: Vec<(f64, String)>,
}

pub(super) struct Bar {
    pub(super) series: usize,
    pub(super) x: f64,
    pub(super) width: f64,
    /// The top and the height, unless there is no data.
    pub(super) extent: Option<(f64, f64)>,
    pub(super) tip: String,
}

impl Chart {
    /// The trends share one scale, which starts at zero.
    pub(super) fn new(title: &str, trends: &[Trend], weeks: &[Week], lang: Lang) -> Self {
        let peak = trends
            .iter()
            .filter_map(Trend::peak)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .filter(|peak| peak.0 > 0.0);
        let (scale, slot) = (
            peak.map_or(0.0, |peak| TALLEST / peak.0),
            WIDTH / weeks.len() as f64,
        );
        let width = slot * 0.7 / trends.len() as f64;
        let mut bars = Vec::new();
        for (series, trend) in trends.iter().enumerate() {
            for (rank, (week, point)) in weeks.iter().zip(&trend.points).enumerate() {
                let height = point
                    .as_ref()
                    .map(|(value, _)| (value * scale).max(SHORTEST));
                bars.push(Bar {
                    series,
                    x: rounded(slot * (rank as f64 + 0.15) + width * series as f64),
                    width: rounded(width),
                    extent: height.map(|height| (rounded(BASELINE - height), rounded(height))),
                    tip: format!(
                        "{week} · {} · {}",
                        trend.label,
                        point.as_ref().map_or(no_data(lang), |point| &point.1)
                    ),
                });
            }
        }
        let ticks = weeks
            .iter()
            .enumerate()
            .rev()
            .step_by(weeks.len().div_ceil(MOST_TICKS).max(1));
        let tick = |(rank, week): (usize, &Week)| {
            let x = (slot * (rank as f64 + 0.5)).clamp(12.0, WIDTH - 12.0);
            (
                rounded(x),
                format!("{}{:02}", lang.pick('W', 'S'), week.number()),
            )
        };
        Self {
            title: title.to_owned(),
            legend: trends
                .iter()
                .map(|trend| (trend.label, trend.shown(0, lang).to_owned()))
                .collect(),
            peak: peak.map(|peak| peak.1.clone()),
            bars,
            ticks: ticks.map(tick).collect(),
        }
    }
}

fn rounded(length: f64) -> f64 {
    (length * 100.0).round() / 100.0
}
