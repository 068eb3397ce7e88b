//! The geometry of a bar chart, in a box of 300 by 130.

use gate_core::{Lang, say};

use super::trend::{NO_DATA, Trend, highest};
use crate::Week;

const WIDTH: f64 = 300.0;
const BASELINE: f64 = 110.0;
const TALLEST: f64 = 92.0;
/// A reported zero still has a bar, which sets it apart from a week with no data.
const SHORTEST: f64 = 1.5;
/// The share of a week's width that its bars fill, and the margin on their left.
const FILL: f64 = 0.7;
const MARGIN: f64 = 0.15;
const MOST_TICKS: usize = 9;
/// Half the width of a tick's label, which must stay inside the box.
const HALF_LABEL: f64 = 12.0;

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
        let peak = highest(trends.iter().filter_map(Trend::peak)).filter(|peak| peak.value > 0.0);
        let scale = peak.map_or(0.0, |peak| TALLEST / peak.value);
        let legend = trends
            .iter()
            .map(|trend| (trend.label, trend.shown(0, lang).to_owned()));
        Self {
            title: title.to_owned(),
            legend: legend.collect(),
            peak: peak.map(|peak| peak.text.clone()),
            bars: bars(trends, weeks, scale, lang),
            ticks: ticks(weeks, lang),
        }
    }
}

fn bars(trends: &[Trend], weeks: &[Week], scale: f64, lang: Lang) -> Vec<Bar> {
    let slot = WIDTH / weeks.len() as f64;
    let width = slot * FILL / trends.len() as f64;
    let mut bars = Vec::new();
    for (series, trend) in trends.iter().enumerate() {
        for (index, (week, point)) in weeks.iter().zip(&trend.points).enumerate() {
            let height = point
                .as_ref()
                .map(|point| (point.value * scale).max(SHORTEST));
            let text = point
                .as_ref()
                .map_or(NO_DATA.get(lang), |point| &point.text);
            bars.push(Bar {
                series,
                x: rounded(slot * (index as f64 + MARGIN) + width * series as f64),
                width: rounded(width),
                extent: height.map(|height| (rounded(BASELINE - height), rounded(height))),
                tip: format!("{week} · {} · {text}", trend.label),
            });
        }
    }
    bars
}

/// Counted back from the week under review, so that it always has one.
fn ticks(weeks: &[Week], lang: Lang) -> Vec<(f64, String)> {
    let slot = WIDTH / weeks.len() as f64;
    let step = weeks.len().div_ceil(MOST_TICKS).max(1);
    let mut ticks = Vec::new();
    for (index, week) in weeks.iter().enumerate().rev().step_by(step) {
        let x = (slot * (index as f64 + 0.5)).clamp(HALF_LABEL, WIDTH - HALF_LABEL);
        ticks.push((rounded(x), say!(lang, "W{:02}", "S{:02}", week.number())));
    }
    ticks
}

fn rounded(length: f64) -> f64 {
    (length * 100.0).round() / 100.0
}
