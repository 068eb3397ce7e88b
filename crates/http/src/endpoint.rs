use std::fmt;

use ureq::{Agent, http::Uri};

use crate::{Address, AddressError, Cancel, address::has_user};

/// A URL that is requested exactly as it was given. Its path or query may hold a key, so only its
/// origin is shown.
#[derive(Clone)]
pub struct Endpoint {
    origin: Address,
    uri: Uri,
}

impl Endpoint {
    /// Reads a URL as a person gave it.
    pub fn parse(url: &str) -> Result<Self, AddressError> {
        let uri: Uri = url.trim().parse().map_err(|_| AddressError::Malformed)?;
        let (Some(scheme), Some(authority)) = (uri.scheme_str(), uri.authority()) else {
            return Err(AddressError::Malformed);
        };
        if has_user(&uri) {
            return Err(AddressError::HoldsUser);
        }
        let origin = Address::parse(&format!("{scheme}://{authority}"))?;
        Ok(Self { origin, uri })
    }

    /// The whole URL, for a request.
    pub fn reveal(&self) -> &Uri {
        &self.uri
    }

    /// Whether a key sent there crosses a network in clear.
    pub fn is_exposed(&self) -> bool {
        self.origin.is_exposed()
    }

    /// An agent that follows no redirect, and whose reads fail soon after `cancel` is set.
    pub fn agent(&self, cancel: &Cancel) -> Agent {
        cancel.agent(crate::agent::config(&self.uri, 0))
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.origin.fmt(f)
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::{AddressError, Endpoint};

    #[test]
    fn the_whole_url_is_requested_and_only_its_origin_is_shown() {
        let endpoint = Endpoint::parse("https://example.org/s/k1/mcp/?key=k2").unwrap();
        assert_eq!(
            endpoint.reveal().to_string(),
            "https://example.org/s/k1/mcp/?key=k2"
        );
        assert_eq!(
            format!("{endpoint} {endpoint:?}"),
            "https://example.org https://example.org"
        );
        assert_eq!(
            Endpoint::parse("https://ada:12/34@example.org").unwrap_err(),
            AddressError::HoldsUser
        );
        assert_eq!(
            Endpoint::parse("ftp://example.org").unwrap_err(),
            AddressError::Malformed
        );
    }
}
