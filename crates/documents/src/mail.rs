use mail_parser::{MessageParser, MimeHeaders, PartType};

use crate::{Attachment, Document, DocumentError, Format, Page, html, layout};

/// An invoice typed as `From: …` and `Date: …` is no mail, so a header that only a mailer writes is needed.
pub(crate) fn is_mail(bytes: &[u8]) -> bool {
    let head = String::from_utf8_lossy(gate_values::text::without_bom(
        bytes.get(..64 << 10).unwrap_or(bytes),
    ))
    .to_lowercase();
    let headers = Vec::from_iter(head.lines().take_while(|line| !line.is_empty()));
    let is_header = |line: &&str| {
        line.starts_with([' ', '\t'])
            || line.starts_with("from ")
            || line
                .split_once(':')
                .is_some_and(|(name, _)| !name.contains([' ', '<']))
    };
    let marks = [
        "mime-version:",
        "message-id:",
        "content-type:",
        "content-transfer-encoding:",
        "received:",
    ];
    headers.iter().all(is_header)
        && headers
            .iter()
            .any(|line| marks.iter().any(|mark| line.starts_with(mark)))
}

pub(crate) fn read(bytes: &[u8]) -> Result<Document, DocumentError> {
    let bytes = gate_values::text::without_bom(bytes);
    let message = MessageParser::default()
        .parse(bytes)
        .ok_or_else(|| DocumentError::Damaged("it is not a mail".to_owned()))?;
    if message
        .content_type()
        .and_then(|kind| kind.subtype())
        .is_some_and(|kind| kind == "encrypted" || kind.ends_with("pkcs7-mime"))
    {
        return Err(DocumentError::Encrypted);
    }
    let boundary = message
        .content_type()
        .and_then(|kind| kind.attribute("boundary"));
    if boundary.is_some_and(|boundary| {
        memchr::memmem::rfind(bytes, format!("--{boundary}--").as_bytes()).is_none()
    }) {
        return Err(DocumentError::Truncated);
    }
    if message.parts.iter().any(|part| part.is_encoding_problem) {
        return Err(DocumentError::Damaged(
            "one of its parts cannot be decoded".to_owned(),
        ));
    }
    let subject = layout::typed(message.subject().unwrap_or_default(), 0, None);
    let mut document = Document::new(
        Format::Mail,
        vec![Page::of_lines(Vec::from_iter(
            (!subject.text.is_empty()).then_some(subject),
        ))],
    );
    // Of two alternatives, a person is shown the HTML.
    for part in message.html_bodies() {
        match &part.body {
            PartType::Text(text) | PartType::Html(text) if text.len() > crate::MOST_TEXT_BYTES => {
                return Err(DocumentError::Limit("a mail's body may have 8 MiB"));
            }
            PartType::Html(markup) => {
                let body = html::read(markup)?;
                document.pages.extend(body.pages);
                document.hidden.extend(body.hidden);
            }
            PartType::Text(text) => {
                let mut lines = layout::plain(text);
                lines.iter_mut().for_each(|line| line.number = None);
                document.pages.push(Page::of_lines(lines));
            }
            _ => {}
        }
    }
    for (rank, part) in message.attachments().enumerate() {
        let name = part
            .attachment_name()
            .map_or_else(|| format!("attachment {}", rank + 1), str::to_owned);
        document.attachments.push(Attachment {
            name,
            bytes: part.contents().to_vec(),
        });
    }
    Ok(document)
}
