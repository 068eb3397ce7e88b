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

/// A mail's part, which the parser has decoded in the charset of this label, whatever it held. The
/// rules of [`decode`] apply to it too. `None` if it is not valid text.
pub(crate) fn of_mail_part<'a>(decoded: &'a str, label: Option<&str>) -> Option<Cow<'a, str>> {
    // It stands for an invalid byte, and would part `4 650,00` as a letter does.
    if decoded.contains(char::REPLACEMENT_CHARACTER) {
        return None;
    }
    let charset = label.and_then(|label| Encoding::for_label(label.as_bytes()));
    let Some(charset) = charset.filter(|charset| charset.is_single_byte()) else {
        return Some(decoded.into());
    };

    let bytes = encode(decoded, charset);
    if is_partly_utf8(&bytes) {
        String::from_utf8(bytes).ok().map(Cow::Owned)
    } else {
        Some(decoded.into())
    }
}

/// The bytes that gave this text. Strict Latin-1 has control codes where Windows-1252, which its
/// label also names, has `€` and the like.
fn encode(text: &str, charset: &'static Encoding) -> Vec<u8> {
    let mut bytes = Vec::new();
    for letter in text.chars() {
        match u8::try_from(letter) {
            Ok(byte @ ..0xa0) => bytes.push(byte),
            _ => bytes.extend_from_slice(&charset.encode(letter.encode_utf8(&mut [0; 4])).0),
        }
    }
    bytes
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
