//! The parts of a request, read within the limits. Unlike axum's own extractors, these refuse in JSON.

use std::{sync::Arc, time::Duration};

use axum::{
    body::{Body, Bytes},
    extract::{FromRequest, FromRequestParts, Request},
    http::{HeaderMap, StatusCode, header, request::Parts},
};
use futures_util::{Stream, StreamExt, stream};
use gate_core::Digest;
use gate_engine::Once;
use serde::de::DeserializeOwned;
use tokio::time::{Instant, timeout_at};

use crate::{
    access::Caller,
    answer::Problem,
    limits::{LEAST_BYTES_A_SECOND, MOST_JSON_BYTES, SILENCE},
};

pub(crate) const IDEMPOTENCY_KEY: &str = "Idempotency-Key";
pub(crate) const LONGEST_KEY: usize = 255;

/// The caller, on any route that is not public.
pub struct Authenticated(pub Arc<Caller>);

impl<S: Sync> FromRequestParts<S> for Authenticated {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        match parts.extensions.get::<Arc<Caller>>() {
            Some(caller) => Ok(Self(Arc::clone(caller))),
            None => Err(Problem::forbidden(
                "this route is public, so it knows no caller",
            )),
        }
    }
}

/// The values of the `{names}` in the route's path.
pub struct Path<T>(pub T);

impl<T: DeserializeOwned + Send, S: Sync + Send> FromRequestParts<S> for Path<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        let path = axum::extract::Path::from_request_parts(parts, state).await;
        path.map(|path| Self(path.0))
            .map_err(|refusal| Problem::malformed(refusal.body_text()))
    }
}

/// The query string.
pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let query = axum::extract::Query::try_from_uri(&parts.uri);
        query
            .map(|query| Self(query.0))
            .map_err(|refusal| Problem::malformed(refusal.body_text()))
    }
}

/// The JSON body of a write, and its idempotency key if it has one.
pub struct Write<T>(pub T, pub Option<Once>);

impl<T: DeserializeOwned, S: Sync> FromRequest<S> for Write<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &S) -> Result<Self, Problem> {
        let (parts, body) = request.into_parts();
        let bytes = whole(&parts.headers, body).await?;
        let once = key(&parts)?
            .map(|key| Once::new(&key, Digest::of(parts.uri.to_string()).chain(&bytes)));
        Ok(Self(
            parse(if bytes.is_empty() { b"{}" } else { &bytes })?,
            once,
        ))
    }
}

/// The idempotency key. Each caller has keys of their own.
pub(crate) fn key(parts: &Parts) -> Result<Option<String>, Problem> {
    let Some(key) = parts.headers.get(IDEMPOTENCY_KEY) else {
        return Ok(None);
    };
    let key = key
        .to_str()
        .ok()
        .filter(|key| (1..=LONGEST_KEY).contains(&key.len()));
    let key = key.ok_or_else(|| {
        Problem::malformed(format!(
            "an {IDEMPOTENCY_KEY} has 1 to {LONGEST_KEY} ASCII characters"
        ))
    })?;
    Ok(parts
        .extensions
        .get::<Arc<Caller>>()
        .map(|caller| format!("{} {key}", caller.identity.actor)))
}

pub(crate) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Problem> {
    let bytes = gate_values::text::without_bom(bytes);
    serde_json::from_slice(bytes).map_err(|error| {
        if !error.is_data() {
            return Problem::malformed(format!("the body is not JSON: {error}"));
        }
        // Tracking the path is slow, so only a faulty body is read that way.
        let placed = serde_path_to_error::deserialize::<_, T>(
            &mut serde_json::Deserializer::from_slice(bytes),
        );
        Problem::invalid(
            placed
                .err()
                .map_or(error.to_string(), |error| error.to_string()),
        )
    })
}

pub(crate) async fn whole(headers: &HeaderMap, body: Body) -> Result<Bytes, Problem> {
    let mut chunks = std::pin::pin!(chunks(headers, body, MOST_JSON_BYTES as u64)?);
    let first = chunks.next().await.transpose()?.unwrap_or_default();
    let Some(second) = chunks.next().await.transpose()? else {
        return Ok(first);
    };
    let mut bytes = [first, second].concat();
    while let Some(chunk) = chunks.next().await {
        bytes.extend_from_slice(&chunk?);
    }
    Ok(bytes.into())
}

/// The body, which fails once it passes the limit, stalls or trickles. A declared length past the limit fails at once.
pub(crate) fn chunks(
    headers: &HeaderMap,
    body: Body,
    limit: u64,
) -> Result<impl Stream<Item = Result<Bytes, Problem>> + use<>, Problem> {
    let within = move |size: u64| match size <= limit {
        true => Ok(size),
        false => Err(Problem::too_large(format!(
            "the body is over the limit of {limit} bytes"
        ))),
    };
    within(
        headers
            .get(header::CONTENT_LENGTH)
            .and_then(|size| size.to_str().ok()?.parse().ok())
            .unwrap_or(0),
    )?;
    let began_at = Instant::now();
    Ok(stream::try_unfold(
        (body.into_data_stream(), 0),
        move |(mut body, size)| async move {
            let earned = Duration::from_secs(size / LEAST_BYTES_A_SECOND).min(began_at.elapsed());
            let chunk = timeout_at(began_at + earned + SILENCE, body.next()).await;
            let chunk = chunk.map_err(|_| {
                Problem::new(
                    StatusCode::REQUEST_TIMEOUT,
                    "the body stopped coming, or is too slow",
                )
            })?;
            let Some(chunk) = chunk.transpose().map_err(Problem::malformed)? else {
                return Ok(None);
            };
            let size = within(size + chunk.len() as u64)?;
            Ok(Some((chunk, (body, size))))
        },
    ))
}
