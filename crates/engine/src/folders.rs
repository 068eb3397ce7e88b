use gate_core::{Context, GateError, Inputs};

/// Replaces each folder with its files, so that a record holds the files, and a replay needs no folder.
pub(crate) async fn opened(
    inputs: &Inputs,
    folders: &'static [&str],
    cx: &Context,
) -> Result<Inputs, GateError> {
    let inputs = inputs.clone();
    if folders.is_empty() {
        return Ok(inputs);
    }
    cx.blocking(move |_| {
        inputs
            .iter()
            .try_fold(Inputs::new(), |opened, (input, artifact)| {
                let files = if folders.contains(&input) {
                    artifact.files()?
                } else {
                    vec![artifact.clone()]
                };
                Ok(files
                    .into_iter()
                    .fold(opened, |opened, file| opened.with(input, file)))
            })
    })
    .await
}
