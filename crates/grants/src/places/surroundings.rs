use gate_core::Scope;
use serde::{Deserialize, Serialize};

use super::Places;
use crate::{Call, GrantsConfig, judge::Subject, programs::Programs};

/// What a caller's file system says of a call's paths. A server needs it to see through links, since it opens no path.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Surroundings(pub(crate) Places);

impl Surroundings {
    /// Looks at this machine, with this machine's settings.
    pub fn of(call: &Call, scope: &Scope, config: &GrantsConfig) -> Self {
        let subject = Subject::of(call, &Programs::new(config));
        Self(Places {
            protected: config.protected.clone(),
            ..Places::look_up(scope, &subject, config)
        })
    }
}
