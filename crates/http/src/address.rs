use std::{fmt, net::IpAddr};

use ureq::{Agent, http::Uri};

/// A server's URL, with no final `/`. It holds no password or query, so it can be shown and
/// recorded.
#[derive(Debug, Clone)]
pub struct Address {
    text: String,
    uri: Uri,
}

/// Why a URL cannot be used. The URL is not quoted, since it may hold a secret.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AddressError {
    /// It is not an `http` or `https` URL.
    #[error("must be like https://HOST or http://HOST:PORT")]
    Malformed,
    /// It has a user, a query or a fragment.
    #[error("may hold no password, query or `#`")]
    HoldsSecret,
    /// It has a user, where a query is allowed.
    #[error("may hold no user or password")]
    HoldsUser,
}

impl Address {
    /// Reads a URL as a person gave it.
    pub fn parse(url: &str) -> Result<Self, AddressError> {
        let text = url.trim().trim_end_matches('/');
        let uri = text.parse::<Uri>().map_err(|_| AddressError::Malformed)?;
        let (Some("http" | "https"), Some(authority)) = (uri.scheme_str(), uri.authority()) else {
            return Err(AddressError::Malformed);
        };
        if text.contains(['?', '#']) || has_user(&uri) {
            return Err(AddressError::HoldsSecret);
        }

        // A port that cannot be read would be taken for the default one.
        let has_bad_port = authority.as_str() != authority.host() && authority.port().is_none();
        if authority.host().is_empty() || has_bad_port {
            return Err(AddressError::Malformed);
        }
        Ok(Self {
            text: text.to_owned(),
            uri,
        })
    }

    /// The whole URL.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// What follows the host, or nothing.
    pub fn path(&self) -> &str {
        self.uri.path().trim_end_matches('/')
    }

    /// Whether a key sent there crosses a network in clear.
    pub fn is_exposed(&self) -> bool {
        self.uri.scheme_str() == Some("http") && !is_loopback(&self.uri)
    }

    /// An agent that follows no redirect, since the key would go with it.
    pub fn agent(&self) -> Agent {
        crate::agent(&self.uri, 0)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// A password with a `/` puts the `@` in the path, as in `http://ada:12/34@host`.
/// `https://host/@ada` has no user.
pub(crate) fn has_user(uri: &Uri) -> bool {
    let authority = uri.authority().map_or("", |authority| authority.as_str());
    authority.contains('@') || uri.path().replace("/@", "").contains('@')
}

pub(crate) fn is_loopback(uri: &Uri) -> bool {
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::{
        Address,
        AddressError::{HoldsSecret, Malformed},
    };

    #[test]
    fn a_url_is_exposed_or_not_or_refused() {
        for (url, expected) in [
            (" http://LOCALHOST:1/ ", Ok(false)),
            ("http://[::1]:1", Ok(false)),
            ("https://example.org/@gate", Ok(false)),
            ("http://127.example.org", Ok(true)),
            ("http://ada:secret@example.org", Err(HoldsSecret)),
            ("http://ada:12/34@example.org", Err(HoldsSecret)),
            ("http://example.org/#token=secret", Err(HoldsSecret)),
            ("http://example.org:99999", Err(Malformed)),
            ("example.org:80", Err(Malformed)),
            ("", Err(Malformed)),
        ] {
            assert_eq!(
                Address::parse(url).map(|address| address.is_exposed()),
                expected,
                "{url}"
            );
        }
    }
}
