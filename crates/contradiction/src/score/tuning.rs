//! Fits the weights on labelled records, and tells how well such a fit holds on a project that it
//! has not seen.
//!
//!     DECISION_RECORDS=DIR cargo test --release -p gate-contradiction -- --ignored --nocapture
//!
//! DIR has one `.jsonl` per project, oldest first: `{"id", "title", "decision", "supersedes":
//! [ID]}`.
#![cfg(test)]

use std::{
    fs,
    path::{Path, PathBuf},
};

use gate_core::{Context, Timestamp};
use serde::Deserialize;

use super::{Evidence, Query, WEIGHTS, Weights, gather, margins};
use crate::{
    Decision, Embedder, EmbedderConfig,
    design::{Design, wording},
    embed::{self, Sample},
};

/// The share of other records that a fit may flag.
const FLAGGED: f64 = 0.18;

#[derive(Deserialize)]
struct Labelled {
    id: String,
    title: String,
    decision: Option<String>,
    supersedes: Vec<String>,
}

/// One record, checked against the earlier ones of its project.
#[derive(Clone, Copy)]
struct Case {
    project: usize,
    is_reversal: bool,
    /// The margin at which it would be counted: that of the record that it supersedes, if that is
    /// among the three shown, or for any other record the best.
    margin: f64,
}

/// One point of the grid, with every case under its weights.
struct Trial {
    weights: Weights,
    cases: Vec<Case>,
}

#[derive(Debug, Default)]
struct Tally {
    reversals_named: usize,
    others_flagged: usize,
}

impl Tally {
    fn add(&mut self, cases: &[Case], threshold: f64) {
        for case in cases.iter().filter(|case| case.margin > threshold) {
            if case.is_reversal {
                self.reversals_named += 1;
            } else {
                self.others_flagged += 1;
            }
        }
    }

    fn of(cases: &[Case], threshold: f64) -> Self {
        let mut tally = Self::default();
        tally.add(cases, threshold);
        tally
    }
}

impl Trial {
    fn cases_of(&self, is_kept: impl Fn(usize) -> bool) -> Vec<Case> {
        let cases = self.cases.iter().copied();
        cases.filter(|case| is_kept(case.project)).collect()
    }
}

/// The margin over which this share of the records that reverse nothing is flagged.
fn threshold(cases: &[Case], share: f64) -> f64 {
    let others = cases.iter().filter(|case| !case.is_reversal);
    let mut margins = Vec::from_iter(others.map(|case| case.margin));
    margins.sort_by(|a, b| b.total_cmp(a));
    margins[(margins.len() as f64 * share) as usize]
}

/// The best trial on the projects that are kept, and its threshold. Four rates are summed, since
/// one is noisy.
fn fit(grid: &[Trial], is_kept: impl Fn(usize) -> bool) -> (&Trial, f64) {
    let named = |trial: &&Trial| -> usize {
        let cases = trial.cases_of(&is_kept);
        let at = |share| Tally::of(&cases, threshold(&cases, share)).reversals_named;
        [0.14, 0.16, 0.18, 0.2].into_iter().map(at).sum()
    };
    let best = grid.iter().max_by_key(named).unwrap();
    (best, threshold(&best.cases_of(&is_kept), FLAGGED))
}

fn grid() -> Vec<Trial> {
    let mut grid = Vec::new();
    for words in [0.2, 0.35, 0.5] {
        for named in [0.15, 0.3, 0.45] {
            for recent in [0.0, 0.15] {
                let weights = Weights {
                    words,
                    named,
                    recent,
                    ..WEIGHTS
                };
                let cases = Vec::new();
                grid.push(Trial { weights, cases });
            }
        }
    }
    grid
}

fn project_files() -> Vec<PathBuf> {
    let folder = std::env::var("DECISION_RECORDS").unwrap();
    fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|own| own == "jsonl"))
        .collect()
}

fn add_project(grid: &mut [Trial], project: usize, file: &Path, embedder: &dyn Embedder) {
    let mut earlier = Vec::new();
    for line in fs::read_to_string(file).unwrap().lines() {
        let record: Labelled = serde_json::from_str(line).unwrap();
        let design = Design::new(&record.title, &record.decision.unwrap_or_default());
        let text = wording(&design.title, &design.text);
        let sample = Sample::take(embedder, &text, &Context::new()).unwrap();

        if !earlier.is_empty() {
            let query = Query {
                design: &design,
                vector: &sample.vector,
                floor: sample.floor,
            };
            let pairs = Vec::from_iter(earlier.iter().map(|(decision, vector)| (decision, vector)));
            let evidence = gather(&query, &pairs);
            for trial in grid.iter_mut() {
                trial.cases.push(Case {
                    project,
                    is_reversal: !record.supersedes.is_empty(),
                    margin: counted_margin(&evidence, trial.weights, &record.supersedes),
                });
            }
        }

        let decision = Decision {
            id: record.id,
            title: design.title,
            text: design.text,
            decided_at: Timestamp::UNIX_EPOCH,
            session_id: None,
            file: None,
            retired: None,
        };
        earlier.push((decision, sample.vector));
    }
}

fn counted_margin(evidence: &[Evidence], weights: Weights, supersedes: &[String]) -> f64 {
    let mut ranked = Vec::from_iter(margins(evidence, weights).into_iter().zip(evidence));
    ranked.sort_by(|(a, _), (b, _)| b.total_cmp(a));

    let mut shown = ranked.into_iter().take(3);
    let counted =
        shown.find(|(_, own)| supersedes.is_empty() || supersedes.contains(&own.decision.id));
    counted.map_or(f64::MIN, |(margin, _)| margin)
}

#[test]
#[ignore = "needs the model, and labelled records"]
fn weights_fitted_without_a_project_hold_on_it() {
    let files = project_files();
    let embedder = embed::open(&EmbedderConfig::default(), &Context::new()).unwrap();
    let mut grid = grid();
    for (project, file) in files.iter().enumerate() {
        add_project(&mut grid, project, file, embedder.as_ref());
    }

    let mut held_out = Tally::default();
    for project in 0..files.len() {
        let (trial, flagged_at) = fit(&grid, |other| other != project);
        held_out.add(&trial.cases_of(|other| other == project), flagged_at);
    }

    for Trial { weights, cases } in &grid {
        let flagged_at = threshold(cases, FLAGGED);
        let weights = Weights {
            flagged_at,
            ..*weights
        };
        println!("{weights:.3?}: {:?}", Tally::of(cases, flagged_at));
    }

    let (best, flagged_at) = fit(&grid, |_| true);
    let best = Weights {
        flagged_at,
        ..best.weights
    };
    let shipped = &grid
        .iter()
        .find(|own| own.weights == WEIGHTS)
        .unwrap()
        .cases;
    let all = Tally::of(shipped, f64::NEG_INFINITY);
    println!("out of: {all:?}\nbest fit: {best:.3?}");
    println!("shipped: {:?}", Tally::of(shipped, WEIGHTS.flagged_at));
    println!("each project left out: {held_out:?}");

    assert!(held_out.reversals_named * 2 >= all.reversals_named);
    assert!(held_out.others_flagged * 4 <= all.others_flagged);
}
