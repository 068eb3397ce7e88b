use std::sync::Arc;

use gate_core::{Context, DynGate, GateError, Inputs};

/// In the inputs that take folders, replaces each folder with its files. A record then holds the
/// files, and a replay needs no folder.
pub(crate) async fn expand(
    inputs: Inputs,
    gate: &Arc<dyn DynGate>,
    cx: &Context,
) -> Result<Inputs, GateError> {
    let folder_inputs = gate.about().folders;
    if folder_inputs.is_empty() {
        return Ok(inputs);
    }

    let gate = Arc::clone(gate);
    cx.blocking(move |_| {
        let mut expanded = Inputs::new();
        for (input, artifact) in inputs.iter() {
            if folder_inputs.contains(&input) {
                for file in gate.files_dyn(artifact)? {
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
