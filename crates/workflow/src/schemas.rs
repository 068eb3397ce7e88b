//! A stage's JSON Schemas: those that cannot be used, found before it has spent its time on an
//! answer, and the one that a model's reply is held to.

use gate_core::{Artifact, Context, DynGate, GateError, Inputs, Mode};
use serde_json::{Map, Value};

use crate::{
    Runner,
    runner::Artifacts,
    workflow::{Mistakes, Stage, Work},
};

/// The engine's gate for JSON Schemas, and the input that takes the schema.
const SCHEMA: &str = "schema";

impl Runner<'_> {
    /// Compiles the schemas of prompts and of `schema` gates, if the engine has that gate.
    pub(crate) async fn compile_schemas(
        &self,
        stages: &[&Stage],
        inputs: &Artifacts,
        mistakes: &mut Mistakes,
    ) {
        let Ok(gate) = self.engine.registry().get(SCHEMA) else {
            return;
        };

        for stage in stages {
            if let Work::Prompt {
                schema: Some(schema),
                ..
            } = &stage.work
            {
                let name = format!("of `{}`", stage.name);
                let artifact = Artifact::from_bytes(name, schema.value.to_string());
                mistakes.ok_or_add(schema.line, compile(gate.as_ref(), artifact).await);
            }

            for entry in stage.gates.iter().filter(|entry| entry.gate == SCHEMA) {
                for (_, name) in entry.inputs.iter().filter(|(input, _)| input == SCHEMA) {
                    if let Some(schema) = self.known_before_the_run(&name.value, inputs) {
                        mistakes.ok_or_add(name.line, compile(gate.as_ref(), schema).await);
                    }
                }
            }
        }
    }

    /// The stage's schema, as narrowed by each armed gate that will judge the reply. A gate that
    /// only watches changes nothing.
    pub(crate) fn reply_schema(
        &self,
        schema: &Value,
        stage: &Stage,
        artifacts: &Artifacts,
    ) -> Value {
        let mut schema = schema.clone();
        for entry in &stage.gates {
            if let Ok(gate) = self.engine.registry().get(&entry.gate)
                && let Some(arming) = gate.about().arming
                && let Some(narrow) = arming.narrow_schema
                && !matches!(entry.mode, Some(Mode::Shadow | Mode::Off))
                && let Some(name) = entry.input(arming.source)
            {
                let source = artifacts.get(name).cloned();
                narrow(
                    &mut schema,
                    &source.unwrap_or_else(|| self.workflow.file(name)),
                );
            }
        }
        schema
    }

    /// The input or file of this name, unless a stage produces or writes it.
    fn known_before_the_run(&self, name: &String, inputs: &Artifacts) -> Option<Artifact> {
        let makes_it =
            |stage: &Stage| stage.produces.as_ref() == Some(name) || stage.writes.contains(name);
        if self.workflow.stages.iter().any(makes_it) {
            return None;
        }
        if let Some(input) = inputs.get(name) {
            return Some(input.clone());
        }
        let path = self.workflow.folder.join(name);
        path.exists().then(|| Artifact::from_path(path).named(name))
    }
}

/// Whatever the document, only the schema can make the check an error.
async fn compile(gate: &dyn DynGate, schema: Artifact) -> Result<(), GateError> {
    let probe = Artifact::from_bytes("probe", "null");
    let inputs = Inputs::from_iter([(SCHEMA, schema), ("artifact", probe)]);
    gate.check_dyn(inputs, &Map::new(), &Context::new()).await?;
    Ok(())
}
