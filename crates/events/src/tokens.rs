//! The named tokens of a store's servers.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The stream of every token that was made or revoked.
pub const STREAM: &str = "__tokens__";

/// The type of [`TokenEvent::TokenCreatedEvent`].
pub const CREATED: &str = "TokenCreatedEvent";
/// The type of [`TokenEvent::TokenRevokedEvent`].
pub const REVOKED: &str = "TokenRevokedEvent";

/// What is recorded of a token. The token itself never is.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type")]
pub enum TokenEvent {
    /// It was made.
    TokenCreatedEvent {
        /// Who or what holds it.
        name: String,
        /// What it may do.
        role: Role,
        /// The SHA-256 of the token, in hexadecimal.
        sha256: String,
    },
    /// It is no longer accepted.
    TokenRevokedEvent {
        /// The name under which it was made.
        name: String,
    },
}

/// What a token may do, from least to most.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Checks in its own sessions, and waits on its own requests.
    Agent,
    /// Also reads the log, and answers the requests of others.
    Approver,
    /// Does everything.
    Operator,
}

impl Role {
    /// Every role, from least to most.
    pub const ALL: [Self; 3] = [Self::Agent, Self::Approver, Self::Operator];

    /// What a named token of this role begins with. The prefix lets a scanner know it for a secret.
    pub fn prefix(self) -> String {
        format!("gate_{self}_")
    }

    /// The role that a text claims, if it has the form of a named token. Only the log says whether
    /// it is one.
    pub fn of_token(token: &str) -> Option<Self> {
        let is_secret =
            |rest: &str| rest.len() == 64 && rest.bytes().all(|byte| byte.is_ascii_hexdigit());
        Self::ALL
            .into_iter()
            .find(|role| token.strip_prefix(&role.prefix()).is_some_and(is_secret))
    }

    /// The role of the token behind an event's `actor`, which is `ROLE` or `ROLE:NAME`. Local work
    /// has none.
    pub fn of_actor(actor: &str) -> Option<Self> {
        actor.split(':').next()?.parse().ok()
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Role {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::ALL
            .into_iter()
            .find(|role| role.to_string() == text)
            .ok_or("a role is agent, approver or operator")
    }
}
