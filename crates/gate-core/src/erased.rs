//! The adapter from a typed [`Gate`] to [`DynGate`]. Its generic code is compiled once for each
//! gate, so whatever does not depend on the gate's types is in plain functions.

use async_trait::async_trait;
use serde_json::{Map, Value};

use crate::{
    About, Artifact, Change, Context, Descriptor, Event, Gate, GateError, Inputs, Outcome,
    descriptor::{Schemas, schema},
    did_you_mean,
};

/// The object-safe form of [`Gate`], which every gate has without writing it.
#[async_trait]
pub trait DynGate: Send + Sync + sealed::Sealed {
    /// What the gate declares.
    fn about(&self) -> About;

    /// The declaration with the inputs, settings and schemas. It is built on each call.
    fn descriptor(&self) -> Descriptor;

    /// Validates settings, and returns them with every default filled in.
    fn resolve(&self, settings: &Map<String, Value>) -> Result<Map<String, Value>, GateError>;

    /// [`Gate::files`].
    fn files_dyn(&self, artifact: &Artifact) -> Result<Vec<Artifact>, GateError>;

    /// [`Gate::redact`] on every input.
    fn redact_inputs(&self, inputs: &Inputs) -> Result<Inputs, GateError>;

    /// [`Gate::conclude`].
    async fn conclude_dyn(&self, session: &str, cx: &Context) -> Result<Change, GateError>;

    /// [`Gate::check`] on untyped inputs and settings.
    async fn check_dyn(
        &self,
        inputs: Inputs,
        settings: &Map<String, Value>,
        cx: &Context,
    ) -> Result<Outcome<Event>, GateError>;
}

#[async_trait]
impl<G: Gate> DynGate for G {
    fn about(&self) -> About {
        G::ABOUT
    }

    fn descriptor(&self) -> Descriptor {
        Descriptor::new(G::ABOUT, &Schemas::of::<G>(), schema::<G::Event>())
    }

    fn resolve(&self, settings: &Map<String, Value>) -> Result<Map<String, Value>, GateError> {
        let config = config::<G>(settings)?;
        as_settings(G::ABOUT.name, serde_json::to_value(&config))
    }

    fn files_dyn(&self, artifact: &Artifact) -> Result<Vec<Artifact>, GateError> {
        G::files(artifact)
    }

    fn redact_inputs(&self, inputs: &Inputs) -> Result<Inputs, GateError> {
        redact_each(inputs, G::redact)
    }

    async fn conclude_dyn(&self, session: &str, cx: &Context) -> Result<Change, GateError> {
        self.conclude(session, cx).await
    }

    async fn check_dyn(
        &self,
        inputs: Inputs,
        settings: &Map<String, Value>,
        cx: &Context,
    ) -> Result<Outcome<Event>, GateError> {
        let config = config::<G>(settings)?;
        let input = inputs.typed(&Schemas::of::<G>().shape().inputs)?;

        let outcome = self.check(input, &config, cx).await?;

        let mut events = Vec::new();
        for typed in &outcome.events {
            let mut event = Event::from_typed(typed)?;
            event.keys.append(&mut G::lookup_keys(typed));
            event.shared_stream = G::shared_stream(typed);
            events.push(event);
        }
        Ok(outcome.with_events(events))
    }
}

fn config<G: Gate>(settings: &Map<String, Value>) -> Result<G::Config, GateError> {
    refuse_unknown_settings(G::ABOUT.name, settings, &Schemas::of::<G>())?;
    serde_path_to_error::deserialize(settings).map_err(|error| bad_setting(G::ABOUT.name, error))
}

fn refuse_unknown_settings(
    gate: &str,
    settings: &Map<String, Value>,
    schemas: &Schemas,
) -> Result<(), GateError> {
    for key in settings.keys() {
        let known = schemas
            .shape()
            .settings
            .iter()
            .map(|setting| setting.name.as_str());
        if !known.clone().any(|name| name == key) {
            let hint = did_you_mean(key, known);
            return Err(GateError::Setting(format!(
                "`{gate}` has no setting `{key}`; {hint}"
            )));
        }
    }
    Ok(())
}

fn bad_setting(gate: &str, error: serde_path_to_error::Error<serde_json::Error>) -> GateError {
    let path = error.path();
    let cause = error.inner();
    GateError::Setting(match path.iter().next() {
        Some(_) => format!("setting `{path}` of `{gate}`: {cause}"),
        None => format!("settings of `{gate}`: {cause}"),
    })
}

fn as_settings(
    gate: &str,
    config: serde_json::Result<Value>,
) -> Result<Map<String, Value>, GateError> {
    match config {
        Ok(Value::Object(settings)) => Ok(settings),
        _ => Err(GateError::Setting(format!(
            "the settings of `{gate}` are not a struct"
        ))),
    }
}

fn redact_each(
    inputs: &Inputs,
    redact: fn(Artifact) -> Result<Artifact, GateError>,
) -> Result<Inputs, GateError> {
    let mut redacted = Inputs::new();
    for (name, artifact) in inputs.iter() {
        redacted = redacted.with(name, redact(artifact.clone())?);
    }
    Ok(redacted)
}

mod sealed {
    pub trait Sealed {}

    impl<G: crate::Gate> Sealed for G {}
}
