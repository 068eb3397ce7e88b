use gate_core::{Context, GateError, Inputs};

/// In the inputs that take folders, replaces each folder with its files. A record then holds the
/// files, and a replay needs no folder.
pub(crate) async fn expand(
    inputs: Inputs,
    folder_inputs: &'static [&str],
    cx: &Context,
) -> Result<Inputs, GateError> {
    if folder_inputs.is_empty() {
        return Ok(inputs);
    }
    cx.blocking(move |_| {
        let mut expanded = Inputs::new();
        for (input, artifact) in inputs.iter() {
            if folder_inputs.contains(&input) {
                for file in artifact.files()? {
                    expanded = expanded.with(input, file);
                }
            } else {
                expanded = expanded.with(input, artifact.clone());
            }
        }
        Ok(expanded)
    })
    .await
}
