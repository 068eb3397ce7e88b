//! What a route answers: JSON, also when it refuses.

use axum::{
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use gate_core::{GateError, Verdict, log::LogError};
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) const JSON: &str = "application/json";

/// What a handler returns.
pub type Answer = Result<Response, Problem>;

/// Answers with this value.
pub fn json(value: &impl Serialize) -> Answer {
    let body = serde_json::to_vec(value)
        .map_err(|error| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, error))?;
    Ok(typed(JSON, body))
}

pub(crate) fn typed(media_type: &'static str, body: impl Into<axum::body::Body>) -> Response {
    let mut response = Response::new(body.into());
    response
        .headers_mut()
        .insert(header::CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}

/// Why a request was not served.
#[derive(Debug, Clone, Serialize, JsonSchema, thiserror::Error)]
#[error("{error}")]
pub struct Problem {
    #[serde(skip)]
    status: StatusCode,
    /// Always `error`, so that a caller who reads only the verdict does not go on.
    verdict: Verdict,
    /// The cause.
    error: String,
}

impl Problem {
    pub(crate) fn new(status: StatusCode, error: impl ToString) -> Self {
        Self {
            status,
            verdict: Verdict::Error,
            error: error.to_string(),
        }
    }

    /// The request cannot be read: status 400.
    pub fn malformed(error: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, error)
    }

    /// The caller may not do this: status 403.
    pub fn forbidden(error: impl ToString) -> Self {
        Self::new(StatusCode::FORBIDDEN, error)
    }

    /// The request was read, and makes no sense: status 422.
    pub fn invalid(error: impl ToString) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, error)
    }

    pub(crate) fn too_large(error: impl ToString) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, error)
    }
}

impl From<GateError> for Problem {
    fn from(error: GateError) -> Self {
        let status = match &error {
            GateError::NotFound(_) => StatusCode::NOT_FOUND,
            GateError::Limit(_) => StatusCode::PAYLOAD_TOO_LARGE,
            GateError::Input(_) | GateError::Setting(_) | GateError::Log(LogError::Refused(_)) => {
                StatusCode::UNPROCESSABLE_ENTITY
            }
            _ => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self::new(status, error)
    }
}

impl From<LogError> for Problem {
    fn from(error: LogError) -> Self {
        GateError::from(error).into()
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        if self.status.is_server_error() {
            tracing::error!(error = ?self.error, "could not serve");
        }
        let mut response = typed(JSON, serde_json::to_vec(&self).unwrap_or_default());
        *response.status_mut() = self.status;
        let advice = match self.status {
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                Some((header::RETRY_AFTER, "1"))
            }
            _ => None,
        };
        if let Some((name, value)) = advice {
            response
                .headers_mut()
                .insert(name, HeaderValue::from_static(value));
        }
        response
    }
}
