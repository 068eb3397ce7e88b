//! Reading and writing in an atom's folder.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
};

use gate_core::{Artifact, Digest, GateError};
use gate_values::text::without_bom;
use serde::Serialize;

/// The most bytes in a case's input.
pub(super) const MOST_BYTES: u64 = 64 << 20;

/// What a folder holds, or nothing if there is no such folder.
pub(super) fn list(folder: &Path) -> Result<Vec<Artifact>, GateError> {
    if folder.exists() {
        Artifact::from_path(folder).files()
    } else {
        Ok(Vec::new())
    }
}

pub(super) fn unusable(file: &Artifact, why: impl std::fmt::Display) -> GateError {
    GateError::Input(format!("{} cannot be used: {why}", file.name()))
}

/// The same however git ended the file's lines. A very large file is no text, and is taken as it
/// is.
pub(super) fn digest(file: &Artifact) -> Result<Digest, GateError> {
    if file.size()? > MOST_BYTES {
        return file.digest();
    }
    Ok(digest_of(&file.read(MOST_BYTES)?))
}

/// The digest of some bytes, without a byte-order mark, and with `\r\n` read as `\n`.
pub(super) fn digest_of(bytes: &[u8]) -> Digest {
    let mut kept = Vec::with_capacity(bytes.len());
    for &byte in without_bom(bytes) {
        while byte == b'\n' && kept.last() == Some(&b'\r') {
            kept.pop();
        }
        kept.push(byte);
    }
    Digest::of(kept)
}

/// Indented, with a final line break, as a person would commit it.
pub(super) fn json(value: &impl Serialize) -> Result<String, GateError> {
    let text =
        serde_json::to_string_pretty(value).map_err(|error| GateError::Input(error.to_string()))?;
    Ok(text + "\n")
}

/// Replaces a file wholly or not at all.
pub(super) fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<(), GateError> {
    // A temporary file of the system's would be readable by its owner alone.
    let draft = path.with_file_name(format!(".gate-{}.tmp", std::process::id()));
    let replace = || -> io::Result<()> {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder)?;
        }
        let mut file = File::create(&draft)?;
        file.write_all(content.as_ref())?;
        file.sync_all()?;
        fs::rename(&draft, path)
    };
    replace().map_err(|error| {
        fs::remove_file(&draft).ok();
        GateError::Unavailable(format!("cannot write {}: {error}", path.display()))
    })
}
