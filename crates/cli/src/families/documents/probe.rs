use gate_core::Gate;
use gate_provenance::{OcrStatus, ProvenanceConfig, ProvenanceGate, ocr_status};

use crate::{App, Diagnosis};

const CHECK: &str = "ocr";
const INSTALL: &str = "to read scans, install Tesseract with its French data \
                       (Debian: tesseract-ocr tesseract-ocr-fra)";

/// Whether Tesseract is there, with the languages that the settings name.
pub async fn ocr(app: &App) -> Diagnosis {
    // Settings that cannot be read have a diagnosis of their own.
    let config = app.settings.config(ProvenanceGate::ABOUT.name);
    let config: ProvenanceConfig = config.unwrap_or_default();

    match tokio::time::timeout(Diagnosis::TIMEOUT, ocr_status(&config)).await {
        Err(_) | Ok(OcrStatus::NotInstalled) => {
            Diagnosis::absent(CHECK, "`tesseract` cannot be started", INSTALL)
        }
        Ok(OcrStatus::LacksLanguage(language)) => {
            let found = format!("`tesseract` lacks the language `{language}`");
            let mend = format!(
                "install its data (Debian: tesseract-ocr-{language}), or mend `ocr_languages`"
            );
            Diagnosis::broken(CHECK, found, mend)
        }
        Ok(OcrStatus::NoLanguage(said)) => {
            Diagnosis::broken(CHECK, format!("`tesseract` has no language{said}"), INSTALL)
        }
        Ok(OcrStatus::Ready(languages)) => {
            Diagnosis::ok(CHECK, format!("tesseract reads {}", languages.join(", ")))
        }
    }
}
