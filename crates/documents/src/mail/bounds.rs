//! Bounds a mail before it is parsed.
//!
//! The parser follows a forwarded mail into every mail that it holds, to any depth, and recurses.
//! So the type of such a part is masked, and it comes out as an attachment like any other. Headers
//! are looked for everywhere, since only the parser knows where a part begins.

use std::borrow::Cow;

use mail_parser::{ContentType, parsers::MessageStream};

use crate::DocumentError;

const MOST_HEADERS: usize = 1_000_000;
const MOST_HEADER_BYTES: usize = 64 << 10;
const MOST_PARTS: usize = 1000;
/// The parser may search the whole mail for the boundary of each.
const MOST_MULTIPARTS: usize = 100;
const TOO_MANY_PARTS: DocumentError = DocumentError::Limit(
    "a mail may have 1,000 parts in 100 groups, with the mails that it forwards",
);

/// The headers whose values are parsed.
const PARSED: [&[u8]; 4] = [
    CONTENT_TYPE,
    b"content-disposition",
    b"content-transfer-encoding",
    b"subject",
];
const CONTENT_TYPE: &[u8] = b"content-type";

/// What stands for [`MASKED`]. It is as long, so that every offset holds for the mail as it came.
pub(super) const MASK: &str = "x-7fw3d";
pub(super) const MASKED: &str = "message";

/// The mail as the parser may be given it.
pub(super) fn checked(mail: &[u8]) -> Result<Cow<'_, [u8]>, DocumentError> {
    let mut masked = Cow::Borrowed(mail);
    let mut parsed_headers = 0;
    let mut multiparts = 0;

    for (count, colon) in memchr::memchr_iter(b':', mail).enumerate() {
        if count > MOST_HEADERS {
            return Err(DocumentError::Limit("a mail may have a million headers"));
        }
        let (before, after) = mail.split_at(colon + 1);
        let Some(&name) = PARSED.iter().find(|name| ends_with_name(before, name)) else {
            continue;
        };

        parsed_headers += 1;
        if parsed_headers > PARSED.len() * MOST_PARTS {
            return Err(TOO_MANY_PARTS);
        }
        let value = header_value(after)?;
        if name != CONTENT_TYPE {
            continue;
        }
        let Some(content_type) = content_type(value) else {
            continue;
        };

        if content_type.ctype() == "multipart" {
            multiparts += 1;
            check_multipart(&content_type, after, multiparts)?;
        } else if content_type.ctype() == MASKED {
            let span = colon + 1..colon + 1 + value.len();
            mask(masked.to_mut().get_mut(span).unwrap_or_default())?;
        }
    }
    Ok(masked)
}

/// Whether the bytes end in this name and a colon. The parser ignores spaces within a name.
fn ends_with_name(bytes: &[u8], name: &[u8]) -> bool {
    let before_colon = bytes.iter().rev().skip(1);
    let letters = before_colon.filter(|byte| **byte == b'\n' || !byte.is_ascii_whitespace());
    let letters = letters.take(name.len()).map(u8::to_ascii_lowercase);
    letters.eq(name.iter().rev().copied())
}

/// Up to the first line that is not indented.
fn header_value(rest: &[u8]) -> Result<&[u8], DocumentError> {
    let head = crate::head(rest, MOST_HEADER_BYTES);
    let is_last = |end: &usize| !matches!(rest.get(end + 1), Some(b' ' | b'\t'));
    match memchr::memchr_iter(b'\n', head).find(is_last) {
        Some(end) => Ok(crate::head(rest, end + 1)),
        None if head.len() == rest.len() => Ok(rest),
        None => Err(DocumentError::Limit("a mail's header may have 64 KiB")),
    }
}

fn content_type(value: &[u8]) -> Option<ContentType<'_>> {
    MessageStream::new(value)
        .parse_content_type()
        .into_content_type()
}

fn check_multipart(
    content_type: &ContentType,
    rest: &[u8],
    multiparts: usize,
) -> Result<(), DocumentError> {
    // Its parts are mails without saying so, which leaves nothing to mask.
    if content_type.subtype() == Some("digest") {
        return Err(DocumentError::Unsupported("a digest of mails".to_owned()));
    }
    let Some(boundary) = content_type.attribute("boundary") else {
        return Ok(());
    };

    let delimiter = format!("--{boundary}");
    let mut delimiters = memchr::memmem::find_iter(rest, &delimiter);
    if multiparts > MOST_MULTIPARTS || delimiters.nth(MOST_PARTS).is_some() {
        return Err(TOO_MANY_PARTS);
    }
    Ok(())
}

fn mask(value: &mut [u8]) -> Result<(), DocumentError> {
    let spaces = value.len() - value.trim_ascii_start().len();
    match value.get_mut(spaces..spaces + MASK.len()) {
        Some(word) if word.eq_ignore_ascii_case(MASKED.as_bytes()) => {
            word.copy_from_slice(MASK.as_bytes());
            Ok(())
        }
        _ => Err(DocumentError::Damaged(
            "the type of a forwarded mail is not written plainly".to_owned(),
        )),
    }
}
