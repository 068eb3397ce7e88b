//! Looks in the project's folder for what the brief does not spell out.

use std::{collections::BTreeSet, fs, path::Path};

use gate_core::{Context, Finding, GateError, Severity, phrase};
use ignore::{DirEntry, WalkBuilder};

use crate::{
    echo,
    rules::{UNKNOWN_FILE, UNKNOWN_SYMBOL},
    verdict::{Comparison, Unconfirmed, identifiers},
};

const LARGEST_FILE: u64 = 2 << 20;
const MOST_BYTES: u64 = 512 << 20;

/// Raises the warning of each unconfirmed name that the project lacks. The search only warns, so
/// its own failure is a note.
pub(crate) async fn confirm(mut comparison: Comparison, cx: &Context) -> Comparison {
    let unconfirmed = std::mem::take(&mut comparison.unconfirmed);
    let folder = match &cx.scope().workspace {
        Some(folder) if !unconfirmed.is_empty() => folder.clone(),
        _ => return comparison,
    };

    let mut files = BTreeSet::new();
    let mut symbols = BTreeSet::new();
    for Unconfirmed { name, warning } in &unconfirmed {
        if warning.rule == UNKNOWN_FILE.id {
            files.insert(name.clone());
        } else {
            symbols.insert(name.clone());
        }
    }

    let search = cx.blocking(move |cx| missing(&folder, files, symbols, cx));
    match cx.ask("workspace", "missing", search).await {
        Ok(missing) => {
            for Unconfirmed { name, warning } in unconfirmed {
                if missing.contains(&name) {
                    comparison.findings.push(warning);
                }
            }
        }
        Err(error) => {
            let message = phrase!(
                "the project was not searched: {error}",
                "le projet n'a pas été parcouru (cause, en anglais : {error})"
            );
            let mut note = Finding::new(&UNKNOWN_SYMBOL, message);
            note.severity = Severity::Info;
            comparison.findings.push(note);
        }
    }
    comparison
}

/// The files and symbols that the folder lacks. `a.rs` and `src/*.rs` are both found in `src/a.rs`.
fn missing(
    folder: &Path,
    mut files: BTreeSet<String>,
    mut symbols: BTreeSet<String>,
    cx: &Context,
) -> Result<BTreeSet<String>, GateError> {
    files.retain(|file| !exists_within(folder, file));

    let mut bytes_read = 0;
    for entry in project_files(folder) {
        if files.is_empty() && symbols.is_empty() {
            break;
        }
        cx.checkpoint(0, 0)?;

        let relative = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        files.retain(|file| {
            !relative.ends_with(file)
                && !fast_glob::glob_match(file, relative.as_os_str().as_encoded_bytes())
        });

        let size = entry.metadata().map_or(u64::MAX, |metadata| metadata.len());
        if symbols.is_empty() || size > LARGEST_FILE {
            continue;
        }
        bytes_read += size;
        if bytes_read > MOST_BYTES {
            let message = format!("it holds more than {} MiB of files", MOST_BYTES >> 20);
            return Err(GateError::Limit(message));
        }

        // A plan saved in the project would vouch for its own symbols.
        if let Ok(text) = fs::read_to_string(entry.path())
            && !text.contains(echo::KEY)
        {
            for identifier in identifiers(&text) {
                symbols.remove(identifier);
            }
        }
    }

    files.append(&mut symbols);
    Ok(files)
}

/// A path with `..` is never looked up, so that a plan cannot probe what is outside.
fn exists_within(folder: &Path, file: &str) -> bool {
    !file.split('/').any(|step| step == "..") && folder.join(file.trim_start_matches('/')).exists()
}

/// Every file that is not ignored, hidden ones too.
fn project_files(folder: &Path) -> impl Iterator<Item = DirEntry> {
    WalkBuilder::new(folder)
        .hidden(false)
        .require_git(false)
        .filter_entry(|entry| entry.file_name() != ".git")
        .build()
        .flatten()
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
}
