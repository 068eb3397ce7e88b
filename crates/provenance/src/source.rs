//! A file, or what a feed gave, as the readers see it.

use std::{fmt::Display, sync::Arc};

use gate_bank::Statement;
use gate_core::{Artifact, Context, Digest, GateError};
use gate_documents::{Document, DocumentError};
use serde::Serialize;

use crate::{DateOrder, ProvenanceConfig, in_statement, ocr};

const MOST_DEPTH: usize = 3;
const MOST_ATTACHMENTS: usize = 100;
/// Of a mail and its attachments together, since each small one may unpack to much.
const MOST_TEXT_BYTES: usize = 8 << 20;

/// One file that was read. Each attachment of a mail is a source of its own.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Source {
    /// The artifact's name. An attachment's is `MAIL#NAME`.
    pub name: String,
    /// The digest of its bytes.
    pub sha256: Digest,
    /// The document or the statement that it was read as.
    #[serde(flatten)]
    pub content: Content,
    /// What of it was not read, and why.
    pub unread: Vec<String>,
    /// Whether the feed gave it for this check.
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
        match &self.content {
            Content::Document(document) => Some(document),
            Content::Statement(_) => None,
        }
    }

    pub(crate) fn statement(&self) -> Option<&Statement> {
        match &self.content {
            Content::Statement(statement) => Some(statement),
            Content::Document(_) => None,
        }
    }

    /// Nothing anchors in a statement that contradicts itself.
    pub(crate) fn refuse_conflict(&self) -> Result<(), GateError> {
        match self.statement().and_then(|own| own.conflicts.first()) {
            Some(conflict) => {
                let advice = "export the whole statement again, with money out negative";
                let why = format!("{conflict}; {advice}");
                Err(unreadable(&self.name, with_unread(why, &self.unread)))
            }
            None => Ok(()),
        }
    }

    fn text_bytes(&self) -> usize {
        let Some(document) = self.document() else {
            return 0;
        };
        let lines = document.pages.iter().flat_map(|page| &page.lines);
        let shown = lines.map(|line| line.text.len());
        shown
            .chain(document.hidden.iter().map(|hidden| hidden.text.len()))
            .sum()
    }

    /// Whether it is a document that shows no letter or digit.
    fn is_blank(&self) -> bool {
        self.document().is_some_and(|document| {
            let mut lines = document.pages.iter().flat_map(|page| &page.lines);
            !lines.any(|line| line.text.contains(char::is_alphanumeric))
        })
    }
}

/// Reads a file as the gate would, with its attachments after it, and runs OCR on every page that
/// has no text.
pub async fn inspect(
    file: Artifact,
    config: &ProvenanceConfig,
    cx: &Context,
) -> Result<Vec<Source>, GateError> {
    let mut sources = open(file, config, cx).await?;
    ocr::read(&mut sources, ocr::Pictures::Scans, config, cx).await?;
    Ok(sources)
}

/// OCR is slow, so it runs here only on a file that has no text at all.
pub(crate) async fn open(
    file: Artifact,
    config: &ProvenanceConfig,
    cx: &Context,
) -> Result<Vec<Source>, GateError> {
    let name = file.name().to_owned();
    let dates = config.dates;
    let mut sources = cx
        .blocking(move |_| read(file.name(), &file.read(gate_documents::MOST_BYTES)?, dates))
        .await?;

    if sources.iter().all(Source::is_blank) {
        ocr::read(&mut sources, ocr::Pictures::Scans, config, cx).await?;
    }
    if sources.iter().all(Source::is_blank) {
        return Err(unreadable(&name, "it shows no text"));
    }
    Ok(sources)
}

/// The file, then its attachments.
pub(crate) fn read(
    name: &str,
    bytes: &[u8],
    dates: Option<DateOrder>,
) -> Result<Vec<Source>, GateError> {
    let mut sources = Vec::new();
    match add(name, bytes, dates, 0, &mut sources) {
        Ok(()) => Ok(sources),
        Err(NotRead::Unsupported(why)) => Err(unreadable(name, why)),
        Err(NotRead::Failed(error)) => Err(error),
    }
}

pub(crate) fn unreadable(name: &str, why: impl Display) -> GateError {
    GateError::Input(format!("cannot read {name}: {why}"))
}

/// What was left out of a statement may be why the rest makes no sense.
fn with_unread(why: impl Display, unread: &[String]) -> String {
    match unread.first() {
        Some(note) => format!("{why} ({note})"),
        None => why.to_string(),
    }
}

enum NotRead {
    /// It is of no kind that can be read, which in an attachment is only a warning.
    Unsupported(DocumentError),
    Failed(GateError),
}

fn add(
    name: &str,
    bytes: &[u8],
    dates: Option<DateOrder>,
    depth: usize,
    sources: &mut Vec<Source>,
) -> Result<(), NotRead> {
    if depth > MOST_DEPTH || sources.len() > MOST_ATTACHMENTS {
        return Err(NotRead::Failed(GateError::Limit(format!(
            "{name}: a mail may have {MOST_ATTACHMENTS} attachments, {MOST_DEPTH} deep"
        ))));
    }

    if sources.iter().map(Source::text_bytes).sum::<usize>() > MOST_TEXT_BYTES {
        return Err(NotRead::Failed(GateError::Limit(format!(
            "{name}: a mail's attachments may have {} MiB of text together",
            MOST_TEXT_BYTES >> 20
        ))));
    }

    let mut unread = Vec::new();
    let mut content = read_content(name, bytes, dates, &mut unread)?;
    let mut attachments = Vec::new();
    if let Content::Document(document) = &mut content {
        attachments = std::mem::take(&mut document.attachments);
        unread = std::mem::take(&mut document.unread);
    }
    let own_index = sources.len();
    sources.push(Source {
        name: name.to_owned(),
        sha256: Digest::of(bytes),
        content,
        unread,
        is_fresh: false,
        bytes: bytes.into(),
    });

    for attachment in attachments {
        let full_name = format!("{name}#{}", attachment.name);
        match add(&full_name, &attachment.bytes, dates, depth + 1, sources) {
            Ok(()) => {}
            Err(NotRead::Unsupported(why)) => {
                if let Some(mail) = sources.get_mut(own_index) {
                    let note = format!("the attachment {} was not read: {why}", attachment.name);
                    mail.unread.push(note);
                }
            }
            Err(failed) => return Err(failed),
        }
    }
    Ok(())
}

/// A statement is tried first, since most are text and would read as a document too.
fn read_content(
    name: &str,
    bytes: &[u8],
    dates: Option<DateOrder>,
    unread: &mut Vec<String>,
) -> Result<Content, NotRead> {
    if !gate_documents::is_container(bytes)
        && let Some(statement) =
            in_statement::hidden::read_shown(bytes, dates.map(Into::into), unread)
    {
        return match statement {
            Ok(statement) => Ok(Content::Statement(statement)),
            Err(error) => Err(NotRead::Failed(unreadable(
                name,
                with_unread(error, unread),
            ))),
        };
    }

    match gate_documents::read_named(name, bytes) {
        Ok(document) => Ok(Content::Document(document)),
        Err(error @ DocumentError::Unsupported(_)) => Err(NotRead::Unsupported(error)),
        Err(error) => Err(NotRead::Failed(unreadable(name, error))),
    }
}
