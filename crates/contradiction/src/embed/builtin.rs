use std::{error::Error, fs, path::Path};

use gate_core::GateError;
use rten::{Model, ModelOptions, Value};

use super::{Embedder, wordpiece::WordPiece};

/// A BERT-like sentence model in ONNX, run in this process and pooled by the mean.
pub(super) struct Builtin {
    model: Model,
    words: WordPiece,
}

impl Builtin {
    pub(super) fn load(folder: &Path) -> Result<Self, GateError> {
        let failed = |path: &Path, why: &dyn std::fmt::Display| {
            GateError::Unavailable(format!("cannot load {}: {why}", path.display()))
        };
        let (tokenizer, nested) = (
            folder.join("tokenizer.json"),
            folder.join("onnx/model.onnx"),
        );
        let weights = if nested.exists() {
            nested
        } else {
            folder.join("model.onnx")
        };
        let json = fs::read(&tokenizer).map_err(|error| failed(&tokenizer, &error))?;
        let words = WordPiece::read(&json).ok_or_else(|| {
            failed(
                &tokenizer,
                &"it is not BERT's; serve this model, and use `llamacpp`",
            )
        })?;
        // Otherwise each text pays a fifth of its time to lay the weights out again.
        Ok(Self {
            model: ModelOptions::with_all_ops()
                .prepack_weights(true)
                .load_file(&weights)
                .map_err(|error| failed(&weights, &error))?,
            words,
        })
    }

    fn run(&self, text: &str) -> Result<Vec<f32>, Box<dyn Error>> {
        let ids = self.words.encode(text);
        let count = ids.len();
        let mut inputs = Vec::new();
        for (name, values) in [
            ("input_ids", ids),
            ("attention_mask", vec![1; count]),
            ("token_type_ids", vec![0; count]),
        ] {
            if let Some(node) = self.model.find_node(name) {
                inputs.push((node, Value::from_shape([1, count], values)?.into()));
            }
        }
        let [states] = self.model.run_n(
            inputs,
            [*self.model.output_ids().first().ok_or("it has no output")?],
            None,
        )?;
        let ([_, _, width], states) = states.into_shape_vec::<f32, 3>()?;
        let mut sum = vec![0.0; width];
        for token in states.chunks(width.max(1)) {
            sum.iter_mut()
                .zip(token)
                .for_each(|(sum, value)| *sum += value);
        }
        Ok(sum)
    }
}

impl Embedder for Builtin {
    fn name(&self) -> String {
        "builtin".to_owned()
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, GateError> {
        let failed = |error| GateError::Unavailable(format!("the model failed: {error}"));
        texts
            .iter()
            .map(|text| self.run(text).map_err(failed))
            .collect()
    }
}
