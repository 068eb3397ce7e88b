use std::process::Command;

use gate_core::Gate;
use gate_provenance::{ProvenanceConfig, ProvenanceGate};

use crate::{App, Diagnosis};

const CHECK: &str = "ocr";
const INSTALL: &str = "to read scans, install Tesseract with its French data \
                       (Debian: tesseract-ocr tesseract-ocr-fra)";

/// Whether Tesseract is there, with the languages that the settings name.
pub async fn ocr(app: &App) -> Diagnosis {
    let mut list = Command::new("tesseract");
    list.arg("--list-langs");
    let listing = tokio::time::timeout(Diagnosis::TIMEOUT, gate_process::run(list, &[]));
    let Ok(Ok(finished)) = listing.await else {
        return Diagnosis::absent(CHECK, "`tesseract` cannot be started", INSTALL);
    };
    let listed = String::from_utf8_lossy(&finished.output);
    let installed: Vec<&str> = listed
        .lines()
        .skip(1)
        .map(str::trim)
        .filter(|language| *language != "osd")
        .collect();

    if let Ok(config) = app
        .settings
        .config::<ProvenanceConfig>(ProvenanceGate::ABOUT.name)
        && let Some(chosen) = &config.ocr_languages
        && let Some(absent) = chosen.split('+').find(|one| !installed.contains(one))
    {
        let found = format!("`tesseract` lacks the language `{absent}`");
        let mend =
            format!("install its data (Debian: tesseract-ocr-{absent}), or mend `ocr_languages`");
        return Diagnosis::broken(CHECK, found, mend);
    }
    if installed.is_empty() {
        let found = format!("`tesseract` has no language{}", finished.last_words());
        return Diagnosis::broken(CHECK, found, INSTALL);
    }
    Diagnosis::ok(CHECK, format!("tesseract reads {}", installed.join(", ")))
}
