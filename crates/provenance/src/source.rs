//! A file, or what a feed gave, as the readers see it.

use std::sync::Arc;

use gate_bank::Statement;
use gate_core::{Artifact, Context, Digest, GateError};
use gate_documents::{Document, DocumentError};
use serde::Serialize;

use crate::{ProvenanceConfig, ocr};

const MOST_DEPTH: usize = 3;
const MOST_ATTACHMENTS: usize = 100;

/// One file that was read. Each attachment of a mail is a source of its own.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Source {
    /// Its name. An attachment's is `MAIL#NAME`.
    pub name: String,
    /// The digest of its bytes.
    pub sha256: Digest,
    /// What it holds.
    #[serde(flatten)]
    pub content: Content,
    /// What of it was not read, and why.
    pub unread: Vec<String>,
    #[serde(skip)]
    pub(crate) is_fresh: bool,
    #[serde(skip)]
    pub(crate) bytes: Arc<[u8]>,
}

/// What a source holds.
#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Content {
    /// An invoice, a mail, or any other text.
    Document(Document),
    /// A bank's transactions.
    Statement(Statement),
}

impl Source {
    pub(crate) fn document(&self) -> Option<&Document> {
        if let Content::Document(document) = &self.content {
            Some(document)
        } else {
            None
        }
    }

    pub(crate) fn is_blank(&self) -> bool {
        let has_words = |page: &gate_documents::Page| {
            page.lines
                .iter()
                .any(|line| line.text.contains(char::is_alphanumeric))
        };
        self.document()
            .is_some_and(|document| !document.pages.iter().any(has_words))
    }
}

/// Reads a file as the gate would, with its attachments after it, and runs OCR on every page that has no text.
pub async fn inspect(
    file: Artifact,
    config: &ProvenanceConfig,
    cx: &Context,
) -> Result<Vec<Source>, GateError> {
    let mut sources = open(file, config, cx).await?;
    ocr::read(&mut sources, ocr::Reach::Scans, config, cx)
        .await
        .map(|_| sources)
}

/// OCR is slow, so it runs here only on a file that has no text at all.
pub(crate) async fn open(
    file: Artifact,
    config: &ProvenanceConfig,
    cx: &Context,
) -> Result<Vec<Source>, GateError> {
    let name = file.name().to_owned();
    let mut sources = cx
        .blocking(move |_| read(file.name(), &file.read(gate_documents::MOST_BYTES)?))
        .await?;
    if sources.iter().all(Source::is_blank) {
        ocr::read(&mut sources, ocr::Reach::Scans, config, cx).await?;
    }
    match sources.iter().all(Source::is_blank) {
        true => Err(GateError::Input(format!(
            "cannot read {name}: it shows no text"
        ))),
        false => Ok(sources),
    }
}

pub(crate) fn read(name: &str, bytes: &[u8]) -> Result<Vec<Source>, GateError> {
    let mut sources = Vec::new();
    match add(name, bytes, 0, &mut sources)? {
        Some(unsupported) => Err(GateError::Input(format!(
            "cannot read {name}: {unsupported}"
        ))),
        None => Ok(sources),
    }
}

/// Gives back why the file is of no kind that can be read, which in an attachment is no error.
fn add(
    name: &str,
    bytes: &[u8],
    depth: usize,
    sources: &mut Vec<Source>,
) -> Result<Option<DocumentError>, GateError> {
    let failed =
        |why: &dyn std::fmt::Display| GateError::Input(format!("cannot read {name}: {why}"));
    if depth > MOST_DEPTH || sources.len() > MOST_ATTACHMENTS {
        return Err(GateError::Limit(format!(
            "{name}: a mail may have {MOST_ATTACHMENTS} attachments, {MOST_DEPTH} deep"
        )));
    }
    let statement = if gate_documents::is_container(bytes) {
        None
    } else {
        gate_bank::read(bytes)
    };
    let (content, attachments) = match statement.transpose().map_err(|error| failed(&error))? {
        Some(statement) => (Content::Statement(statement), Vec::new()),
        None => match gate_documents::read(bytes) {
            Ok(mut document) => {
                let attachments = std::mem::take(&mut document.attachments);
                (Content::Document(document), attachments)
            }
            Err(error @ DocumentError::Unsupported(_)) => return Ok(Some(error)),
            Err(error) => return Err(failed(&error)),
        },
    };
    let own = sources.len();
    sources.push(Source {
        name: name.to_owned(),
        sha256: Digest::of(bytes),
        content,
        unread: Vec::new(),
        is_fresh: false,
        bytes: bytes.into(),
    });
    for attachment in attachments {
        let unsupported = add(
            &format!("{name}#{}", attachment.name),
            &attachment.bytes,
            depth + 1,
            sources,
        )?;
        if let Some((why, mail)) = unsupported.zip(sources.get_mut(own)) {
            mail.unread.push(format!(
                "the attachment {} was not read: {why}",
                attachment.name
            ));
        }
    }
    Ok(None)
}
