use std::{error::Error, fmt::Display, fs, path::Path};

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
        let tokenizer = folder.join("tokenizer.json");
        let json = fs::read(&tokenizer).map_err(|error| cannot_load(&tokenizer, error))?;
        let Some(words) = WordPiece::read(&json) else {
            let why = "it is not BERT's; serve this model, and use `llamacpp`";
            return Err(cannot_load(&tokenizer, why));
        };

        let mut weights = folder.join("onnx/model.onnx");
        if !weights.exists() {
            weights = folder.join("model.onnx");
        }
        // Without prepacking, each text pays a fifth of its time to lay the weights out again.
        let model = ModelOptions::with_all_ops()
            .prepack_weights(true)
            .load_file(&weights)
            .map_err(|error| cannot_load(&weights, error))?;
        Ok(Self { model, words })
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

        let output = *self.model.output_ids().first().ok_or("it has no output")?;
        let [states] = self.model.run_n(inputs, [output], None)?;
        let ([_, _, width], states) = states.into_shape_vec::<f32, 3>()?;

        // The sum of the tokens' states has the direction of their mean.
        let mut sums = vec![0.0; width];
        for token in states.chunks(width.max(1)) {
            for (sum, value) in sums.iter_mut().zip(token) {
                *sum += value;
            }
        }
        Ok(sums)
    }
}

fn cannot_load(path: &Path, why: impl Display) -> GateError {
    GateError::Unavailable(format!("cannot load {}: {why}", path.display()))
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
