use std::{sync::Arc, time::Duration};

use ureq::{
    Agent, Body,
    config::Config,
    http::{Response, Uri},
    tls::{RootCerts, TlsConfig},
};

use crate::address::is_loopback;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

/// An agent for this URL that trusts the platform's certificates, and takes no status for an error.
pub fn agent(uri: &Uri, redirects: u32) -> Agent {
    config(uri, redirects).into()
}

pub(crate) fn config(uri: &Uri, redirects: u32) -> Config {
    #[allow(
        deprecated,
        reason = "ring lacks only post-quantum key exchange, and builds far faster than aws-lc"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(provider)
        .build();

    let mut config = Agent::config_builder()
        .tls_config(tls)
        .http_status_as_error(false)
        .max_redirects(redirects)
        .timeout_connect(Some(CONNECT_TIMEOUT));
    // No proxy could reach this machine's own loopback.
    if is_loopback(uri) {
        config = config.proxy(None);
    }
    config.build()
}

/// A response, read whole.
#[derive(Debug)]
#[non_exhaustive]
pub struct Reply {
    /// The HTTP status.
    pub status: u16,
    /// The pause that the server asks for.
    pub retry_after: Option<Duration>,
    /// The body.
    pub text: String,
}

impl Reply {
    /// Fails if the body is over `most_bytes`.
    pub fn read(mut response: Response<Body>, most_bytes: u64) -> Result<Self, ureq::Error> {
        let text = response
            .body_mut()
            .with_config()
            .limit(most_bytes)
            .lossy_utf8(true)
            .read_to_string()?;
        Ok(Self {
            status: response.status().as_u16(),
            retry_after: retry_after(&response),
            text,
        })
    }
}

/// Only a number of seconds is read, not a date.
fn retry_after(response: &Response<Body>) -> Option<Duration> {
    let header = response.headers().get("Retry-After")?;
    let text = header.to_str().ok()?;
    text.parse().ok().map(Duration::from_secs)
}
