//! A multipart request. What does not fit in memory goes to temporary files as it arrives.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
};

use axum::{body::Bytes, http::StatusCode};
use futures_util::{Stream, StreamExt, stream};
use gate_core::Artifact;
use multer::{Field, Multipart};
use serde_json::{Map, Value};
use tempfile::{NamedTempFile, TempPath};
use tokio::io::AsyncWriteExt;

use super::request::{CheckRequest, file_name};
use crate::{
    answer::Problem,
    extract,
    limits::{MOST_FILES, MOST_JSON_BYTES},
};

/// The parts that are not inputs.
const FIELDS: [&str; 6] = ["settings", "session", "stage", "project", "lang", "wait"];
const LONGEST_INPUT: usize = 100;
const LARGEST_FIELD: usize = 256 << 10;
const LARGEST_IN_MEMORY: usize = 1 << 20;

pub(super) fn is_multipart(media_type: &str) -> bool {
    media_type
        .get(..10)
        .is_some_and(|kind| kind.eq_ignore_ascii_case("multipart/"))
}

pub(super) async fn read(
    media_type: &str,
    body: impl Stream<Item = Result<Bytes, Problem>> + Send + 'static,
) -> Result<(CheckRequest, Vec<TempPath>), Problem> {
    let backlog = Backlog::default();
    let body = paced(body, Arc::clone(&backlog));
    let boundary = multer::parse_boundary(media_type).map_err(unreadable)?;
    let mut parts = Multipart::new(body, boundary);
    let mut fields = Map::new();
    let mut inputs = Vec::new();
    let mut spool = Spool {
        files: Vec::new(),
        memory_left: MOST_JSON_BYTES,
        backlog,
    };
    while let Some(mut part) = parts.next_field().await.map_err(unreadable)? {
        let name = part
            .name()
            .ok_or_else(|| Problem::malformed("a part has no name"))?
            .to_owned();
        if !FIELDS.contains(&name.as_str()) {
            if inputs.len() == MOST_FILES || name.len() > LONGEST_INPUT {
                return Err(Problem::too_large(format!(
                    "an upload holds {MOST_FILES} files at most, under short names"
                )));
            }
            inputs.push((name, spool.keep(part).await?));
            continue;
        }
        let (bytes, true) = spool.start(&mut part, LARGEST_FIELD).await? else {
            return Err(Problem::too_large(format!(
                "`{name}` is over the limit of {LARGEST_FIELD} bytes"
            )));
        };
        let value = if name == "settings" {
            extract::parse(&bytes)?
        } else {
            let text = String::from_utf8(bytes)
                .map_err(|_| Problem::malformed(format!("`{name}` is not UTF-8")))?;
            Value::from(text)
        };
        fields.insert(name, value);
    }

    let mut request: CheckRequest =
        serde_path_to_error::deserialize(fields).map_err(Problem::invalid)?;
    for (name, artifact) in inputs {
        request.inputs.entry(name).or_default().0.push(artifact);
    }
    Ok((request, spool.files))
}

/// The bytes that the parser has taken and not yet given back.
type Backlog = Arc<AtomicUsize>;

/// The parser takes all that is ready, keeps all that comes before a part's content, and gives up
/// if the end comes with the first boundary. So it is fed one chunk at a time, and stopped if it
/// gives nothing back.
fn paced(
    body: impl Stream<Item = Result<Bytes, Problem>> + Send + 'static,
    backlog: Backlog,
) -> impl Stream<Item = Result<Bytes, Problem>> + Send + 'static {
    stream::try_unfold((Box::pin(body), backlog), async |(mut body, backlog)| {
        tokio::task::yield_now().await;
        let Some(chunk) = body.next().await.transpose()? else {
            return Ok(None);
        };
        if backlog.fetch_add(chunk.len(), Relaxed) > MOST_JSON_BYTES {
            return Err(Problem::malformed(
                "the upload is not multipart with the boundary that it declares",
            ));
        }
        Ok(Some((chunk, (body, backlog))))
    })
}

struct Spool {
    files: Vec<TempPath>,
    memory_left: usize,
    backlog: Backlog,
}

impl Spool {
    async fn chunk(&self, part: &mut Field<'_>) -> Result<Option<Bytes>, Problem> {
        let chunk = part.chunk().await.map_err(unreadable);
        self.backlog.store(0, Relaxed);
        chunk
    }

    /// The part's first bytes, and whether they are all of it and no more than `room`.
    async fn start(&self, part: &mut Field<'_>, room: usize) -> Result<(Vec<u8>, bool), Problem> {
        let mut bytes = Vec::new();
        while bytes.len() <= room {
            match self.chunk(part).await? {
                Some(chunk) => bytes.extend_from_slice(&chunk),
                None => return Ok((bytes, true)),
            }
        }
        Ok((bytes, false))
    }

    async fn keep(&mut self, mut part: Field<'_>) -> Result<Artifact, Problem> {
        let name = file_name(part.file_name()).to_owned();
        let (start, is_whole) = self
            .start(&mut part, LARGEST_IN_MEMORY.min(self.memory_left))
            .await?;
        if is_whole {
            self.memory_left -= start.len();
            return Ok(Artifact::from_bytes(name, start));
        }
        let (file, path) = NamedTempFile::new().map_err(unwritable)?.into_parts();
        let mut file = tokio::fs::File::from_std(file);
        file.write_all(&start).await.map_err(unwritable)?;
        while let Some(chunk) = self.chunk(&mut part).await? {
            file.write_all(&chunk).await.map_err(unwritable)?;
        }
        file.flush().await.map_err(unwritable)?;
        let artifact = Artifact::from_path(&path).named(name);
        self.files.push(path);
        Ok(artifact)
    }
}

fn unreadable(error: multer::Error) -> Problem {
    match error {
        multer::Error::StreamReadFailed(cause) => cause
            .downcast()
            .map_or_else(Problem::malformed, |problem| *problem),
        error => Problem::malformed(format!("the upload cannot be read: {error}")),
    }
}

fn unwritable(error: io::Error) -> Problem {
    Problem::new(
        StatusCode::INSUFFICIENT_STORAGE,
        format!("the upload cannot be kept: {}", error.kind()),
    )
}
