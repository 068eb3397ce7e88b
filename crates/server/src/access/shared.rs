//! The two tokens that a server is started with.

use gate_core::Digest;
use gate_events::tokens::Role;

const SHORTEST: usize = 16;
const AGENTS: &str = "agent-";

/// The operator's and the agents' shared tokens. Unlike [named](super::named) ones, they do not say
/// who holds them.
///
/// Only their digests are kept and compared, so the time that a comparison takes says nothing of a
/// token.
#[derive(Clone)]
pub struct Tokens {
    operator: Digest,
    agent: Digest,
}

/// Why a token cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TokenError {
    /// It could be guessed, or could not stand in a header.
    #[error("a token needs at least {SHORTEST} characters, all of them visible ASCII")]
    Unfit,
    /// The agent would be an operator.
    #[error("the agents' token must differ from the operator's")]
    Same,
    /// Every agent would be an operator.
    #[error("this is an agents' token, and the operator's is needed")]
    Agents,
    /// It would gain a role, and outlive its revocation.
    #[error("this is a named token, which cannot also be a server's shared one")]
    Named,
    /// The system has no source of randomness.
    #[error("cannot generate a token: {0}")]
    Random(String),
}

impl Tokens {
    /// The operator's token, and the agents' token that is [derived](Self::derive_agent) from it.
    pub fn new(operator: &str) -> Result<Self, TokenError> {
        if is_derived(operator) {
            return Err(TokenError::Agents);
        }
        Ok(Self {
            operator: digest(operator)?,
            agent: digest(&Self::derive_agent(operator))?,
        })
    }

    /// Replaces the agents' token, so that it can be changed alone.
    pub fn with_agent(self, agent: &str) -> Result<Self, TokenError> {
        let agent = digest(agent)?;
        if agent == self.operator {
            Err(TokenError::Same)
        } else {
            Ok(Self { agent, ..self })
        }
    }

    /// A new operator's token, of 256 random bits.
    pub fn generate() -> Result<String, TokenError> {
        Ok(format!("operator-{}", random()?))
    }

    /// The agents' token that goes with an operator's, the same on every server. It does not reveal
    /// the other.
    pub fn derive_agent(operator: &str) -> String {
        format!(
            "{AGENTS}{}",
            Digest::of(operator).chain("the agents' token")
        )
    }

    pub(super) fn role(&self, token: Digest) -> Option<Role> {
        if token == self.operator {
            return Some(Role::Operator);
        }
        (token == self.agent).then_some(Role::Agent)
    }
}

/// Whether it has the shape that [`Tokens::derive_agent`] gives.
fn is_derived(token: &str) -> bool {
    token
        .strip_prefix(AGENTS)
        .is_some_and(|rest| rest.parse::<Digest>().is_ok())
}

/// 256 random bits.
pub(super) fn random() -> Result<Digest, TokenError> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| TokenError::Random(error.to_string()))?;
    Ok(Digest::from(bytes))
}

fn digest(token: &str) -> Result<Digest, TokenError> {
    if Role::of_token(token).is_some() {
        return Err(TokenError::Named);
    }
    let is_fit = token.len() >= SHORTEST && token.bytes().all(|byte| byte.is_ascii_graphic());
    if !is_fit {
        return Err(TokenError::Unfit);
    }
    Ok(Digest::of(token))
}
