//! Host and Origin, so that a page from elsewhere cannot use a browser to reach the server.

use std::net::IpAddr;

use axum::http::{HeaderMap, HeaderValue, header, uri::Authority};

use crate::answer::Problem;

/// The names that the server answers to, besides `localhost` and addresses. Only a name can be
/// rebound by DNS.
#[derive(Debug, Default)]
pub(crate) struct AllowedHosts(Vec<String>);

impl AllowedHosts {
    pub(crate) fn add(&mut self, name: String) {
        self.0.push(name);
    }

    pub(crate) fn admit(&self, headers: &HeaderMap) -> Result<(), Problem> {
        let host = headers.get(header::HOST).and_then(host_authority);
        let Some(host) = host.filter(|host| self.answers_to(host)) else {
            return Err(Problem::forbidden(
                "the Host is not a name of this server; add it with `--allow-host`",
            ));
        };
        let Some(origin) = headers.get(header::ORIGIN) else {
            return Ok(());
        };
        // A proxy that rewrites the Host leaves the public name in the Origin.
        match origin_authority(origin) {
            Some(origin) if origin == host || self.has(origin.as_str()) => Ok(()),
            _ => Err(Problem::forbidden(
                "requests from another origin are refused",
            )),
        }
    }

    fn answers_to(&self, host: &Authority) -> bool {
        is_local_or_address(host.host()) || self.has(host.host()) || self.has(host.as_str())
    }

    fn has(&self, name: &str) -> bool {
        self.0.iter().any(|known| known.eq_ignore_ascii_case(name))
    }
}

fn host_authority(header: &HeaderValue) -> Option<Authority> {
    authority(header.to_str().ok()?)
}

/// `https://gate.example.org:8443` gives `gate.example.org:8443`.
fn origin_authority(header: &HeaderValue) -> Option<Authority> {
    let (_scheme, rest) = header.to_str().ok()?.split_once("://")?;
    authority(rest)
}

fn authority(text: &str) -> Option<Authority> {
    // A user name could make one host read as another.
    if text.contains('@') {
        return None;
    }
    text.parse().ok()
}

fn is_local_or_address(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}
