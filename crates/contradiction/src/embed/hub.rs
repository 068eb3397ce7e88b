//! The default model's files, from the model hub.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use etcetera::BaseStrategy;
use gate_core::{Context, Digest, GateError};

const HUB: &str = "https://huggingface.co";
const REVISION: &str = "Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9";
/// Path, bytes and SHA-256.
const FILES: [(&str, u64, &str); 2] = [
    (
        "tokenizer.json",
        711_661,
        "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    ),
    (
        "onnx/model.onnx",
        90_387_606,
        "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
    ),
];

/// The folder that holds the model, once any file that it lacks has been downloaded.
pub(super) fn fetch(cx: &Context) -> Result<PathBuf, GateError> {
    let failed = |why: String| {
        GateError::Unavailable(format!(
            "cannot get all-MiniLM-L6-v2: {why}; to work offline, set the embedder's `folder`"
        ))
    };
    let folder = folder().map_err(|error| failed(error.to_string()))?;
    let hub = std::env::var("HF_ENDPOINT")
        .ok()
        .filter(|hub| !hub.is_empty())
        .unwrap_or_else(|| HUB.to_owned());
    // All is verified in memory before any is written, so that even a killed download leaves nothing behind.
    let mut verified = Vec::new();
    for (name, size, digest) in missing(&folder) {
        let url = format!("{}/{REVISION}/{name}", hub.trim_end_matches('/'));
        let bytes = gate_llm::download(&url, size, |done| cx.checkpoint(done, size).is_ok());
        let bytes = bytes.map_err(|error| failed(error.to_string()))?;
        if Digest::of(&bytes).to_string() != digest {
            return Err(failed(format!(
                "the download of {name} does not have the pinned checksum"
            )));
        }
        verified.push((folder.join(name), bytes));
    }
    for (path, bytes) in verified {
        save(&path, &bytes)
            .map_err(|error| failed(format!("cannot write {}: {error}", path.display())))?;
    }
    Ok(folder)
}

pub(super) fn is_downloaded() -> bool {
    folder().is_ok_and(|folder| missing(&folder).next().is_none())
}

fn folder() -> Result<PathBuf, etcetera::HomeDirError> {
    Ok(etcetera::choose_base_strategy()?
        .cache_dir()
        .join("gate/models/all-MiniLM-L6-v2"))
}

fn missing(folder: &Path) -> impl Iterator<Item = (&'static str, u64, &'static str)> {
    FILES.into_iter().filter(|(name, size, _)| {
        !fs::metadata(folder.join(name)).is_ok_and(|file| file.len() == *size)
    })
}

fn save(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft.persist(path).map(drop)?)
}
