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
/// e5 works with a floor of 0.78, and a small chat model fails with 0.83, so above this the
/// look-alikes decide.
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
        let sentences = std::iter::once(text)
            .chain(UNRELATED)
            .chain(UNRELATED_FRENCH);
        let texts = Vec::from_iter(sentences.map(str::to_owned));
        let all = vectors(embedder, &texts, cx)?;
        let Some(([vector, english @ ..], french)) =
            all.split_first_chunk::<{ 1 + UNRELATED.len() }>()
        else {
            let why = "the embedder gave too few vectors";
            return Err(GateError::Unavailable(why.to_owned()));
        };

        let model_floor = mean_cosine_of_pairs(english);
        check_discernment(embedder, model_floor, cx)?;

        // A French text is as near to any French decision as it is to these sentences.
        let french_floor = mean(french.iter().map(|other| vector.cosine(other)));
        let [probe, ..] = english;
        Ok(Self {
            name: embedder.name(),
            probe: probe.clone(),
            floor: model_floor.max(french_floor.min(HIGHEST_FLOOR)),
            vector: vector.clone(),
        })
    }
}

/// Refuses a model whose vectors show a sentence's form and not its subject. With a floor of 0.8,
/// look-alikes at 0.84 pass, and at 0.92 they do not.
fn check_discernment(embedder: &dyn Embedder, floor: f64, cx: &Context) -> Result<(), GateError> {
    if floor <= SUSPECT_FLOOR {
        return Ok(());
    }

    let lookalikes = vectors(embedder, &LOOKALIKES.map(str::to_owned), cx)?;
    let (pairs, _) = lookalikes.as_chunks();
    let unrelated = floor.max(mean(pairs.iter().map(|[a, b]| a.cosine(b))));
    if floor > HIGHEST_FLOOR || unrelated - floor > MOST_LIKENESS * (1.0 - floor) {
        return Err(GateError::Unavailable(format!(
            "the embedder cannot tell unrelated sentences apart (their cosine is \
             {unrelated:.2}); use an embedding model, not a chat model"
        )));
    }
    Ok(())
}

fn mean_cosine_of_pairs(vectors: &[Vector]) -> f64 {
    let mut cosines = Vec::new();
    for (index, a) in vectors.iter().enumerate() {
        for b in vectors.iter().take(index) {
            cosines.push(a.cosine(b));
        }
    }
    mean(cosines.into_iter())
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}
