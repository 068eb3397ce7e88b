//! A mail's subject, body and attachments. Each part is decoded in the charset that it declares.

use gate_values::{WordList, text};
use mail_parser::{Message, MessageParser, MessagePart, MimeHeaders, PartType};

use crate::{Attachment, Document, DocumentError, Format, Page, charset, html, layout};

static MAILER_HEADERS: WordList = WordList::new(include_str!("../data/mailer-headers.txt"));

/// Whether it begins with headers, one of which only a mailer writes. `From: Acme` over
/// `MIME-Version: 1.0` is a mail; `From: Acme` over `Date: 3 May` may be a typed invoice.
pub(crate) fn is_mail(bytes: &[u8]) -> bool {
    let head = text::without_bom(crate::head(bytes, 64 << 10));
    let head = String::from_utf8_lossy(head).to_lowercase();
    let mut headers = head.lines().take_while(|line| !line.is_empty());

    headers.clone().all(is_header_line)
        && headers.any(|line| MAILER_HEADERS.iter().any(|name| line.starts_with(name)))
}

/// `subject: x`, its indented continuation, or an mbox's `from a@example.org`.
fn is_header_line(line: &str) -> bool {
    line.starts_with([' ', '\t'])
        || line.starts_with("from ")
        || line
            .split_once(':')
            .is_some_and(|(name, _)| !name.contains([' ', '<']))
}

pub(crate) fn read(bytes: &[u8]) -> Result<Document, DocumentError> {
    let bytes = text::without_bom(bytes);
    let message = MessageParser::default()
        .parse(bytes)
        .ok_or_else(|| DocumentError::Damaged("it is not a mail".to_owned()))?;
    check_readable(&message, bytes)?;

    let mut document = Document::new(Format::Mail, vec![subject_page(&message)]);
    // Of two alternatives, a person is shown the HTML.
    for part in message.html_bodies() {
        add_body(&mut document, part)?;
    }

    for (number, part) in (1..).zip(message.attachments()) {
        let name = match part.attachment_name() {
            Some(name) => name.to_owned(),
            None => format!("attachment {number}"),
        };
        document.attachments.push(Attachment {
            name,
            bytes: part.contents().to_vec(),
        });
    }
    Ok(document)
}

/// The parser gives what it can of any mail, so what it lacks is looked for here.
fn check_readable(message: &Message, bytes: &[u8]) -> Result<(), DocumentError> {
    if let Some(content_type) = message.content_type() {
        let subtype = content_type.subtype().unwrap_or_default();
        if subtype == "encrypted" || subtype.ends_with("pkcs7-mime") {
            return Err(DocumentError::Encrypted);
        }

        if let Some(boundary) = content_type.attribute("boundary") {
            let closing = format!("--{boundary}--");
            if memchr::memmem::rfind(bytes, closing.as_bytes()).is_none() {
                return Err(DocumentError::Truncated);
            }
        }
    }

    if message.parts.iter().any(|part| part.is_encoding_problem) {
        let why = "one of its parts cannot be decoded";
        return Err(DocumentError::Damaged(why.to_owned()));
    }
    Ok(())
}

fn subject_page(message: &Message) -> Page {
    let subject = layout::monospaced(message.subject().unwrap_or_default(), 0, None);
    if subject.text.is_empty() {
        Page::default()
    } else {
        Page::of_lines(vec![subject])
    }
}

fn add_body(document: &mut Document, part: &MessagePart) -> Result<(), DocumentError> {
    let (PartType::Text(decoded) | PartType::Html(decoded)) = &part.body else {
        return Ok(());
    };
    if decoded.len() > crate::MOST_TEXT_BYTES {
        return Err(DocumentError::Limit("a mail's body may have 8 MiB"));
    }
    let label = part
        .content_type()
        .and_then(|kind| kind.attribute("charset"));
    let text = charset::of_mail_part(decoded, label).ok_or_else(|| {
        let label = label.unwrap_or("UTF-8");
        DocumentError::Damaged(format!("its body is not valid {label} text"))
    })?;

    if part.is_text_html() {
        let body = html::read(&text)?;
        document.pages.extend(body.pages);
        document.hidden.extend(body.hidden);
    } else {
        let mut lines = layout::plain_text(&text);
        // The lines of a decoded part are not those of the file.
        for line in &mut lines {
            line.number = None;
        }
        document.pages.push(Page::of_lines(lines));
    }
    Ok(())
}
