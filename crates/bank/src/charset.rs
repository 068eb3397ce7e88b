//! Statements that are not Unicode: in the charset that they declare, or else in Windows-1252, as
//! banks export them.
//!
//! A damaged UTF-8 file must not pass for one of those. Its no-break spaces and minus signs would
//! turn into letters, and its amounts and headings would change with them.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use gate_values::text::{self, NotText};

use crate::{Format, error::Fault};

/// A declaration stands within this many bytes of the start.
const HEADER_BYTES: usize = 1024;

/// Decodes a statement that stops being valid Unicode at `invalid_line`.
pub fn decode_legacy(
    bytes: &[u8],
    format: Format,
    invalid_line: u64,
) -> Result<Cow<'_, str>, Fault> {
    let charset = charset_of(bytes, format)?;
    if let Some(utf8_line) = text::first_utf8_line(bytes, charset) {
        let cause = format!(
            "it is not valid UTF-8, though line {utf8_line} holds UTF-8 text; export the file again"
        );
        return Err(Fault::at(invalid_line, cause));
    }

    text::decode_as(bytes, charset).map_err(|error| match error {
        NotText::Invalid { line, encoding } => {
            let cause = format!("it is not valid {encoding}; export the file again");
            Fault::at(line as u64, cause)
        }
        other => Fault::at(1, other.to_string()),
    })
}

fn charset_of(bytes: &[u8], format: Format) -> Result<&'static Encoding, Fault> {
    if let Some((marked, _)) = Encoding::for_bom(bytes) {
        return Ok(marked);
    }

    let header = String::from_utf8_lossy(bytes.get(..HEADER_BYTES).unwrap_or(bytes));
    let header = header.trim_start();
    let label = match format {
        Format::Camt => xml_label(header),
        Format::Ofx if header.starts_with("<?xml") => xml_label(header),
        Format::Ofx => ofx_label(header),
        Format::QontoJson | Format::WiseJson => return Ok(UTF_8),
        Format::Mt940 | Format::Cfonb120 | Format::Csv | Format::Xlsx | Format::Zip => {
            return Ok(WINDOWS_1252);
        }
    };

    // OFX writes `1252` for `windows-1252`, and `8859-1` for `iso-8859-1`.
    ["", "windows-", "iso-"]
        .iter()
        .find_map(|prefix| Encoding::for_label(format!("{prefix}{label}").as_bytes()))
        .filter(|charset| charset.is_ascii_compatible())
        .ok_or_else(|| {
            let cause = format!("it cannot be read as `{label:.40}`, the charset that it declares");
            Fault::at(1, cause)
        })
}

/// XML's default is UTF-8.
fn xml_label(header: &str) -> &str {
    text::xml_charset_label(header).unwrap_or("UTF-8")
}

/// `ENCODING:USASCII` with `CHARSET:1252` gives `1252`, and so does a header that names no charset.
fn ofx_label(header: &str) -> &str {
    let value = |key| {
        let (_, rest) = header.split_once(key)?;
        rest.trim_start_matches(' ')
            .split(['\r', '\n', ' ', '<'])
            .next()
    };
    match (value("ENCODING:"), value("CHARSET:")) {
        (Some("UTF-8" | "UTF8" | "UNICODE"), _) => "UTF-8",
        (_, None | Some("" | "NONE")) => "1252",
        (_, Some(charset)) => charset,
    }
}
