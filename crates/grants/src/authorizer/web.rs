//! Rules on the host of a URL.

use std::net::Ipv4Addr;

use super::{Authorizer, Cover, Gap, Hit};
use crate::{Call, Grant, Suggestion};

impl<'a> Authorizer<'a> {
    pub(super) fn cover_urls(&self) -> Vec<Cover<'a>> {
        let grants = self.grants_of_call();
        let urls = self.parsed.call.urls();
        urls.into_iter()
            .map(|url| self.cover_url(url, &grants))
            .collect()
    }

    fn cover_url(&self, url: &str, grants: &[&'a Grant]) -> Cover<'a> {
        let host = host(url);
        let is_granted =
            |domain: &String| host.as_ref().is_some_and(|host| is_named_by(host, domain));
        let covering = grants
            .iter()
            .find(|grant| grant.terms.domain.as_ref().is_none_or(is_granted));
        if let Some(grant) = covering {
            return Ok(grant);
        }

        let Some(host) = host else {
            let why = format!("the host of `{url}` is not plain");
            return Err(Gap::ungranted(why, None));
        };
        let why = format!("no grant of `{}` covers {host}", self.parsed.call.tool);
        let suggestion = Suggestion {
            domain: Some(host),
            ..Suggestion::default()
        };
        Err(Gap::ungranted(why, Some(suggestion)))
    }
}

/// A deny rule on a domain holds for its sub-domains too.
pub(super) fn hit(call: &Call, domain: &str) -> Hit {
    let hit = |url: &str| match host(url) {
        Some(host) if is_named_by(&host, domain) || is_named_by(&host, &format!("*.{domain}")) => {
            Hit::Yes
        }
        Some(_) => Hit::No,
        None => Hit::Maybe,
    };
    call.urls().into_iter().map(hit).max().unwrap_or(Hit::Maybe)
}

/// `a.b.org` is named by `a.b.org` and by `*.b.org`.
fn is_named_by(host: &str, domain: &str) -> bool {
    match domain.strip_prefix('*') {
        Some(ending) => host.ends_with(ending),
        None => host == domain,
    }
}

/// Only a host that every parser of URLs reads alike. `https://a.com\@b.com` and `http://0x7f.1`
/// have none.
pub(crate) fn host(url: &str) -> Option<String> {
    let url = url.trim().to_ascii_lowercase();
    let rest = url
        .strip_prefix("https://")
        .or(url.strip_prefix("http://"))?;
    let authority = rest.split(['/', '?', '#']).next()?;
    let (name, port) = authority.split_once(':').unwrap_or((authority, ""));
    let name = name.strip_suffix('.').unwrap_or(name);
    let is_label = |label: &str| {
        !label.is_empty()
            && label
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    };
    let is_number = name
        .rsplit('.')
        .next()?
        .starts_with(|c: char| c.is_ascii_digit());
    let is_plain = name.split('.').all(is_label)
        && port.chars().all(|c| c.is_ascii_digit())
        && (!is_number || name.parse::<Ipv4Addr>().is_ok());
    is_plain.then(|| name.to_owned())
}
