//! The parts of a request, read within the limits. Unlike axum's own extractors, these refuse in
//! JSON.

use std::{convert::Infallible, pin::pin, sync::Arc, time::Duration};

use axum::{
    body::{Body, BodyDataStream, Bytes},
    extract::{FromRequest, FromRequestParts, Request},
    http::{
        HeaderMap, StatusCode,
        header::{self, AsHeaderName},
        request::Parts,
    },
};
use futures_util::{Stream, TryStreamExt, stream};
use gate_core::{Digest, Lang};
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

/// The reader's language: the first of `Accept-Language`, or else English.
pub struct Language(pub Lang);

impl<S: Sync> FromRequestParts<S> for Language {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        let accepted = header(&parts.headers, header::ACCEPT_LANGUAGE);
        let first = accepted.split([',', ';']).next().unwrap_or_default();
        Ok(Self(Lang::of_locale(first.trim())))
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
        let once = key(&parts)?.map(|key| {
            let digest = Digest::of(parts.uri.to_string()).chain(&bytes);
            Once::new(&key, digest)
        });
        let body: &[u8] = if bytes.is_empty() { b"{}" } else { &bytes };
        Ok(Self(parse(body)?, once))
    }
}

/// The idempotency key. Each caller has keys of their own.
pub(crate) fn key(parts: &Parts) -> Result<Option<String>, Problem> {
    let Some(key) = parts.headers.get(IDEMPOTENCY_KEY) else {
        return Ok(None);
    };
    let key = key.to_str().unwrap_or_default();
    if !(1..=LONGEST_KEY).contains(&key.len()) {
        return Err(Problem::malformed(format!(
            "an {IDEMPOTENCY_KEY} has 1 to {LONGEST_KEY} ASCII characters"
        )));
    }
    let caller = parts.extensions.get::<Arc<Caller>>();
    Ok(caller.map(|caller| format!("{} {key}", caller.identity.actor)))
}

/// A header's value, which is empty if it is absent or no text.
pub(crate) fn header(headers: &HeaderMap, name: impl AsHeaderName) -> &str {
    match headers.get(name) {
        Some(value) => value.to_str().unwrap_or_default(),
        None => "",
    }
}

pub(crate) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Problem> {
    let bytes = gate_values::text::without_bom(bytes);
    let error = match serde_json::from_slice(bytes) {
        Ok(value) => return Ok(value),
        Err(error) => error,
    };
    if !error.is_data() {
        return Err(Problem::malformed(format!("the body is not JSON: {error}")));
    }
    // Tracking the path is slow, so only a faulty body is read that way.
    let mut reader = serde_json::Deserializer::from_slice(bytes);
    serde_path_to_error::deserialize::<_, T>(&mut reader).map_err(Problem::invalid)?;
    Err(Problem::invalid(error))
}

pub(crate) async fn whole(headers: &HeaderMap, body: Body) -> Result<Bytes, Problem> {
    let mut chunks = pin!(chunks(headers, body, MOST_JSON_BYTES as u64)?);
    // Most bodies come in one chunk, which is not copied.
    let first = chunks.try_next().await?.unwrap_or_default();
    let Some(second) = chunks.try_next().await? else {
        return Ok(first);
    };
    let mut bytes = [first, second].concat();
    while let Some(chunk) = chunks.try_next().await? {
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes.into())
}

/// The body, which fails once it passes the limit, stalls or trickles. A declared length past the
/// limit fails at once.
pub(crate) fn chunks(
    headers: &HeaderMap,
    body: Body,
    limit: u64,
) -> Result<impl Stream<Item = Result<Bytes, Problem>> + use<>, Problem> {
    let declared = header(headers, header::CONTENT_LENGTH).parse().unwrap_or(0);
    check_size(declared, limit)?;

    let reader = BodyReader {
        body: body.into_data_stream(),
        size: 0,
        limit,
        began_at: Instant::now(),
    };
    Ok(stream::try_unfold(reader, async |mut reader| {
        let chunk = reader.next().await?;
        Ok(chunk.map(|chunk| (chunk, reader)))
    }))
}

struct BodyReader {
    body: BodyDataStream,
    /// The bytes that have come so far.
    size: u64,
    limit: u64,
    began_at: Instant,
}

impl BodyReader {
    async fn next(&mut self) -> Result<Option<Bytes>, Problem> {
        // What has come earns time, but a fast start cannot be saved up for a long silence.
        let earned = Duration::from_secs(self.size / LEAST_BYTES_A_SECOND);
        let deadline = self.began_at + earned.min(self.began_at.elapsed()) + SILENCE;
        let Ok(chunk) = timeout_at(deadline, self.body.try_next()).await else {
            let why = "the body stopped coming, or is too slow";
            return Err(Problem::new(StatusCode::REQUEST_TIMEOUT, why));
        };
        let chunk = chunk.map_err(Problem::malformed)?;
        if let Some(chunk) = &chunk {
            self.size += chunk.len() as u64;
            check_size(self.size, self.limit)?;
        }
        Ok(chunk)
    }
}

fn check_size(size: u64, limit: u64) -> Result<(), Problem> {
    if size > limit {
        return Err(Problem::too_large(format!(
            "the body is over the limit of {limit} bytes"
        )));
    }
    Ok(())
}
