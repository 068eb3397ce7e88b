//! The default model's files, from the model hub.

use std::{
    fmt::Display,
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use etcetera::BaseStrategy;
use gate_core::{Context, Digest, GateError};
use gate_llm::{Hub, HubFile};

const REPOSITORY: &str = "Xenova/all-MiniLM-L6-v2";
const REVISION: &str = "751bff37182d3f1213fa05d7196b954e230abad9";

struct PinnedFile {
    path: &'static str,
    bytes: u64,
    sha256: &'static str,
}

const FILES: &[PinnedFile] = &[
    PinnedFile {
        path: "tokenizer.json",
        bytes: 711_661,
        sha256: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
    PinnedFile {
        path: "onnx/model.onnx",
        bytes: 90_387_606,
        sha256: "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
    },
];

/// The folder that holds the model, once any file that it lacks has been downloaded.
pub(super) fn fetch(cx: &Context) -> Result<PathBuf, GateError> {
    let folder = folder().map_err(cannot_get)?;

    // All is verified in memory before any is written, so that even a killed download leaves
    // nothing behind.
    let mut verified = Vec::new();
    for file in missing(&folder) {
        verified.push((folder.join(file.path), download(file, cx)?));
    }
    for (path, bytes) in verified {
        save(&path, &bytes)
            .map_err(|error| cannot_get(format!("cannot write {}: {error}", path.display())))?;
    }
    Ok(folder)
}

/// The hub's own client may have the file already. Its cache is only read.
fn download(file: &PinnedFile, cx: &Context) -> Result<Vec<u8>, GateError> {
    let hub = Hub::new(std::env::var_os).map_err(cannot_get)?;
    let wanted = HubFile {
        repository: REPOSITORY,
        revision: REVISION,
        path: file.path,
        bytes: file.bytes,
    };
    let is_pinned = |bytes: &[u8]| Digest::of(bytes).to_string() == file.sha256;
    if let Some(bytes) = hub.cached(wanted)
        && is_pinned(&bytes)
    {
        return Ok(bytes);
    }

    let may_go_on = |done| cx.checkpoint(done, file.bytes).is_ok();
    let bytes = hub.download(wanted, may_go_on).map_err(cannot_get)?;
    if !is_pinned(&bytes) {
        let why = format!(
            "the download of {} does not have the pinned checksum",
            file.path
        );
        return Err(cannot_get(why));
    }
    Ok(bytes)
}

fn cannot_get(why: impl Display) -> GateError {
    GateError::Unavailable(format!(
        "cannot get all-MiniLM-L6-v2: {why}; to work offline, set the embedder's `folder`"
    ))
}

pub(super) fn is_downloaded() -> bool {
    folder().is_ok_and(|folder| missing(&folder).next().is_none())
}

fn folder() -> Result<PathBuf, etcetera::HomeDirError> {
    Ok(etcetera::choose_base_strategy()?
        .cache_dir()
        .join("gate/models/all-MiniLM-L6-v2"))
}

fn missing(folder: &Path) -> impl Iterator<Item = &'static PinnedFile> {
    FILES.iter().filter(|file| {
        let metadata = fs::metadata(folder.join(file.path));
        !metadata.is_ok_and(|metadata| metadata.len() == file.bytes)
    })
}

fn save(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}
