use std::time::{Duration, Instant};

use gate_core::GateError;
use gate_events::tokens::Role;
use gate_http::{Address, Key, ureq::Agent};
use serde::de::IgnoredAny;

use crate::exchange::Request;

const TIMEOUT: Duration = Duration::from_secs(10);
/// A warning is not worth a longer delay.
const PROBE_TIMEOUT: Duration = Duration::from_millis(500);

/// A server, and a token for it. Its clones share their connections.
#[derive(Debug, Clone)]
#[must_use]
pub struct Client {
    pub(crate) address: Address,
    pub(crate) token: Key,
    pub(crate) agent: Agent,
    pub(crate) timeout: Duration,
    pub(crate) deadline: Option<Instant>,
}

impl Client {
    /// The variable that [`from_environment`](Self::from_environment) reads.
    pub const TOKEN_VARIABLE: &str = "GATE_TOKEN";

    /// A client with the token in `GATE_TOKEN`.
    pub fn from_environment(url: &str) -> Result<Self, GateError> {
        Self::new(url, Key::from_environment(Self::TOKEN_VARIABLE).reveal())
    }

    /// A client with a token from elsewhere. Nothing is sent yet.
    pub fn new(url: &str, token: &str) -> Result<Self, GateError> {
        let address = address(url)?;
        let token = Key::new(token);
        if !token.is_usable() {
            let fault = if token.reveal().is_empty() {
                "is missing"
            } else {
                "holds a character that no token has"
            };
            let variable = Self::TOKEN_VARIABLE;
            return Err(GateError::Setting(format!(
                "the token for the server at {address} {fault}; set {variable}"
            )));
        }
        Ok(Self {
            agent: address.agent(),
            address,
            token,
            timeout: TIMEOUT,
            deadline: None,
        })
    }

    /// Refuses a URL that [`new`](Self::new) would refuse.
    pub fn validate_url(url: &str) -> Result<(), GateError> {
        address(url).map(drop)
    }

    /// Sets how long the server has to answer, in place of 10 seconds. An upload gets a second more
    /// for each MiB.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Has every request end by then.
    pub fn deadline(self, deadline: Instant) -> Self {
        Self {
            deadline: Some(deadline),
            ..self
        }
    }

    /// Whether the token crosses a network in clear.
    pub fn is_exposed(&self) -> bool {
        self.address.is_exposed()
    }

    /// Succeeds if the server is there and accepts the token.
    pub async fn reach(&self) -> Result<(), GateError> {
        self.send::<Vec<IgnoredAny>>(Request::get("/gates")).await?;
        Ok(())
    }

    /// The role of a named token. The server records what such a token does under its name, and no
    /// other.
    pub fn named_role(&self) -> Option<Role> {
        Role::of_token(self.token.reveal())
    }

    /// Whether the token is known to answer requests. The server is asked only about one that gate
    /// did not make.
    pub async fn can_approve(&self) -> bool {
        if let Some(role) = self.named_role() {
            return role >= Role::Approver;
        }
        match self.token.reveal().split_once('-') {
            Some(("operator", _)) => true,
            Some(("agent", _)) => false,
            _ => {
                let empty_stream = Request::get("/sessions/__ready__/events?limit=1");
                self.clone()
                    .timeout(PROBE_TIMEOUT)
                    .send::<Vec<IgnoredAny>>(empty_stream)
                    .await
                    .is_ok()
            }
        }
    }
}

fn address(url: &str) -> Result<Address, GateError> {
    Address::parse(url).map_err(|error| GateError::Setting(format!("the URL in `server` {error}")))
}
