//! An input's text, within its limit.

use std::fmt::Display;

use gate_core::{Artifact, GateError};
use gate_values::text;

#[derive(Debug)]
pub(crate) struct File {
    pub name: String,
    pub text: String,
}

impl File {
    pub fn manifest(artifact: &Artifact) -> Result<Self, GateError> {
        Self::read(artifact, 256 << 20)
    }

    pub fn snapshot(artifact: &Artifact) -> Result<Self, GateError> {
        Self::read(artifact, 1 << 30)
    }

    pub fn profile(artifact: &Artifact) -> Result<Self, GateError> {
        Self::read(artifact, 1 << 20)
    }

    fn read(artifact: &Artifact, limit: u64) -> Result<Self, GateError> {
        let name = artifact.name().to_owned();
        match text::decode(&artifact.read(limit)?) {
            Ok(text) => Ok(Self {
                name,
                text: text.into_owned(),
            }),
            Err(error) => Err(GateError::Input(format!("{name}: {error}"))),
        }
    }

    pub fn refused(&self, why: impl Display) -> GateError {
        GateError::Input(format!("{}: {why}", self.name))
    }
}
