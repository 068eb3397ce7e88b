//! GET, and no other method.

use std::{sync::Arc, time::Duration};

use serde_json::Value;
use ureq::{
    Agent,
    http::Uri,
    tls::{RootCerts, TlsConfig},
};

use crate::DolibarrError;

const API: &str = "/api/index.php";
const MOST_BYTES: u64 = 1 << 30;
const MOST_RETRIES: u32 = 5;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// Taking a key such as `1` out of a reply would corrupt the books.
const SHORTEST_SECRET: usize = 8;

pub(super) struct Api {
    base: String,
    key: String,
    agent: Agent,
    /// Whether the key crosses a network in clear.
    pub is_exposed: bool,
}

pub(super) enum Reply {
    Found(Value),
    /// 404, which is also how some lists say that they are empty.
    Nothing,
    /// 501: the route's module is switched off.
    Disabled,
}

impl Api {
    /// `url` may be Dolibarr's root, or its API's.
    pub fn new(url: &str, key: &str) -> Result<Self, DolibarrError> {
        let refuse = |why: &str| DolibarrError::Setting(why.to_owned());
        let (url, key) = (url.trim().trim_end_matches('/'), key.trim());
        let uri = url.parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let uri = uri.ok_or_else(|| refuse("the URL must be like https://erp.example.com"))?;
        if url.contains(['?', '#']) || uri.authority().is_some_and(|authority| authority.as_str().contains('@')) {
            return Err(refuse("the URL may hold no password or query; the key comes from the environment"));
        }
        if key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(refuse("the API key is empty, or holds a space or a character that no key has"));
        }
        let root = ["/explorer", "/index.php", "/api"]
            .iter()
            .fold(url, |url, end| url.strip_suffix(end).filter(|rest| !rest.ends_with('/')).unwrap_or(url));
        let host = uri.host().unwrap_or_default();
        let is_local =
            host == "localhost" || host == "[::1]" || host.parse().is_ok_and(|ip: std::net::Ipv4Addr| ip.is_loopback());
        Ok(Self {
            base: format!("{root}{API}"),
            key: key.to_owned(),
            agent: agent(is_local),
            is_exposed: !is_local && uri.scheme_str() == Some("http"),
        })
    }

    pub fn get(&self, path: &str) -> Result<Reply, DolibarrError> {
        let mut retries = 0;
        loop {
            let (status, asked_pause, text) = self.send(path).map_err(|cause| self.fault(path, &cause.to_string()))?;
            let text = if self.key.len() < SHORTEST_SECRET { text } else { self.redact(&text) };
            let json = serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}'));
            let advice = match status {
                200 => {
                    let refuse =
                        |_| self.fault(path, "the reply is not JSON; is this Dolibarr, with its API module on?");
                    return json.map(Reply::Found).map_err(refuse);
                }
                404 => return Ok(Reply::Nothing),
                501 => return Ok(Reply::Disabled),
                429 | 502..=504 if retries < MOST_RETRIES => {
                    std::thread::sleep(asked_pause.unwrap_or(FIRST_PAUSE * 2_u32.pow(retries)).min(LONGEST_PAUSE));
                    retries += 1;
                    continue;
                }
                300..=399 => "; a redirect is not followed, since the key would go with it: give the final URL",
                401 => "; check the API key, and its user's rights",
                403 => "; give the key's user the right to read this",
                _ => "",
            };
            let said = json.as_ref().ok().and_then(|json| json.pointer("/error/message")?.as_str());
            let said = said.map(|said| format!(" ({:.300})", self.redact(said))).unwrap_or_default();
            return Err(self.fault(path, &format!("the server answered {status}{said}{advice}")));
        }
    }

    /// The status, the pause that the server asks for, and the body.
    fn send(&self, path: &str) -> Result<(u16, Option<Duration>, String), ureq::Error> {
        let request = self.agent.get(format!("{}{path}", self.base));
        let mut response = request.header("DOLAPIKEY", &self.key).header("Accept", "application/json").call()?;
        let pause = response.headers().get("Retry-After").and_then(|seconds| seconds.to_str().ok()?.parse().ok());
        let text = response.body_mut().with_config().limit(MOST_BYTES).lossy_utf8(true).read_to_string()?;
        Ok((response.status().as_u16(), pause.map(Duration::from_secs), text))
    }

    pub fn fault(&self, path: &str, problem: &str) -> DolibarrError {
        DolibarrError::Server { url: format!("{}{path}", self.base), problem: problem.to_owned() }
    }

    /// A server may quote the key, as it is or as JSON escapes it.
    fn redact(&self, text: &str) -> String {
        text.replace(&self.key, "[key]").replace(&self.key.replace('/', "\\/"), "[key]")
    }
}

/// A client that trusts the platform's certificates. No proxy could reach this machine's own loopback.
fn agent(is_local: bool) -> Agent {
    #[allow(deprecated, reason = "ring lacks only post-quantum key exchange, and builds far faster than aws-lc")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(provider)
        .build();
    let config = Agent::config_builder()
        .tls_config(tls)
        .http_status_as_error(false)
        .max_redirects(0)
        .timeout_connect(Some(Duration::from_secs(15)))
        .timeout_global(Some(Duration::from_secs(300)));
    if is_local { config.proxy(None) } else { config }.build().into()
}
