use super::{keys::names_a_key, with_digest};

/// Where a host's only server is usually found.
const USUAL_PATHS: &[&str] = &["", "mcp", "sse"];

/// The name of the server at a URL: `https://mcp.example.com/mcp?api_key=k` gives
/// `mcp.example.com`.
///
/// Any step of a path may be a key, so only the host is shown.
pub(crate) fn name_of_url(url: &str) -> String {
    let Some(url) = Url::parse(url) else {
        return with_digest("remote", &[url.to_owned()]);
    };
    // A bare word could be the name of a reference server.
    let is_qualified = url.host.contains(['.', ':']) && !url.host.contains('[');
    if is_qualified && USUAL_PATHS.contains(&url.path) && url.query.is_empty() {
        return url.host;
    }
    with_digest(&url.host, &[url.identity()])
}

/// The parts of a URL that say which server it is.
pub(super) struct Url<'a> {
    /// With its port, unless that is the default one.
    host: String,
    path: &'a str,
    /// The parameters that are not keys, sorted.
    query: Vec<&'a str>,
}

impl<'a> Url<'a> {
    pub(super) fn parse(url: &'a str) -> Option<Self> {
        let (scheme, rest) = url.trim().split_once("://")?;
        let (location, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, path) = location.split_once('/').unwrap_or((location, ""));
        // A password with a `/` or a `?` in it makes the user look like the host.
        let has_stray_at =
            path.replace("/@", "").trim_start_matches('@').contains('@') || query.contains('@');
        if has_stray_at && authority.contains(':') {
            return None;
        }
        let host = authority.rsplit('@').next()?.to_ascii_lowercase();
        if !is_host(&host) {
            return None;
        }
        let default_port = if scheme.eq_ignore_ascii_case("https") {
            ":443"
        } else {
            ":80"
        };
        let host = host.strip_suffix(default_port).unwrap_or(&host).to_owned();

        let is_key = |parameter: &str| parameter.split('=').next().is_some_and(names_a_key);
        let mut query: Vec<&str> = query
            .split('&')
            .filter(|given| !given.is_empty() && !is_key(given))
            .collect();
        query.sort_unstable();
        Some(Self {
            host,
            path: path.trim_end_matches('/'),
            query,
        })
    }

    pub(super) fn identity(&self) -> String {
        format!("{}/{}?{}", self.host, self.path, self.query.join("&"))
    }
}

fn is_host(text: &str) -> bool {
    let name = match text.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => text,
    };
    match name
        .strip_prefix('[')
        .and_then(|name| name.strip_suffix(']'))
    {
        Some(address) => address.parse::<std::net::Ipv6Addr>().is_ok(),
        None => {
            !name.is_empty()
                && name
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        }
    }
}
