//! Who may verify: the baseline, and the runtimes that were admitted as they are defined now.

use gate_core::{Context, Digest, GateError, did_you_mean};
use serde::{Deserialize, Serialize};

use super::Verdicts;
use crate::name::quoted;

/// A way to run a verifier.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Runtime {
    /// `baseline`, or the name that the settings give it.
    pub name: String,
    /// Its model family, in lower case, if known.
    pub family: Option<String>,
    /// The digest of all that decides its answers, such as its command and script, or its server
    /// and model.
    pub definition: Digest,
}

impl Runtime {
    /// A blank `family` is an unknown one.
    pub fn new(name: impl Into<String>, family: Option<&str>, definition: Digest) -> Self {
        Self {
            name: name.into(),
            family: self::family(family),
            definition,
        }
    }

    /// Whether both families are known, and differ.
    pub(super) fn is_of_other_family(&self, builder: Option<&str>) -> bool {
        self.family
            .as_deref()
            .zip(builder)
            .is_some_and(|(own, builder)| own != builder)
    }
}

pub(super) fn family(name: Option<&str>) -> Option<String> {
    name.map(|name| name.trim().to_lowercase())
        .filter(|name| !name.is_empty())
}

/// The runtimes that a user has defined.
#[derive(Debug, Clone)]
pub struct Runtimes {
    baseline: Runtime,
    others: Vec<Runtime>,
}

impl Runtimes {
    /// The baseline needs no admission. The others do.
    pub fn new(baseline: Runtime, others: Vec<Runtime>) -> Self {
        Self { baseline, others }
    }

    pub(super) fn baseline(&self) -> &Runtime {
        &self.baseline
    }

    /// The runtime that is asked for, if it may verify. By default: an admitted one of another
    /// family than the builder's, else the baseline.
    pub async fn choose(
        &self,
        cx: &Context,
        asked: Option<&str>,
        builder: Option<&str>,
    ) -> Result<&Runtime, GateError> {
        let verdicts = Verdicts::read(cx).await?;
        let Some(asked) = asked else {
            let fits = |runtime: &&Runtime| {
                runtime.is_of_other_family(builder)
                    && self.disqualification(runtime, &verdicts).is_none()
            };
            return Ok(self.all().find(fits).unwrap_or(&self.baseline));
        };
        let runtime = self.named(asked)?;
        match self.disqualification(runtime, &verdicts) {
            None => Ok(runtime),
            Some(why) => Err(GateError::Setting(format!(
                "`{asked}` {why}; run `gate verify admit {}`",
                quoted(asked)
            ))),
        }
    }

    /// The runtime with this name, if it can be tested against the baseline.
    pub(super) fn candidate(&self, name: &str) -> Result<&Runtime, GateError> {
        let runtime = self.named(name)?;
        let fault = if *runtime == self.baseline {
            "is what the others are compared with, and needs no admission"
        } else if runtime.definition == self.baseline.definition {
            "is the baseline under another name"
        } else if runtime.family.is_none() {
            "needs its model `family`"
        } else if self.baseline.family.is_none() {
            "cannot be compared with a baseline that has no `family`"
        } else {
            return Ok(runtime);
        };
        Err(GateError::Setting(format!("`{name}` {fault}")))
    }

    fn named(&self, name: &str) -> Result<&Runtime, GateError> {
        self.all()
            .find(|runtime| runtime.name == name)
            .ok_or_else(|| {
                let hint = did_you_mean(name, self.all().map(|runtime| runtime.name.as_str()));
                GateError::Setting(format!("there is no runtime `{name}`; {hint}"))
            })
    }

    /// Why a runtime may not verify, if it may not.
    fn disqualification(&self, runtime: &Runtime, verdicts: &Verdicts) -> Option<&'static str> {
        if *runtime == self.baseline {
            return None;
        }
        match verdicts.admissions.get(&runtime.name) {
            None => Some("has not been admitted"),
            Some(tested) if tested.runtime != *runtime => Some("has changed since it was tested"),
            Some(tested) if !tested.admitted => Some("failed its admission"),
            Some(_) => None,
        }
    }

    fn all(&self) -> impl Iterator<Item = &Runtime> {
        std::iter::once(&self.baseline).chain(&self.others)
    }
}
