use async_trait::async_trait;
use serde_json::{Map, Value};

use crate::{
    About, Change, Context, Descriptor, Event, Gate, GateError, Inputs, Outcome, descriptor::Shape,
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

    fn redact_inputs(&self, inputs: &Inputs) -> Result<Inputs, GateError> {
        inputs
            .iter()
            .map(|(name, artifact)| Ok((name, G::redact(artifact.clone())?)))
            .collect()
    }

    async fn conclude_dyn(&self, session: &str, cx: &Context) -> Result<Change, GateError> {
        self.conclude(session, cx).await
    }

    fn descriptor(&self) -> Descriptor {
        Descriptor::of::<G>()
    }

    fn resolve(&self, settings: &Map<String, Value>) -> Result<Map<String, Value>, GateError> {
        match serde_json::to_value(config::<G>(settings)?) {
            Ok(Value::Object(resolved)) => Ok(resolved),
            _ => Err(GateError::Setting(format!(
                "the settings of `{}` are not a struct",
                G::ABOUT.name
            ))),
        }
    }

    async fn check_dyn(
        &self,
        inputs: Inputs,
        settings: &Map<String, Value>,
        cx: &Context,
    ) -> Result<Outcome<Event>, GateError> {
        let config = config::<G>(settings)?;
        let input = inputs.typed(&Shape::of::<G>().inputs)?;
        let outcome = self.check(input, &config, cx).await?;
        outcome.try_map_events(|event| {
            Ok(Event {
                shared_stream: G::shared_stream(&event),
                ..Event::from_typed(&event)?.keyed(G::lookup_keys(&event))
            })
        })
    }
}

fn config<G: Gate>(settings: &Map<String, Value>) -> Result<G::Config, GateError> {
    let gate = G::ABOUT.name;
    if !settings.is_empty() {
        let known = &Shape::of::<G>().settings;
        if let Some(key) = settings
            .keys()
            .find(|key| known.iter().all(|setting| setting.name != **key))
        {
            let hint = did_you_mean(key, known.iter().map(|setting| setting.name.as_str()));
            return Err(GateError::Setting(format!(
                "`{gate}` has no setting `{key}`; {hint}"
            )));
        }
    }
    serde_path_to_error::deserialize(settings).map_err(|error| {
        GateError::Setting(match error.path().iter().next() {
            Some(_) => format!("setting `{}` of `{gate}`: {}", error.path(), error.inner()),
            None => format!("settings of `{gate}`: {}", error.inner()),
        })
    })
}

mod sealed {
    pub trait Sealed {}

    impl<G: crate::Gate> Sealed for G {}
}
