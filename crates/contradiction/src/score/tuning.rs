//! Fits the weights on labelled records, and tells how well such a fit holds on a project that it has not seen.
//!
//!     DECISION_RECORDS=DIR cargo test --release -p gate-contradiction -- --ignored --nocapture
//!
//! DIR has one `.jsonl` per project, oldest first: `{"id", "title", "decision", "supersedes": [ID]}`.
#![cfg(test)]

use std::fs;

use gate_core::{Context, Timestamp};
use serde::Deserialize;

use super::{Query, WEIGHTS, Weights, gather, margins};
use crate::{
    Decision, EmbedderConfig,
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

/// A record's project, whether it supersedes another, and the margin at which it would be counted.
type Case = (usize, bool, f64);

fn threshold(cases: &[Case], share: f64) -> f64 {
    let mut others = Vec::from_iter(cases.iter().filter(|case| !case.1).map(|case| case.2));
    others.sort_by(|a, b| b.total_cmp(a));
    others[(others.len() as f64 * share) as usize]
}

/// How many reversals are named, and how many others flagged.
fn tally<'a>(cases: impl IntoIterator<Item = &'a Case>, threshold: f64) -> [usize; 2] {
    let over = Vec::from_iter(cases.into_iter().filter(|case| case.2 > threshold));
    [true, false].map(|kind| over.iter().filter(|case| case.1 == kind).count())
}

/// The best weights on the projects that are kept. Four rates are summed, since one is noisy.
fn fit(grid: &[(Weights, Vec<Case>)], is_kept: impl Fn(usize) -> bool) -> (usize, Weights) {
    let fits = grid.iter().enumerate().map(|(rank, (weights, cases))| {
        let kept = Vec::from_iter(cases.iter().copied().filter(|case| is_kept(case.0)));
        let named: usize = [0.14, 0.16, 0.18, 0.2]
            .iter()
            .map(|share| tally(&kept, threshold(&kept, *share))[0])
            .sum();
        (
            named,
            rank,
            Weights {
                flagged_at: threshold(&kept, FLAGGED),
                ..*weights
            },
        )
    });
    fits.max_by_key(|fit| fit.0)
        .map(|(_, rank, weights)| (rank, weights))
        .unwrap()
}

#[test]
#[ignore = "needs the model, and labelled records"]
fn weights_fitted_without_a_project_hold_on_it() {
    let files = fs::read_dir(std::env::var("DECISION_RECORDS").unwrap())
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let files = Vec::from_iter(files.filter(|path| {
        path.extension()
            .is_some_and(|extension| extension == "jsonl")
    }));
    let with_named = |words| {
        [0.15, 0.3, 0.45].map(|named| {
            [0.0, 0.15].map(|recent| Weights {
                words,
                named,
                recent,
                ..WEIGHTS
            })
        })
    };
    let mut grid = Vec::from_iter(
        [0.2, 0.35, 0.5]
            .into_iter()
            .flat_map(with_named)
            .flatten()
            .map(|weights| (weights, Vec::new())),
    );
    let embedder = embed::open(&EmbedderConfig::default(), &Context::new()).unwrap();
    for (project, file) in files.iter().enumerate() {
        let mut earlier = Vec::new();
        for line in fs::read_to_string(file).unwrap().lines() {
            let Labelled {
                id,
                title,
                decision,
                supersedes,
            } = serde_json::from_str(line).unwrap();
            let design = Design::new(&title, &decision.unwrap_or_default());
            let Sample { vector, floor, .. } = Sample::take(
                &*embedder,
                &wording(&design.title, &design.text),
                &Context::new(),
            )
            .unwrap();
            let pairs = Vec::from_iter(earlier.iter().map(|(decision, vector)| (decision, vector)));
            let evidence = gather(
                &Query {
                    design: &design,
                    vector: &vector,
                    floor,
                },
                &pairs,
            );
            for (weights, cases) in grid.iter_mut().filter(|_| !pairs.is_empty()) {
                let mut ranked =
                    Vec::from_iter(margins(&evidence, *weights).into_iter().zip(&evidence));
                ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
                let counted = ranked.iter().take(3).find(|(_, seen)| {
                    supersedes.is_empty() || supersedes.contains(&seen.decision.id)
                });
                cases.push((
                    project,
                    !supersedes.is_empty(),
                    counted.map_or(f64::MIN, |(margin, _)| *margin),
                ));
            }
            let Design { title, text } = design;
            let decided_at = Timestamp::UNIX_EPOCH;
            earlier.push((
                Decision {
                    id,
                    title,
                    text,
                    decided_at,
                    session_id: None,
                    file: None,
                    retired: None,
                },
                vector,
            ));
        }
    }
    let mut held_out = [0, 0];
    for project in 0..files.len() {
        let (rank, weights) = fit(&grid, |other| other != project);
        let [named, flagged] = tally(
            grid[rank].1.iter().filter(|case| case.0 == project),
            weights.flagged_at,
        );
        held_out = [held_out[0] + named, held_out[1] + flagged];
    }
    for (weights, cases) in &grid {
        let flagged_at = threshold(cases, FLAGGED);
        println!(
            "{:.3?}: {:?}",
            Weights {
                flagged_at,
                ..*weights
            },
            tally(cases, flagged_at)
        );
    }
    let shipped = &grid
        .iter()
        .find(|(weights, _)| *weights == WEIGHTS)
        .unwrap()
        .1;
    let all = tally(shipped, f64::NEG_INFINITY);
    println!(
        "[reversals named, others flagged] of {all:?}\nbest fit: {:.3?}",
        fit(&grid, |_| true).1
    );
    println!(
        "shipped: {:?}\neach project left out: {held_out:?}",
        tally(shipped, WEIGHTS.flagged_at)
    );
    assert!(held_out[0] * 2 >= all[0] && held_out[1] * 4 <= all[1]);
}
