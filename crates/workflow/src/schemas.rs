//! Finds a JSON Schema that cannot be used, before a stage has spent its time on an answer.

use gate_core::{Artifact, Context, Gate, GateError, NoConfig};
use gate_engine::{SchemaGate, SchemaInput};

use crate::{
    Runner,
    runner::Artifacts,
    workflow::{Mistakes, Stage, Work},
};

impl Runner<'_> {
    /// A schema that a stage produces or `writes` cannot be known yet.
    pub(crate) async fn compile_schemas(
        &self,
        stages: &[&Stage],
        inputs: &Artifacts,
        mistakes: &mut Mistakes,
    ) {
        let is_made = |name: &String| {
            self.workflow
                .stages
                .iter()
                .any(|any| any.produces.as_ref() == Some(name) || any.writes.contains(name))
        };
        for stage in stages {
            if let Work::Prompt {
                schema: Some(schema),
                ..
            } = &stage.work
            {
                let name = format!("of `{}`", stage.name);
                mistakes.or(
                    schema.line,
                    compile(Artifact::from_bytes(name, schema.value.to_string())).await,
                );
            }
            let entries = stage
                .gates
                .iter()
                .filter(|entry| entry.gate == SchemaGate::ABOUT.name);
            for (_, name) in entries
                .flat_map(|entry| &entry.inputs)
                .filter(|(input, _)| input == "schema")
            {
                let path = self.workflow.folder.join(&name.value);
                let file = path
                    .exists()
                    .then(|| Artifact::from_path(path).named(&name.value));
                if let Some(schema) = inputs
                    .get(&name.value)
                    .cloned()
                    .or(file)
                    .filter(|_| !is_made(&name.value))
                {
                    mistakes.or(name.line, compile(schema).await);
                }
            }
        }
    }
}

/// Whatever the document, only the schema can make the check an error.
async fn compile(schema: Artifact) -> Result<(), GateError> {
    let input = SchemaInput::new(schema, Artifact::from_bytes("probe", "null"));
    SchemaGate
        .check(input, &NoConfig {}, &Context::new())
        .await
        .map(drop)
}
