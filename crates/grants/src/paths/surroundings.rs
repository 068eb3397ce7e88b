use gate_core::Scope;
use serde::{Deserialize, Serialize};

use super::ResolvedPaths;
use crate::{Call, GrantsConfig, authorizer::ParsedCall, programs::Programs};

/// What a caller's file system says of a call's paths. A server needs it to see through links,
/// since it opens no path.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Surroundings(pub(crate) ResolvedPaths);

impl Surroundings {
    /// Looks at this machine, with this machine's settings.
    pub fn of(call: &Call, scope: &Scope, config: &GrantsConfig) -> Self {
        let parsed = ParsedCall::of(call, &Programs::new(config));
        Self(ResolvedPaths {
            protected: config.protected.clone(),
            ..ResolvedPaths::look_up(scope, &parsed, config)
        })
    }
}
