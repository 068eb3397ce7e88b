//! Named tokens. The log keeps their digests, so they hold on every server of a store.

use std::collections::HashMap;

use gate_core::{
    Change, Context, Digest, GateError, Timestamp,
    log::{Query, StoredEvent},
};
use gate_events::tokens::{Role, STREAM, TokenEvent};
use serde::Serialize;

use super::shared::random;

const LONGEST_NAME: usize = 64;

/// A token in force, without its secret.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Token {
    /// Who or what holds it.
    pub name: String,
    /// What it may do.
    pub role: Role,
    /// When it was made.
    pub created_at: Timestamp,
    /// The actor that made it.
    pub created_by: Option<String>,
}

/// A new token. Its secret is nowhere else.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Created {
    /// Who or what holds it.
    pub name: String,
    /// What it may do.
    pub role: Role,
    /// The secret, to send as a bearer token.
    pub token: String,
}

/// Makes a token. The name of a revoked one can be used again, with the same role for the same
/// sessions.
pub async fn create(cx: Context, name: &str, role: Role) -> Result<Change<Created>, GateError> {
    check_name(name)?;
    if let Some(taken) = Registry::read(&cx).await?.named(name) {
        return Err(GateError::Input(format!(
            "a token named `{}` is in force; revoke it first",
            taken.name
        )));
    }
    let secret = random().map_err(|error| GateError::Unavailable(error.to_string()))?;
    let token = format!("{}{secret}", role.prefix());
    let event = TokenEvent::TokenCreatedEvent {
        name: name.to_owned(),
        role,
        sha256: Digest::of(&token).to_string(),
    };
    let created = Created {
        name: name.to_owned(),
        role,
        token,
    };
    Ok(Change::new(created).event(STREAM, &event, [])?)
}

/// Ends a token.
pub async fn revoke(cx: Context, name: &str) -> Result<Change<Token>, GateError> {
    let registry = Registry::read(&cx).await?;
    let token = registry
        .named(name)
        .ok_or_else(|| GateError::NotFound(format!("no token `{name}` is in force")))?;
    let event = TokenEvent::TokenRevokedEvent {
        name: token.name.clone(),
    };
    Ok(Change::new(token.clone()).event(STREAM, &event, [])?)
}

/// The tokens in force, oldest first.
pub async fn in_force(cx: &Context) -> Result<Vec<Token>, GateError> {
    let registry = Registry::read(cx).await?;
    let mut tokens: Vec<Token> = registry.by_digest.into_values().collect();
    tokens.sort_by(|a, b| (a.created_at, &a.name).cmp(&(b.created_at, &b.name)));
    Ok(tokens)
}

pub(super) fn check_name(name: &str) -> Result<(), GateError> {
    let is_plain = name
        .chars()
        .all(|c| c.is_alphanumeric() || "._@+-".contains(c));
    if is_plain && name.starts_with(char::is_alphanumeric) && name.len() <= LONGEST_NAME {
        return Ok(());
    }
    Err(GateError::Input(format!(
        "a token's name begins with a letter or a digit, may also hold `._@+-`, and has \
         {LONGEST_NAME} bytes at most"
    )))
}

pub(super) fn is_same_name(one: &str, other: &str) -> bool {
    one.to_lowercase() == other.to_lowercase()
}

/// The tokens in force after some events of their stream.
#[derive(Default)]
pub(super) struct Registry {
    by_digest: HashMap<String, Token>,
    /// The `seq` of the last of those events.
    pub(super) seen: u64,
}

impl Registry {
    async fn read(cx: &Context) -> Result<Self, GateError> {
        let mut registry = Self::default();
        for stored in cx.read(Query::stream(STREAM)).await? {
            registry.apply(stored)?;
        }
        Ok(registry)
    }

    /// An event that is not understood is an error, since it may take a token away.
    pub(super) fn apply(&mut self, stored: StoredEvent) -> Result<(), GateError> {
        match stored.event.into_typed()? {
            TokenEvent::TokenCreatedEvent { name, role, sha256 } => {
                let token = Token {
                    name,
                    role,
                    created_at: stored.at,
                    created_by: stored.actor,
                };
                self.by_digest.insert(sha256, token);
            }
            TokenEvent::TokenRevokedEvent { name } => {
                self.by_digest.retain(|_, token| token.name != name)
            }
        }
        self.seen = stored.seq;
        Ok(())
    }

    pub(super) fn get(&self, digest: Digest) -> Option<&Token> {
        self.by_digest.get(&digest.to_string())
    }

    fn named(&self, name: &str) -> Option<&Token> {
        self.by_digest
            .values()
            .find(|token| is_same_name(&token.name, name))
    }
}
