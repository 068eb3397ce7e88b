#![doc = include_str!("../README.md")]

/// The list in `data/NAME.txt`.
macro_rules! word_list {
    ($name:literal) => {
        gate_values::WordList::new(include_str!(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/data/",
            $name,
            ".txt"
        )))
    };
}

mod archive;
mod camt;
mod cfonb;
mod charset;
mod error;
mod field;
mod json;
mod mt940;
mod ofx;
mod pages;
pub mod printed;
mod statement;
mod table;
mod unsupported;

use std::borrow::Cow;

use encoding_rs::{UTF_8, WINDOWS_1252};
use gate_values::{
    DayOrder, FileKind,
    table::Sheet,
    text::{self, NotText},
};

pub use error::BankError;
pub use pages::Missing;
pub use statement::{Balance, Format, Period, Statement, Transaction, Unused, UnusedBalance};

use error::Fault;

const MOST_BYTES: usize = 64 << 20;
/// A statement shows what it is within this many bytes.
const SNIFFED: usize = 64 << 10;

/// Reads a statement, whose format is recognised by its content.
///
/// `None` means that the bytes are not a statement at all, and `Some(Err(_))` that they are one and
/// cannot be read. A workbook that cannot be opened is an error, since nothing tells what it held.
pub fn read(bytes: &[u8]) -> Option<Result<Statement, BankError>> {
    read_with(bytes, Options::default())
}

/// What [`read_with`] takes from its caller.
#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    /// The order of day and month, for a table whose own dates do not show it.
    pub order: Option<DayOrder>,
    /// Called for each workbook that holds a statement, before its rows are read.
    pub screen: Option<&'a Screen<'a>>,
}

/// Given a workbook and its sheets, it empties the cells that must not be read, or says why it
/// cannot.
pub type Screen<'a> = dyn Fn(&[u8], &mut [Sheet]) -> Result<(), String> + 'a;

/// As [`read`], with options.
pub fn read_with(bytes: &[u8], options: Options) -> Option<Result<Statement, BankError>> {
    match archive::open(bytes) {
        Some(archive) => archive::read(archive, options),
        None => read_file(bytes, options),
    }
}

fn read_file(bytes: &[u8], options: Options) -> Option<Result<Statement, BankError>> {
    let is_too_large = bytes.len() > MOST_BYTES;
    let head = bytes.get(..SNIFFED).unwrap_or(bytes);
    let sniffed = if is_too_large { head } else { bytes };
    let is_workbook = bytes.starts_with(b"PK") && FileKind::of(sniffed) == Some(FileKind::Xlsx);

    if is_too_large {
        let format = if is_workbook {
            Format::Xlsx
        } else {
            recognise_undecoded(head)?
        };
        let fault = Fault::TooLarge(format!("it is over {} MiB", MOST_BYTES >> 20));
        return Some(Err(fault.in_format(format)));
    }
    if is_workbook {
        let result = table::read_workbook(bytes, options)?;
        return Some(result.map_err(|fault| fault.in_format(Format::Xlsx)));
    }

    match decode(bytes)? {
        Ok(text) => read_text(&text, options.order),
        Err(error) => Some(Err(error)),
    }
}

/// The text that [`read`] reads: Unicode, or the charset that the statement's format gives it.
///
/// `None` means that the bytes are neither Unicode text nor the text of a statement.
pub fn decode(bytes: &[u8]) -> Option<Result<Cow<'_, str>, BankError>> {
    match text::decode(bytes) {
        Ok(text) => Some(Ok(text)),
        Err(NotText::Invalid { line, .. }) => {
            let format = recognise_undecoded(bytes.get(..SNIFFED).unwrap_or(bytes))?;
            let decoded = charset::decode_legacy(bytes, format, line as u64);
            Some(decoded.map_err(|fault| fault.in_format(format)))
        }
        Err(_) => None,
    }
}

fn read_text(text: &str, order: Option<DayOrder>) -> Option<Result<Statement, BankError>> {
    let head = text.get(..text.floor_char_boundary(SNIFFED))?;
    let Some(format) = recognise(head) else {
        return unsupported::name(head).map(|name| Err(BankError::Unsupported { name }));
    };
    let result = match format {
        Format::Camt => camt::read(text),
        Format::Ofx => ofx::read(text),
        Format::Mt940 => mt940::read(text),
        Format::Cfonb120 => cfonb::read(text),
        Format::QontoJson | Format::WiseJson => json::read(text, format)?,
        Format::Csv | Format::Xlsx => table::read_text(text, head, order)?,
        Format::Zip => return None,
    };
    Some(result.map_err(|fault| fault.in_format(format)))
}

fn recognise(head: &str) -> Option<Format> {
    match head.trim_start().as_bytes() {
        [b'<', ..] if camt::recognises(head) => Some(Format::Camt),
        _ if ofx::recognises(head) || ofx::has_transactions(head) => Some(Format::Ofx),
        [b'<', ..] => None,
        _ if mt940::recognises(head) => Some(Format::Mt940),
        [b'{' | b'[', ..] => json::recognise(head),
        _ if cfonb::recognises(head) => Some(Format::Cfonb120),
        _ => table::delimiter(head).map(|_| Format::Csv),
    }
}

/// The format of bytes whose charset is not settled. No value is read from this lossy text.
fn recognise_undecoded(head: &[u8]) -> Option<Format> {
    [UTF_8, WINDOWS_1252].into_iter().find_map(|charset| {
        let (text, ..) = charset.decode(head);
        recognise(text.trim_start_matches('\u{feff}'))
    })
}
