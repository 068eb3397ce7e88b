use std::path::PathBuf;

use gate_core::Scope;
use serde::{Deserialize, Serialize};

use crate::{Call, judge::Subject, places::Places};

/// What a caller's file system says of a call's paths. A server needs it to see through links, since it opens no path.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Surroundings(pub(crate) Places);

impl Surroundings {
    /// Looks at this machine. `protected` are its files that a call must not change unasked.
    pub fn of(call: &Call, scope: &Scope, protected: Vec<PathBuf>) -> Self {
        Self(Places { protected, ..Places::look_up(scope, call, Subject::of(call).paths()) })
    }
}
