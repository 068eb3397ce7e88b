//! A document's bytes as text: UTF-8, UTF-16 with its mark, or the charset that its XML declaration
//! or its HTML `<meta>` names. Plain text declares nothing, so nothing else is tried for it.

use std::borrow::Cow;

use gate_values::text::{self, Encoding, NotText};
use scraper::Html;

use crate::html;

/// A declaration is looked for in this many bytes.
const HEAD: usize = 8 << 10;

/// Valid UTF-8 is UTF-8 whatever it declares, since editors and mailers convert a file and leave
/// its declaration. Text in another charset is all but never valid UTF-8, unless it is ASCII.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    let not_utf8 = match text::decode(bytes) {
        Ok(text) => return Ok(text),
        Err(error) => error,
    };

    match declared(bytes) {
        Some(charset) if charset.is_single_byte() && is_partly_utf8(bytes) => Err(not_utf8),
        Some(charset) => text::decode_as(bytes, charset),
        None => Err(not_utf8),
    }
}

/// A mail's part by the rules of [`decode`], given its bytes and what the parser made of them under
/// its label. `None` if it is not valid text.
pub(crate) fn of_mail_part(bytes: &[u8], parsed: &str, label: Option<&str>) -> Option<String> {
    // ASCII is left to the label, since UTF-7 and ISO-2022-JP are written in it.
    if !bytes.is_ascii()
        && let Ok(text) = str::from_utf8(bytes)
    {
        return Some(text.to_owned());
    }
    let charset = label.and_then(|label| Encoding::for_label(label.as_bytes()));
    let is_single_byte = charset.is_none_or(Encoding::is_single_byte);
    // U+FFFD stands for an invalid byte, and would part `4 650,00` as a letter does.
    if parsed.contains(char::REPLACEMENT_CHARACTER) || (is_single_byte && is_partly_utf8(bytes)) {
        return None;
    }
    Some(parsed.to_owned())
}

/// Whether a header has an invalid byte, or is UTF-8 that was read under another label, as
/// `4Â 650,00` is.
pub(crate) fn is_garbled(header: &str) -> bool {
    let mut bytes = Vec::new();
    for letter in header.chars() {
        match u8::try_from(letter) {
            Ok(byte) => bytes.push(byte),
            Err(_) => bytes.extend(text::WINDOWS_1252.encode(&letter.to_string()).0.iter()),
        }
    }
    header.contains(char::REPLACEMENT_CHARACTER) || is_partly_utf8(&bytes)
}

/// Whether an accented letter, a special space or `€` is written as in UTF-8. A charset of one byte
/// would turn `4 650,00` with such a no-break space into `4Â 650,00`, which reads as 650.
fn is_partly_utf8(bytes: &[u8]) -> bool {
    bytes
        .utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars())
        .any(|letter| matches!(letter, '\u{a0}'..='\u{ff}' | '\u{2000}'..='\u{20cf}'))
}

fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(crate::head(bytes, HEAD));
    let head = head.trim_start();

    let charset = xml_declaration(head).or_else(|| html_meta(head))?;
    // A declaration that was read as ASCII is not in UTF-16, whatever it says.
    Some(charset.output_encoding())
}

/// `<?xml version="1.0" encoding="ISO-8859-15"?>` gives ISO 8859-15.
fn xml_declaration(head: &str) -> Option<&'static Encoding> {
    let (declaration, _) = head.strip_prefix("<?xml")?.split_once("?>")?;
    parameter(declaration, "encoding")
}

/// `<meta charset=latin1>` and `<meta http-equiv=Content-Type content="text/html; charset=latin1">`
/// both give Windows-1252, as in a browser.
fn html_meta(head: &str) -> Option<&'static Encoding> {
    if !html::is_html(&crate::lowercase_start(head, crate::START_CHARACTERS)) {
        return None;
    }

    let page = Html::parse_document(head);
    let mut metas = page
        .root_element()
        .descendent_elements()
        .filter(|element| element.value().name() == "meta");
    metas.find_map(|meta| {
        if let Some(label) = meta.attr("charset") {
            Encoding::for_label(label.as_bytes())
        } else if meta
            .attr("http-equiv")?
            .eq_ignore_ascii_case("content-type")
        {
            parameter(&meta.attr("content")?.to_lowercase(), "charset")
        } else {
            None
        }
    })
}

/// The charset after `name=`, with or without quotes.
fn parameter(text: &str, name: &str) -> Option<&'static Encoding> {
    let (_, after_name) = text.split_once(name)?;
    let value = after_name.trim_start().strip_prefix('=')?;
    let label = value
        .split(|c: char| c.is_whitespace() || "\"';".contains(c))
        .find(|word| !word.is_empty())?;
    Encoding::for_label(label.as_bytes())
}
