//! Texts to vectors.

#[cfg(feature = "builtin")]
mod builtin;
mod cache;
#[cfg(feature = "builtin")]
mod hub;
mod probe;
#[cfg(feature = "llamacpp")]
mod server;
#[cfg(feature = "builtin")]
mod wordpiece;

use std::sync::Arc;

pub(crate) use cache::EmbedderCache;
use gate_core::{Context, GateError};
pub(crate) use probe::Sample;

use crate::{Backend, EmbedderConfig, vector::Vector};

/// In characters. Sentence models are trained on about this much.
const LONGEST_PIECE: usize = 1000;
const TEXTS_AT_ONCE: usize = 16;

/// Turns texts into vectors whose cosine says how related the texts are.
pub trait Embedder: Send + Sync {
    /// The model's name. Two models are the same only if they also give the same vector for a fixed
    /// sentence.
    fn name(&self) -> String;

    /// One vector for each text, of any length. A text has 1,000 characters at most. It may block.
    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, GateError>;
}

#[cfg(feature = "builtin")]
impl EmbedderConfig {
    /// Whether its next use would download the default model.
    pub fn needs_download(&self) -> bool {
        self.backend == Backend::Builtin
            && self.url.is_none()
            && self.folder.is_none()
            && !hub::is_downloaded()
    }
}

#[cfg_attr(
    not(feature = "builtin"),
    expect(unused_variables, reason = "only a download shows progress")
)]
pub(crate) fn open(config: &EmbedderConfig, cx: &Context) -> Result<Arc<dyn Embedder>, GateError> {
    let refuse = |why: &str| Err(GateError::Unavailable(why.to_owned()));
    match config.backend {
        Backend::Builtin if config.url.is_some() => {
            refuse("the embedder has a `url`, so its `backend` must be \"llamacpp\"")
        }
        #[cfg(feature = "builtin")]
        Backend::Builtin => {
            let folder = match &config.folder {
                Some(folder) => folder.clone(),
                None => hub::fetch(cx)?,
            };
            Ok(Arc::new(builtin::Builtin::load(&folder)?))
        }
        #[cfg(feature = "llamacpp")]
        Backend::Llamacpp => Ok(Arc::new(server::Server::new(config)?)),
        Backend::Noop => refuse("the embedder's `backend` is \"noop\", so THIS GATE CANNOT FIRE"),
        #[cfg(not(all(feature = "builtin", feature = "llamacpp")))]
        _ => refuse(
            "this build lacks the feature for that embedder: `builtin` or `llamacpp`, as the \
             `backend` is named",
        ),
    }
}

/// A long text is embedded in pieces, which count by their length.
pub(crate) fn vectors(
    embedder: &dyn Embedder,
    texts: &[String],
    cx: &Context,
) -> Result<Vec<Vector>, GateError> {
    let mut vectors = Vec::with_capacity(texts.len());
    for batch in texts.chunks(TEXTS_AT_ONCE) {
        cx.checkpoint(vectors.len() as u64, texts.len() as u64)?;

        let split = Vec::from_iter(batch.iter().map(|text| pieces(text, LONGEST_PIECE)));
        let asked = split.concat();
        let given = embedder.embed(&asked)?;
        if given.len() != asked.len() || given.array_windows().any(|[a, b]| a.len() != b.len()) {
            return Err(unusable("gave vectors of the wrong number or size"));
        }

        let mut given = given.into_iter();
        for pieces in &split {
            let Some(vector) = Vector::of(&combine(pieces, given.by_ref())) else {
                let why = "gave a vector of zeros, which cannot tell sentences apart";
                return Err(unusable(why));
            };
            vectors.push(vector);
        }
    }
    Ok(vectors)
}

fn unusable(why: &str) -> GateError {
    GateError::Unavailable(format!("the embedder {why}"))
}

/// As few pieces as will fit, of about equal length, cut at a space where there is one. With at
/// most 1,000 characters, a text of 1,200 gives two of about 600.
fn pieces(text: &str, longest: usize) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut rest = text;
    while let length = rest.chars().count()
        && length > longest
    {
        let share = length / length.div_ceil(longest);
        let end: usize = rest.chars().take(share).map(char::len_utf8).sum();
        let (candidate, _) = rest.split_at(end);
        let cut = match candidate.rfind(char::is_whitespace) {
            Some(space) if space > end / 2 => space,
            _ => end,
        };

        let (piece, after) = rest.split_at(cut);
        pieces.push(piece);
        rest = after;
    }
    pieces.push(rest);
    pieces
}

/// The sum of the pieces' directions, each weighted by its length. It takes one vector a piece.
fn combine(pieces: &[&str], vectors: impl IntoIterator<Item = Vec<f32>>) -> Vec<f32> {
    let mut sums = Vec::new();
    for (piece, vector) in pieces.iter().zip(vectors) {
        let norm = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
        let scale = piece.len().max(1) as f32 / norm;

        sums.resize(vector.len(), 0.0);
        for (sum, value) in sums.iter_mut().zip(vector) {
            *sum += value * scale;
        }
    }
    sums
}
