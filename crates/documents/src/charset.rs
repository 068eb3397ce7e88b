//! A document's bytes as text: UTF-8, UTF-16 with its mark, or the charset that its XML declaration
//! or its HTML `<meta>` names. Plain text declares nothing, so nothing else is tried for it.

use std::borrow::Cow;

use gate_values::text::{self, Encoding, NotText, WINDOWS_1252};

use crate::recognise;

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
        Some(charset) if text::first_utf8_line(bytes, charset).is_some() => Err(not_utf8),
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
    let is_partly_utf8 = text::first_utf8_line(bytes, charset.unwrap_or(WINDOWS_1252)).is_some();
    // U+FFFD stands for an invalid byte, and would part `4 650,00` as a letter does.
    if parsed.contains(char::REPLACEMENT_CHARACTER) || is_partly_utf8 {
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
            Err(_) => bytes.extend(WINDOWS_1252.encode(&letter.to_string()).0.iter()),
        }
    }
    header.contains(char::REPLACEMENT_CHARACTER)
        || text::first_utf8_line(&bytes, WINDOWS_1252).is_some()
}

fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(crate::head(bytes, HEAD));
    let head = head.trim_start();

    let charset = text::xml_charset_label(head)
        .and_then(|label| Encoding::for_label(label.as_bytes()))
        .or_else(|| html_meta(head))?;
    // A declaration that was read as ASCII is not in UTF-16, whatever it says.
    Some(charset.output_encoding())
}

/// `<meta charset=latin1>` and `<meta http-equiv=Content-Type content="text/html; charset=latin1">`
/// both give Windows-1252, as in a browser.
fn html_meta(head: &str) -> Option<&'static Encoding> {
    if !recognise::is_html(head) {
        return None;
    }

    let head = head.to_lowercase();
    let mut pieces = head.split("<!--");
    let before_comments = pieces.next();
    let after_comments = pieces.filter_map(|piece| Some(piece.split_once("-->")?.1));
    before_comments
        .into_iter()
        .chain(after_comments)
        .flat_map(|markup| markup.split("<meta").skip(1))
        .filter_map(|rest| Some(rest.split_once('>')?.0))
        .filter(|tag| !tag.contains("content") || tag.contains("content-type"))
        .find_map(charset_parameter)
}

/// The charset after `charset=`, with or without quotes.
fn charset_parameter(text: &str) -> Option<&'static Encoding> {
    let (_, after_name) = text.split_once("charset")?;
    let value = after_name.trim_start().strip_prefix('=')?;
    let label = value
        .split(|c: char| c.is_whitespace() || "\"';/".contains(c))
        .find(|word| !word.is_empty())?;
    Encoding::for_label(label.as_bytes())
}
