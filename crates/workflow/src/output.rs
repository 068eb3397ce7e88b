//! Turns what a command printed into an artifact, without ever holding a large one in memory.

use std::io::{self, Read, Write};

use gate_core::{Artifact, GateError};
use gate_engine::Engine;
use gate_events::workflows::Output;
use gate_values::text;

use crate::{
    Runner,
    locks::cannot_write,
    produce::MOST_TEXT_BYTES,
    scratch::{Pinned, Scratch},
};

/// Up to this size, an artifact's text is in its event.
const MOST_INLINE_BYTES: u64 = 1 << 20;
const CHUNK_BYTES: u64 = 1 << 20;
/// A key that a chunk's end cuts in two is found whole in the next round, if it is no longer than
/// this.
const OVERLAP_BYTES: usize = 16 << 10;

impl Runner<'_> {
    /// A small output must be text, and becomes UTF-8. A large one stays as it was printed. Neither
    /// keeps a secret.
    pub(crate) fn artifact_of(
        &self,
        name: &str,
        printed: &Artifact,
        scratch: &Scratch,
    ) -> Result<Artifact, GateError> {
        if printed.size()? <= MOST_TEXT_BYTES {
            let bytes = printed.read(MOST_TEXT_BYTES)?;
            let text = text::decode(&bytes).map_err(|error| {
                GateError::Unavailable(format!("{} cannot be an artifact: {error}", printed.name()))
            })?;
            return Ok(Artifact::from_bytes(name, self.without_secrets(&text)));
        }
        let (path, file) = scratch.create(name)?;
        copy_redacted(printed.open(0)?, file, |text| self.without_secrets(text))
            .map_err(cannot_write)?;
        Ok(Artifact::from_path(path).named(name))
    }
}

/// Copies in chunks, with the valid text of each redacted and the other bytes as they are.
fn copy_redacted(
    mut from: impl Read,
    mut to: impl Write,
    redact: impl Fn(&str) -> String,
) -> io::Result<()> {
    let mut pending = Vec::new();
    while from.by_ref().take(CHUNK_BYTES).read_to_end(&mut pending)? > 0 {
        let mut redacted = Vec::with_capacity(pending.len());
        for chunk in pending.utf8_chunks() {
            redacted.extend_from_slice(redact(chunk.valid()).as_bytes());
            redacted.extend_from_slice(chunk.invalid());
        }
        pending = redacted.split_off(redacted.len().saturating_sub(OVERLAP_BYTES));
        to.write_all(&redacted)?;
    }
    to.write_all(&pending)
}

/// What the log keeps of an artifact. It is stored apart if it is too large for its event.
pub(crate) async fn keep(pinned: &Pinned, engine: &Engine) -> Result<Output, GateError> {
    let bytes = pinned.artifact.read(MOST_INLINE_BYTES).ok();
    let content = bytes.and_then(|bytes| String::from_utf8(bytes.into_owned()).ok());
    if content.is_none() {
        engine.store_artifact(&pinned.artifact).await?;
    }
    Ok(Output {
        artifact: pinned.artifact.name().to_owned(),
        digest: pinned.digest,
        content,
    })
}

/// The artifact, from its event or else from the store.
pub(crate) async fn open(output: &Output, engine: &Engine) -> Result<Option<Artifact>, GateError> {
    match &output.content {
        Some(text) => Ok(Some(Artifact::from_bytes(&output.artifact, text.as_str()))),
        None => engine.open_artifact(output.digest, &output.artifact).await,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_redacted_wherever_a_chunk_ends() {
        for before in (CHUNK_BYTES as usize - 12)..=(CHUNK_BYTES as usize) {
            let padding = "x".repeat(before);
            let printed = [padding.as_bytes(), "clé-secrète".as_bytes(), b"\xff."].concat();
            let mut kept = Vec::new();
            copy_redacted(printed.as_slice(), &mut kept, |text| {
                text.replace("clé-secrète", "[key]")
            })
            .unwrap();
            assert!(
                kept == [padding.as_bytes(), b"[key]\xff."].concat(),
                "after {before} bytes"
            );
        }
    }
}
