use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use ureq::{
    Agent, Body,
    config::Config,
    http::{HeaderMap, Response, Uri},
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
            retry_after: retry_after(response.headers()),
            text,
        })
    }
}

/// The pause that a response asks for: in `retry-after-ms`, or in `Retry-After` as seconds or as a
/// date.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| headers.get(name)?.to_str().ok();
    let number = |name: &str| text(name)?.parse::<f64>().ok();

    let milliseconds = number("retry-after-ms");
    if let Some(seconds) = milliseconds.map(|ms| ms / 1000.0).or(number("retry-after")) {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = httpdate::parse_http_date(text("retry-after")?).ok()?;
    date.duration_since(SystemTime::now()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_is_read_in_every_form() {
        let asked = |pairs: &[(&'static str, &str)]| {
            let mut headers = HeaderMap::new();
            for (name, value) in pairs {
                headers.insert(*name, value.parse().unwrap());
            }
            retry_after(&headers).map(|pause| pause.as_millis())
        };
        assert_eq!(asked(&[("retry-after", "1.5")]), Some(1500));
        assert_eq!(
            asked(&[("retry-after", "9"), ("retry-after-ms", "250")]),
            Some(250)
        );
        assert!(asked(&[("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")]) > Some(1_000_000));
        for unusable in ["Sun, 06 Nov 1994 08:49:37 GMT", "-1", "inf", "soon"] {
            assert_eq!(asked(&[("retry-after", unusable)]), None, "{unusable}");
        }
    }
}
