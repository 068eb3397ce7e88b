use axum::http::{HeaderMap, HeaderName, StatusCode};
use gate_core::GateError;

use super::named::{check_name, is_same_name};
use crate::answer::Problem;

const LONGEST_PERSON: usize = 128;

/// A proxy that signs people in, and names each one in a header.
///
/// The proxy is known by a [named token](super::named) and not by its address, which an agent on
/// its machine shares. The people behind it have that token's role.
#[derive(Debug, Clone)]
pub struct SingleSignOn {
    header: HeaderName,
    token: String,
}

impl SingleSignOn {
    /// Believes this header in the requests that carry the token of this name.
    pub fn new(header: &str, token: &str) -> Result<Self, GateError> {
        check_name(token)?;
        let header = header
            .parse()
            .map_err(|_| GateError::Setting(format!("`{header}` is not a header's name")))?;
        Ok(Self {
            header,
            token: token.to_owned(),
        })
    }

    /// The person whom the proxy names, or `None` if the token is not the proxy's.
    pub(super) fn person(
        &self,
        token: &str,
        headers: &HeaderMap,
    ) -> Result<Option<String>, Problem> {
        if !is_same_name(token, &self.token) {
            return Ok(None);
        }
        // A second value would be the browser's own, which the proxy failed to remove.
        let values = Vec::from_iter(headers.get_all(&self.header));
        if let [value] = values.as_slice()
            && let Ok(name) = str::from_utf8(value.as_bytes()).map(str::trim)
            && (1..=LONGEST_PERSON).contains(&name.len())
            && !name.contains(|c: char| c.is_control() || c == ',')
        {
            return Ok(Some(name.to_owned()));
        }
        let header = &self.header;
        Err(Problem::new(
            StatusCode::UNAUTHORIZED,
            format!("the proxy must name one person in `{header}`"),
        ))
    }
}
