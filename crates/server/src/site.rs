//! Host and Origin, so that a page from elsewhere cannot use a browser to reach the server.

use std::net::IpAddr;

use axum::http::{HeaderMap, StatusCode, header, uri::Authority};

use crate::answer::Problem;

/// The names that the server answers to, besides `localhost` and addresses. Only a name can be rebound by DNS.
#[derive(Debug, Default)]
pub(crate) struct Site(pub(crate) Vec<String>);

impl Site {
    pub(crate) fn admit(&self, headers: &HeaderMap) -> Result<(), Problem> {
        let refuse = |why: &str| Err(Problem::new(StatusCode::FORBIDDEN, why));
        let host = headers
            .get(header::HOST)
            .and_then(|host| host.to_str().ok())
            .and_then(authority);
        let Some(host) = host
            .filter(|host| is_own(host.host()) || self.has(host.host()) || self.has(host.as_str()))
        else {
            return refuse("the Host is not a name of this server; add it with `--allow-host`");
        };
        let Some(origin) = headers.get(header::ORIGIN) else {
            return Ok(());
        };
        let origin = origin
            .to_str()
            .ok()
            .and_then(|origin| origin.split_once("://"));
        // A proxy that rewrites the Host leaves the public name in the Origin.
        match origin.and_then(|(_, rest)| authority(rest)) {
            Some(origin) if origin == host || self.has(origin.as_str()) => Ok(()),
            _ => refuse("requests from another origin are refused"),
        }
    }

    fn has(&self, name: &str) -> bool {
        self.0.iter().any(|known| known.eq_ignore_ascii_case(name))
    }
}

fn authority(text: &str) -> Option<Authority> {
    text.parse().ok().filter(|_| !text.contains('@'))
}

fn is_own(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}
