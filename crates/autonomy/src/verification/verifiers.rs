//! Chooses a verifier for a brief, and has the host ask it.

use std::path::Path;

use gate_core::{Change, Context, GateError};

use super::{
    AdmissionTest, Brief, Case, Definition, Definitions, Method, Reply, Runtime, Runtimes,
    Verification,
};

const BASELINE: &str = "baseline";

/// Every verifier that could be asked.
#[derive(Debug, Clone)]
pub struct Verifiers {
    /// The baseline first.
    all: Vec<Verifier>,
    runtimes: Runtimes,
    builder: Option<String>,
}

/// A verifier, ready to be asked.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Verifier {
    /// What the log records of it.
    pub runtime: Runtime,
    /// How to ask it.
    pub method: Method,
}

/// A verifier's reply to a brief, not yet recorded.
#[derive(Debug, Clone)]
pub struct Response {
    brief: Brief,
    runtime: Runtime,
    reply: Reply,
}

impl Verifiers {
    /// Fails if there is no verifier, or if a definition is incomplete.
    pub fn new(definitions: &Definitions) -> Result<Self, GateError> {
        if !definitions.baseline.names_a_verifier() && definitions.chat.is_none() {
            return Err(GateError::Setting(
                "no verifier is set: give its command after `--`, or set `run` in [verify], or a \
                 model in [chat]"
                    .to_owned(),
            ));
        }
        let baseline = Verifier::new(BASELINE, &definitions.baseline, definitions)?;

        let mut all = Vec::new();
        for (name, definition) in &definitions.runtimes {
            if name == BASELINE {
                return Err(GateError::Setting(format!(
                    "the keys of [verify] itself define `{BASELINE}`; give this runtime another \
                     name"
                )));
            }
            if !definition.names_a_verifier() {
                return Err(GateError::Setting(format!(
                    "[verify.runtimes.{name}] needs `run`, `model` or `url`"
                )));
            }
            all.push(Verifier::new(name, definition, definitions)?);
        }

        let others = all.iter().map(|other| other.runtime.clone()).collect();
        let runtimes = Runtimes::new(baseline.runtime.clone(), others);
        all.insert(0, baseline);
        let builder = definitions
            .builder
            .clone()
            .or(definitions.baseline.family.clone());
        Ok(Self {
            all,
            runtimes,
            builder,
        })
    }

    /// The baseline, then the others by name.
    pub fn iter(&self) -> impl Iterator<Item = &Verifier> {
        self.all.iter()
    }

    /// Has `ask` put a brief to the runtime with this name, or else to the best one that [may
    /// verify](Runtimes::choose).
    pub async fn verify<E: From<GateError>>(
        &self,
        cx: &Context,
        brief: Brief,
        runtime: Option<&str>,
        ask: impl AsyncFnOnce(&Verifier, &Brief) -> Result<Reply, E>,
    ) -> Result<Response, E> {
        let brief = brief.built_by(self.builder.as_deref());
        let runtime = self.runtimes.choose(cx, runtime, brief.builder()).await?;
        let reply = ask(self.get(runtime)?, &brief).await?;
        Ok(Response {
            brief,
            runtime: runtime.clone(),
            reply,
        })
    }

    /// The test of a runtime against the baseline: on the cases of a folder, or on the built-in
    /// ones.
    pub fn admission_test(
        &self,
        runtime: &str,
        cases: Option<&Path>,
    ) -> Result<AdmissionTest<'_>, GateError> {
        let candidate = self.runtimes.candidate(runtime)?;
        let cases = match cases {
            Some(folder) => Case::read_all(folder)?,
            None => Case::canonical()?,
        };
        Ok(AdmissionTest {
            baseline: self.get(self.runtimes.baseline())?,
            candidate: self.get(candidate)?,
            cases,
        })
    }

    fn get(&self, runtime: &Runtime) -> Result<&Verifier, GateError> {
        self.iter()
            .find(|verifier| verifier.runtime == *runtime)
            .ok_or_else(|| GateError::Setting("the runtime is not defined".to_owned()))
    }
}

impl Verifier {
    fn new(name: &str, definition: &Definition, all: &Definitions) -> Result<Self, GateError> {
        let method = definition
            .method(all.chat.as_ref(), &all.folder)
            .map_err(|why| GateError::Setting(format!("the verifier `{name}`: {why}")))?;
        let runtime = Runtime::new(name, definition.family.as_deref(), method.digest()?);
        Ok(Self { runtime, method })
    }
}

impl Response {
    /// Records the verdict in a session that has done nothing else.
    pub async fn record(
        &self,
        cx: Context,
        session: &str,
    ) -> Result<Change<Verification>, GateError> {
        super::record(cx, &self.brief, &self.runtime, session, &self.reply).await
    }
}
