//! Paths on the command line, as artifacts. A pipe can be read only once, so it is copied first.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use gate_core::{Artifact, log::MAX_BLOB_BYTES};
use tempfile::{NamedTempFile, TempPath};

const MOST_PIPED_BYTES: u64 = 8 << 30;

/// Holds the copies, which last as long as it does.
#[derive(Default)]
pub struct Opener {
    copies: Vec<TempPath>,
    has_read_stdin: bool,
}

impl Opener {
    /// The artifact at this path, where `-` is standard input.
    pub async fn open(&mut self, path: PathBuf) -> Result<Artifact> {
        let is_stdin = path == Path::new("-");
        if !is_stdin && !is_pipe(&path) {
            return Ok(Artifact::from_path(path));
        }
        ensure!(
            !(is_stdin && self.has_read_stdin),
            "`-` is given twice, and standard input can be read only once"
        );
        self.has_read_stdin |= is_stdin;
        // A shell's `<(command)` has a path that says nothing of its content.
        let name = if path.starts_with("/dev") {
            Artifact::UNNAMED.to_owned()
        } else {
            path.display().to_string()
        };
        let copying = tokio::task::spawn_blocking(move || {
            if is_stdin {
                copy(io::stdin())
            } else {
                copy(File::open(path)?)
            }
        });
        let (artifact, copy) = copying
            .await?
            .with_context(|| format!("cannot read {name}"))?;
        self.copies.extend(copy);
        Ok(artifact.named(name))
    }
}

/// Keeps a small input in memory, and a larger one in a temporary file.
fn copy(mut pipe: impl Read) -> Result<(Artifact, Option<TempPath>)> {
    let mut start = Vec::new();
    let mut head = pipe.by_ref().take(MAX_BLOB_BYTES as u64 + 1);
    if head.read_to_end(&mut start)? <= MAX_BLOB_BYTES {
        return Ok((Artifact::from_bytes(Artifact::UNNAMED, start), None));
    }
    let mut file = NamedTempFile::new()?;
    let size = io::copy(&mut start.chain(pipe).take(MOST_PIPED_BYTES + 1), &mut file)?;
    ensure!(
        size <= MOST_PIPED_BYTES,
        "a pipe may bring {} GiB at most; give a file's path",
        MOST_PIPED_BYTES >> 30
    );
    let artifact = Artifact::from_path(file.path());
    Ok((artifact, Some(file.into_temp_path())))
}

#[cfg(unix)]
fn is_pipe(path: &Path) -> bool {
    use std::os::unix::fs::FileTypeExt;
    path.metadata()
        .is_ok_and(|metadata| metadata.file_type().is_fifo())
}

#[cfg(not(unix))]
fn is_pipe(_: &Path) -> bool {
    false
}
