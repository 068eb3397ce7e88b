//! A mail's subject, body and attachments. Each part is decoded in the charset that it declares.

mod bounds;

use gate_values::{WordList, text};
use mail_parser::{
    Encoding, HeaderName, Message, MessageParser, MessagePart, MimeHeaders, PartType,
    decoders::{base64::base64_decode, quoted_printable::quoted_printable_decode},
};

use crate::{
    Attachment, Document, DocumentError, Format, Page, charset, html,
    typeset::{self, Text, Typesetter},
};
use bounds::{MASK, MASKED};

static MAILER_HEADERS: WordList = WordList::new(include_str!("../../data/mailer-headers.txt"));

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
    let masked = bounds::checked(bytes)?;
    let message = MessageParser::new()
        .header_content_type(HeaderName::ContentType)
        .header_content_type(HeaderName::ContentDisposition)
        .header_text(HeaderName::ContentTransferEncoding)
        .header_text(HeaderName::Subject)
        .default_header_ignore()
        .parse(masked.as_ref())
        .ok_or_else(|| DocumentError::Damaged("it is not a mail".to_owned()))?;
    check_readable(&message, bytes)?;

    let mut document = Document::new(Format::Mail, Vec::new());
    add_subject(&mut document, &message);
    // Of two alternatives, a person is shown the HTML.
    if message.html_bodies().map(MessagePart::len).sum::<usize>() > crate::MOST_TEXT_BYTES {
        return Err(DocumentError::Limit("a mail's body may have 8 MiB"));
    }
    let mut typesetter = Typesetter::default();
    for part in message.html_bodies() {
        add_body(&mut document, &mut typesetter, part, bytes)?;
    }

    for (number, part) in (1..).zip(message.attachments()) {
        let name = match part.attachment_name() {
            Some(name) => name.to_owned(),
            None => format!("attachment {number}"),
        };
        document.attachments.push(Attachment {
            name,
            bytes: attached_bytes(part, bytes),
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

fn add_subject(document: &mut Document, message: &Message) {
    let written = message.subject().unwrap_or_default();
    let subject = typeset::line(written, 0, None);

    let mut page = Page::default();
    if charset::is_garbled(written) || has_mislabelled_subject(message) {
        let note = "the subject was not read: it is not written in the charset that it declares";
        document.unread.push(note.to_owned());
    } else if !subject.text.is_empty() {
        page.lines.push(subject);
    }
    document.pages.push(page);
}

/// Whether the subject is UTF-8 under another label. `=?koi8-r?Q?4=C2=A0650?=` would give `4б═650`,
/// which reads as 650.
fn has_mislabelled_subject(message: &Message) -> bool {
    let header = message.header_raw("Subject").unwrap_or_default();
    let Some((plain, encoded)) = header.split_once("=?") else {
        return false;
    };
    let words = Vec::from_iter(encoded.split("=?").map(|word| match word.split_once('?') {
        Some((label, rest)) if !label.contains([' ', '=']) => format!("utf-8?{rest}"),
        _ => word.to_owned(),
    }));
    let relabelled = format!("Subject:{plain}=?{}\n\n", words.join("=?"));

    let parsed = MessageParser::default().parse_headers(relabelled.as_bytes());
    let as_utf8 = parsed
        .as_ref()
        .and_then(Message::subject)
        .unwrap_or_default();
    let as_labelled = message.subject().unwrap_or_default();
    if as_utf8.contains(char::REPLACEMENT_CHARACTER) {
        // Either the label is right, or this is UTF-8 with a stray byte. A lost separator tells.
        return wide_separators(as_utf8) > wide_separators(as_labelled);
    }
    !as_utf8.is_ascii() && as_labelled != as_utf8
}

/// Counts the separators after a digit that are not ASCII, as in `4 650` or `4’650`.
fn wide_separators(text: &str) -> usize {
    let is_wide = |c: char| c == '’' || (c.is_whitespace() && !c.is_ascii());
    let pairs = text.chars().zip(text.chars().skip(1));
    pairs
        .filter(|&(before, c)| before.is_ascii_digit() && is_wide(c))
        .count()
}

fn add_body(
    document: &mut Document,
    typesetter: &mut Typesetter,
    part: &MessagePart,
    mail: &[u8],
) -> Result<(), DocumentError> {
    let (PartType::Text(decoded) | PartType::Html(decoded)) = &part.body else {
        return Ok(());
    };
    let text = text_of(part, decoded, mail).map_err(|_| {
        let label = charset_label(part).unwrap_or("UTF-8");
        DocumentError::Damaged(format!("its body is not valid {label} text"))
    })?;

    if part.is_text_html() {
        let body = html::read(&text)?;
        document.pages.extend(body.pages);
        document.hidden.extend(body.hidden);
        document.may_look_different |= body.may_look_different;
    } else {
        typesetter.paragraph(&Text::new(&text, None))?;
        document.pages.push(typesetter.page());
    }
    Ok(())
}

/// A text is put into UTF-8 if its label says how. Otherwise it stays as it was sent, for its own
/// reader to take, as a bank's export, or to refuse.
fn attached_bytes(part: &MessagePart, mail: &[u8]) -> Vec<u8> {
    let (PartType::Text(decoded) | PartType::Html(decoded)) = &part.body else {
        let is_masked = memchr::memmem::find(part.contents(), MASK.as_bytes()).is_some();
        return if is_masked {
            sent_bytes(part, mail)
        } else {
            part.contents().to_vec()
        };
    };
    match text_of(part, decoded, mail) {
        Ok(text) => text.into_bytes(),
        Err(sent) => sent,
    }
}

/// A part's text, or its bytes as they were sent if they are not valid text.
///
/// What the parser made of it stands, unless a byte was invalid or another charset than UTF-8 was
/// applied. Only then is the transfer encoding undone again, to see the bytes.
fn text_of(part: &MessagePart, parsed: &str, mail: &[u8]) -> Result<String, Vec<u8>> {
    // A text may quote the header of a forwarded mail.
    let parsed = parsed.replace(MASK, MASKED);
    let label = charset_label(part);
    let is_utf8 = label.is_none_or(|label| label.eq_ignore_ascii_case("utf-8"));
    if parsed.is_ascii() || (is_utf8 && !parsed.contains(char::REPLACEMENT_CHARACTER)) {
        return Ok(parsed);
    }

    let sent = sent_bytes(part, mail);
    charset::of_mail_part(&sent, &parsed, label).ok_or(sent)
}

/// A part's bytes before any charset is applied to them, which the parser does not keep.
fn sent_bytes(part: &MessagePart, mail: &[u8]) -> Vec<u8> {
    let span = part.offset_body as usize..part.offset_end as usize;
    let body = mail.get(span).unwrap_or_default();
    let decoded = match part.encoding {
        Encoding::Base64 => base64_decode(body),
        Encoding::QuotedPrintable => quoted_printable_decode(body),
        Encoding::None => None,
    };
    decoded.unwrap_or_else(|| body.to_vec())
}

fn charset_label<'a>(part: &'a MessagePart) -> Option<&'a str> {
    part.content_type()?.attribute("charset")
}
