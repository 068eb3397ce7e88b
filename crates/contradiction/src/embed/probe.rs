//! Fixed sentences, by which a model is recognised and its scale is learned.

use gate_core::{Context, GateError};
use serde::{Deserialize, Serialize};

use super::{Embedder, vectors};
use crate::vector::Vector;

/// Stores know a model by its vector of the first, so that one must never change.
const UNRELATED: [&str; 5] = [
    "Keep the build scripts in one folder",
    "Send a welcome email after sign-up",
    "Round prices to the nearest cent",
    "Hold the team meeting on Mondays",
    "Compress photos before they are uploaded",
];
/// To an English model, any two French sentences look alike.
const UNRELATED_FRENCH: [&str; 3] = [
    "Utiliser une police plus grande pour les titres",
    "Les factures sont envoyées à la fin du mois",
    "Choisir un nouveau nom pour le produit",
];
/// Unrelated, and alike in form, which is all that a chat model's vectors show.
const LOOKALIKES: [&str; 4] = [
    "use Kafka for events",
    "use Sass for themes",
    "Use Stripe for payments",
    "Use Jest for tests",
];
/// e5 works with a floor of 0.78, and a small chat model fails with 0.83, so above this the look-alikes decide.
const SUSPECT_FLOOR: f64 = 0.6;
const HIGHEST_FLOOR: f64 = 0.9;
/// Of the way from the floor to 1. e5 gives 0.19, and that chat model 0.58.
const MOST_LIKENESS: f64 = 0.38;

/// What an embedder makes of one text and of the fixed sentences.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Sample {
    pub name: String,
    pub probe: Vector,
    /// The cosine that this text would have with an unrelated one.
    pub floor: f64,
    pub vector: Vector,
}

impl Sample {
    pub(crate) fn take(
        embedder: &dyn Embedder,
        text: &str,
        cx: &Context,
    ) -> Result<Self, GateError> {
        let texts = Vec::from_iter(
            [text]
                .iter()
                .chain(&UNRELATED)
                .chain(&UNRELATED_FRENCH)
                .map(|text| (*text).to_owned()),
        );
        let all = vectors(embedder, &texts, cx)?;
        let (Some([vector, probe]), Some(english), Some(french)) = (
            all.first_chunk(),
            all.get(1..=UNRELATED.len()),
            all.get(UNRELATED.len() + 1..),
        ) else {
            return Err(GateError::Unavailable(
                "the embedder gave too few vectors".to_owned(),
            ));
        };
        let pairs = english
            .iter()
            .enumerate()
            .flat_map(|(rank, a)| english.iter().take(rank).map(|b| a.cosine(b)));
        let floor = average(pairs);
        let mut unrelated = floor;
        if floor > SUSPECT_FLOOR {
            let lookalikes = vectors(embedder, &LOOKALIKES.map(str::to_owned), cx)?;
            unrelated = unrelated.max(average(
                lookalikes.as_chunks().0.iter().map(|[a, b]| a.cosine(b)),
            ));
        }
        if floor > HIGHEST_FLOOR || unrelated - floor > MOST_LIKENESS * (1.0 - floor) {
            return Err(GateError::Unavailable(format!(
                "the embedder cannot tell unrelated sentences apart (their cosine is {unrelated:.2}); \
                 use an embedding model, not a chat model"
            )));
        }
        let floor =
            floor.max(average(french.iter().map(|other| vector.cosine(other))).min(HIGHEST_FLOOR));
        Ok(Self {
            name: embedder.name(),
            probe: probe.clone(),
            floor,
            vector: vector.clone(),
        })
    }
}

fn average(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}
