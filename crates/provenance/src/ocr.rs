//! Tesseract. What it says is recorded, so a replay does not need it.

use std::{process::Command, sync::Arc};

use gate_core::{Context, GateError};
use gate_documents::Page;

use crate::{Content, ProvenanceConfig, Source};

const MOST_PAGES: usize = 20;
const LANGUAGES: [&str; 6] = ["eng", "fra", "deu", "nld", "spa", "ita"];

/// Which pictures are worth reading.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    /// Pages that have no text.
    Scans,
    /// Also pictures that fill a quarter of a page.
    Large,
    /// Even a footer or a logo, which may hold an IBAN or a name.
    All,
}

impl Reach {
    fn takes(self, page: &Page) -> bool {
        let covered: f32 = page
            .pictures
            .iter()
            .map(|[left, top, right, bottom]| (right - left) * (bottom - top))
            .sum();
        let is_large = page
            .size
            .is_some_and(|[width, height]| covered * 4.0 > width * height);
        !page.pictures.is_empty()
            && (page.lines.is_empty() || self == Self::All || self == Self::Large && is_large)
    }
}

/// Returns whether any page was read. Only a scan needs tesseract: without it, the pictures of a page with text are noted.
pub(crate) async fn read(
    sources: &mut [Source],
    reach: Reach,
    config: &ProvenanceConfig,
    cx: &Context,
) -> Result<bool, GateError> {
    let mut has_read = false;
    for source in sources {
        let Content::Document(document) = &mut source.content else {
            continue;
        };
        let wanted = Vec::from_iter(
            document
                .pages
                .iter()
                .enumerate()
                .filter(|(_, page)| reach.takes(page))
                .map(|(rank, page)| (rank, page.lines.is_empty())),
        );
        if wanted.iter().filter(|(_, is_scan)| *is_scan).count() > MOST_PAGES {
            return Err(GateError::Limit(format!(
                "{}: OCR reads {MOST_PAGES} pages at most; split the file",
                source.name
            )));
        } else if wanted.is_empty() {
            continue;
        }
        source.unread.extend(
            (wanted.len() > MOST_PAGES)
                .then(|| format!("the pictures of only {MOST_PAGES} pages were read")),
        );
        let unread = Arc::new(document.clone());
        for (done, &(rank, is_scan)) in wanted.iter().take(MOST_PAGES).enumerate() {
            cx.checkpoint(done as u64, wanted.len() as u64)?;
            let (unread, bytes) = (Arc::clone(&unread), Arc::clone(&source.bytes));
            let undrawn = format!("cannot read {}", source.name);
            let recognise = async {
                let scan = cx
                    .blocking(move |_| {
                        unread
                            .scan(&bytes, rank)
                            .map_err(|error| GateError::Input(format!("{undrawn}: {error}")))
                    })
                    .await?;
                tesseract(&scan, config).await
            };
            match (
                cx.ask::<String>("tesseract", &format!("{} {rank}", source.sha256), recognise)
                    .await,
                document.pages.get_mut(rank),
            ) {
                (Ok(tsv), Some(page)) => page.add_ocr(&tsv),
                (Err(GateError::Unavailable(why)), _) if is_scan => {
                    return Err(GateError::Unavailable(format!(
                        "cannot read {}: {why}",
                        source.name
                    )));
                }
                (Err(GateError::Unavailable(why)), _) => {
                    source
                        .unread
                        .push(format!("its pictures were not read: {why}"));
                    break;
                }
                (other, _) => drop(other?),
            }
            has_read = true;
        }
    }
    Ok(has_read)
}

async fn tesseract(image: &[u8], config: &ProvenanceConfig) -> Result<String, GateError> {
    let run = async |arguments: &[&str], input: &[u8]| {
        let mut command = Command::new("tesseract");
        // Its threads cost more than they save.
        command.args(arguments).env("OMP_THREAD_LIMIT", "1");
        let finished = gate_process::run(command, input).await.map_err(|error| {
            GateError::Unavailable(format!(
                "OCR needs tesseract ({error}); install it, as with `apt install tesseract-ocr tesseract-ocr-fra`"
            ))
        })?;
        match finished.status.success() {
            true => Ok(String::from_utf8_lossy(&finished.output).into_owned()),
            false => Err(GateError::Unavailable(format!(
                "tesseract failed{}",
                finished.last_words()
            ))),
        }
    };
    let languages = match &config.ocr_languages {
        Some(chosen) => chosen.clone(),
        None => {
            let installed = run(&["--list-langs"], &[]).await?;
            Vec::from_iter(
                LANGUAGES
                    .into_iter()
                    .filter(|language| installed.lines().any(|line| line.trim() == *language)),
            )
            .join("+")
        }
    };
    if languages.is_empty() {
        let known = LANGUAGES.join(", ");
        return Err(GateError::Unavailable(format!(
            "tesseract has no language to read in; install one of {known}, or name yours in `ocr_languages`"
        )));
    }
    run(
        &["stdin", "stdout", "-l", &languages, "--psm", "3", "tsv"],
        image,
    )
    .await
}
