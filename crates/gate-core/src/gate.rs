use std::sync::Arc;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{About, Artifact, Change, Context, GateError, Outcome};

/// A check of some work, made before that work takes effect.
///
/// # Contract
///
/// - **Bad work is a finding; a check that could not be made is an error.** Return [`GateError`]
///   for an unreadable file, a missing key or nothing to check. An error is never a pass.
/// - **Outside facts come through the [`Context`]**: the time, the log, another program's answer.
///   They are recorded with the check, so that a replay reaches the same decision offline.
/// - **A gate never prints and never appends.** It returns events, and the engine commits them.
/// - **Long work goes through [`Context::blocking`]**, and stops when [`Context::checkpoint`] says
///   so.
///
/// Command-line flags, help and the rule reference are generated from the associated types, so
/// their doc comments are the user's manual.
#[async_trait]
pub trait Gate: Send + Sync + 'static {
    /// The settings, each with a default. They are recorded with the check. What looks like a
    /// secret is masked there, and so in a replay too: take secrets from the environment.
    type Config: Serialize + DeserializeOwned + JsonSchema + Send + Sync;

    /// A struct whose fields are [`Artifact`](crate::Artifact), `Option<Artifact>` or
    /// `Vec<Artifact>`.
    type Input: DeserializeOwned + JsonSchema + Send;

    /// An enum with `#[serde(tag = "type")]`, or [`NoEvent`](crate::NoEvent).
    type Event: Serialize + DeserializeOwned + JsonSchema + Send;

    /// The gate's name, version and rules.
    const ABOUT: About;

    /// Checks the input.
    async fn check(
        &self,
        input: Self::Input,
        config: &Self::Config,
        cx: &Context,
    ) -> Result<Outcome<Self::Event>, GateError>;

    /// What to record when a session completes, in the same transaction. It may be called again
    /// after a conflict.
    async fn conclude(&self, _session: &str, _cx: &Context) -> Result<Change, GateError> {
        Ok(Change::new(()))
    }

    /// The keys under which the log indexes an event, so that a later check reads only what could
    /// match.
    fn lookup_keys(_event: &Self::Event) -> Vec<String> {
        Vec::new()
    }

    /// A stream, named like `__this__`, that gets a copy of an event, so that other sessions can
    /// find it.
    fn shared_stream(_event: &Self::Event) -> Option<&'static str> {
        None
    }

    /// The files that an artifact stands for, in an input that [takes folders](About::folders).
    fn files(artifact: &Artifact) -> Result<Vec<Artifact>, GateError> {
        artifact.files()
    }

    /// What to check and record in place of an artifact that may hold secrets. It is applied once,
    /// before the check. [`Context::unredacted`] still gives the original.
    fn redact(artifact: Artifact) -> Result<Artifact, GateError> {
        Ok(artifact)
    }
}

#[async_trait]
impl<G: Gate> Gate for Arc<G> {
    type Config = G::Config;
    type Input = G::Input;
    type Event = G::Event;

    const ABOUT: About = G::ABOUT;

    async fn check(
        &self,
        input: G::Input,
        config: &G::Config,
        cx: &Context,
    ) -> Result<Outcome<G::Event>, GateError> {
        G::check(self, input, config, cx).await
    }

    async fn conclude(&self, session: &str, cx: &Context) -> Result<Change, GateError> {
        G::conclude(self, session, cx).await
    }

    fn lookup_keys(event: &G::Event) -> Vec<String> {
        G::lookup_keys(event)
    }

    fn shared_stream(event: &G::Event) -> Option<&'static str> {
        G::shared_stream(event)
    }

    fn files(artifact: &Artifact) -> Result<Vec<Artifact>, GateError> {
        G::files(artifact)
    }

    fn redact(artifact: Artifact) -> Result<Artifact, GateError> {
        G::redact(artifact)
    }
}

/// The settings of a gate that has none.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub struct NoConfig {}
