#![doc = include_str!("../README.md")]

mod camt;
mod cfonb;
mod error;
mod field;
mod json;
mod mt940;
mod ofx;
mod statement;
mod table;

use gate_values::{FileKind, text};

pub use error::BankError;
pub use statement::{Balance, Format, Statement, Transaction, Unused, UnusedBalance};

use error::Fault;

const MOST_BYTES: usize = 64 << 20;
/// A statement shows what it is within this many bytes.
const SNIFFED: usize = 64 << 10;

/// Reads a statement, whose format is recognised by its content.
///
/// `None` means that the bytes are not a statement at all, and `Some(Err(_))` that they are one and cannot be read. A
/// workbook that cannot be opened is an error, since nothing tells what it held.
pub fn read(bytes: &[u8]) -> Option<Result<Statement, BankError>> {
    let too_large = (bytes.len() > MOST_BYTES)
        .then(|| Fault::TooLarge(format!("it is over {} MiB", MOST_BYTES >> 20)));
    let bytes = if too_large.is_some() {
        head_of(bytes)
    } else {
        bytes
    };
    if bytes.starts_with(b"PK") && FileKind::of(bytes) == Some(FileKind::Xlsx) {
        let read =
            too_large.map_or_else(|| table::read_workbook(bytes), |fault| Some(Err(fault)))?;
        return Some(read.map_err(|fault| fault.of(Format::Xlsx)));
    }
    let text = text::decode(bytes)
        .or_else(|_| text::decode_as(bytes, text::WINDOWS_1252))
        .ok()?;
    let head = text.get(..text.floor_char_boundary(SNIFFED))?;
    let format = recognise(head)?;
    let read = match (too_large, format) {
        (Some(fault), _) => Err(fault),
        (None, Format::Camt) => camt::read(&text),
        (None, Format::Ofx) => ofx::read(&text),
        (None, Format::Mt940) => mt940::read(&text),
        (None, Format::Cfonb120) => cfonb::read(&text),
        (None, Format::QontoJson | Format::WiseJson) => json::read(&text, format)?,
        (None, Format::Csv | Format::Xlsx) => table::read_text(&text, head)?,
    };
    Some(read.map_err(|fault| fault.of(format)))
}

fn recognise(head: &str) -> Option<Format> {
    match head.trim_start().as_bytes() {
        [b'<', ..] if camt::recognises(head) => Some(Format::Camt),
        _ if ofx::recognises(head) => Some(Format::Ofx),
        [b'<', ..] => None,
        _ if mt940::recognises(head) => Some(Format::Mt940),
        [b'{' | b'[', ..] => json::recognise(head),
        _ if cfonb::recognises(head) => Some(Format::Cfonb120),
        _ => table::delimiter(head).map(|_| Format::Csv),
    }
}

/// Ends on a whole character, or UTF-8 would be taken for Windows-1252.
fn head_of(bytes: &[u8]) -> &[u8] {
    let end = bytes
        .iter()
        .take(SNIFFED)
        .rposition(u8::is_ascii)
        .unwrap_or(0);
    bytes.get(..end).unwrap_or(bytes)
}
