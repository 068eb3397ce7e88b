//! Looks in the project's folder for what the brief does not spell out.

use std::{collections::BTreeSet, fs, path::Path};

use gate_core::{Context, Finding, GateError, Severity};

use crate::{
    echo,
    rules::{UNKNOWN_FILE, UNKNOWN_SYMBOL},
    verdict::{Judged, words},
};

const LARGEST_FILE: u64 = 2 << 20;
const MOST_BYTES: u64 = 512 << 20;

/// The search only warns, so its own failure is a note.
pub(crate) async fn ground(mut judged: Judged, cx: &Context) -> Judged {
    let unconfirmed = std::mem::take(&mut judged.unconfirmed);
    let Some(folder) = cx
        .scope()
        .workspace
        .clone()
        .filter(|_| !unconfirmed.is_empty())
    else {
        return judged;
    };
    let named = |is_file: bool| -> BTreeSet<String> {
        unconfirmed
            .iter()
            .filter(|(_, warning)| (warning.rule == UNKNOWN_FILE.id) == is_file)
            .map(|(name, _)| name.clone())
            .collect()
    };
    let (files, symbols) = (named(true), named(false));
    match cx
        .ask(
            "workspace",
            "missing",
            cx.blocking(move |cx| missing(&folder, files, symbols, cx)),
        )
        .await
    {
        Ok(missing) => unconfirmed
            .into_iter()
            .filter(|(name, _)| missing.contains(name))
            .for_each(|(_, warning)| judged.findings.push(warning)),
        Err(error) => {
            let mut note = Finding::new(
                &UNKNOWN_SYMBOL,
                format!("the project was not searched: {error}"),
            );
            note.severity = Severity::Info;
            judged.findings.push(note);
        }
    }
    judged
}

fn missing(
    folder: &Path,
    mut files: BTreeSet<String>,
    mut symbols: BTreeSet<String>,
    cx: &Context,
) -> Result<BTreeSet<String>, GateError> {
    files.retain(|file| {
        file.split('/').any(|step| step == "..")
            || !folder.join(file.trim_start_matches('/')).exists()
    });
    let walk = ignore::WalkBuilder::new(folder)
        .hidden(false)
        .require_git(false)
        .filter_entry(|entry| entry.file_name() != ".git")
        .build();
    let mut read = 0;
    for entry in walk
        .flatten()
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
    {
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
        read += size;
        if read > MOST_BYTES {
            return Err(GateError::Limit(format!(
                "it holds more than {} MiB of files",
                MOST_BYTES >> 20
            )));
        }
        // A plan saved in the project would vouch for its own symbols.
        let text = fs::read_to_string(entry.path())
            .ok()
            .filter(|text| !text.contains(echo::KEY))
            .unwrap_or_default();
        for word in words(&text) {
            symbols.remove(word);
        }
    }
    files.append(&mut symbols);
    Ok(files)
}
