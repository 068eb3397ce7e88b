//! Who is calling, and what they may do.

mod caller;
mod confinement;
mod directory;
pub mod named;
mod owners;
mod shared;
mod sign_on;

use std::time::Duration;

use axum::http::{HeaderMap, StatusCode, header};
use gate_core::Digest;
use gate_events::tokens::Role;

use crate::{answer::Problem, server::State};
pub use caller::Caller;
pub(crate) use confinement::{check_settings, checking_engine};
pub(crate) use directory::Directory;
pub(crate) use owners::Owners;
pub use shared::{TokenError, Tokens};
pub use sign_on::SingleSignOn;

/// Who holds a request's token.
#[derive(Debug)]
pub(crate) struct Identity {
    pub(crate) role: Role,
    /// The person or the agent. A shared token has none.
    pub(crate) name: Option<String>,
    /// As events record it: `ROLE`, `ROLE:TOKEN`, or `ROLE:PERSON/TOKEN` behind a proxy.
    pub(crate) actor: String,
    /// The digest of a named token, which may be revoked while the request lasts.
    revocable: Option<Digest>,
}

/// A shared token needs no read of the store, and a named one needs one.
pub(crate) async fn authenticate(state: &State, headers: &HeaderMap) -> Result<Identity, Problem> {
    let given = bearer(headers).ok_or_else(unauthorized)?;
    let digest = Digest::of(given);
    if let Some(role) = state.tokens.role(digest) {
        return Ok(Identity {
            role,
            name: None,
            actor: role.to_string(),
            revocable: None,
        });
    }
    if Role::of_token(given).is_none() {
        return Err(unauthorized());
    }
    let token = state
        .directory
        .find(&state.engine, digest, Duration::ZERO)
        .await?
        .ok_or_else(unauthorized)?;
    let person = match &state.sign_on {
        Some(proxy) => proxy.person(&token.name, headers)?,
        None => None,
    };
    let actor = match &person {
        Some(person) => format!("{}:{person}/{}", token.role, token.name),
        None => format!("{}:{}", token.role, token.name),
    };
    Ok(Identity {
        role: token.role,
        name: Some(person.unwrap_or(token.name)),
        actor,
        revocable: Some(digest),
    })
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers
        .get(header::AUTHORIZATION)?
        .to_str()
        .ok()?
        .split_once(' ')?;
    scheme
        .eq_ignore_ascii_case("bearer")
        .then_some(token.trim())
}

fn unauthorized() -> Problem {
    Problem::new(
        StatusCode::UNAUTHORIZED,
        "the bearer token is missing, wrong or revoked",
    )
}
