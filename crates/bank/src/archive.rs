//! A zip of statements, as banks deliver CAMT. Nothing is written to disk.

use std::io::{Cursor, Read};

use gate_values::FileKind;
use zip::ZipArchive;

use crate::{BankError, Format, MOST_BYTES, Options, SNIFFED, Statement, error::Fault};

/// Five years of daily statements.
const MOST_MEMBERS: usize = 2000;
/// A zip of daily zips, and no deeper.
const MOST_DEPTH: usize = 2;

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// Opens a zip, unless it is an office document.
pub fn open(bytes: &[u8]) -> Option<Archive<'_>> {
    if !bytes.starts_with(b"PK") {
        return None;
    }
    let archive = ZipArchive::new(Cursor::new(bytes)).ok()?;
    let is_document = ["[Content_Types].xml", "xl/workbook.xml", "mimetype"]
        .iter()
        .any(|name| archive.index_for_name(name).is_some());
    (!is_document).then_some(archive)
}

/// `None` if it holds no statement.
pub fn read(mut archive: Archive<'_>, options: Options) -> Option<Result<Statement, BankError>> {
    if !may_hold_statement(&mut archive) {
        return None;
    }
    let mut budget = Budget {
        members: MOST_MEMBERS,
        bytes: MOST_BYTES,
    };
    read_members(archive, options, 1, &mut budget).transpose()
}

/// Goes by each member's first bytes, so that any other zip is neither unpacked nor refused.
fn may_hold_statement(archive: &mut Archive<'_>) -> bool {
    (0..archive.len().min(MOST_MEMBERS)).any(|index| {
        let Ok(member) = archive.by_index(index) else {
            return false;
        };
        let mut head = Vec::new();
        // Damage is reported when the member is read whole.
        member.take(SNIFFED as u64).read_to_end(&mut head).ok();
        head.starts_with(b"PK") || crate::recognise_undecoded(&head).is_some()
    })
}

/// What may still be unpacked, at any depth.
struct Budget {
    members: usize,
    bytes: usize,
}

fn read_members(
    mut archive: Archive<'_>,
    options: Options,
    depth: usize,
    budget: &mut Budget,
) -> Result<Option<Statement>, BankError> {
    if depth > MOST_DEPTH {
        return Err(too_large(format!("its zips are over {MOST_DEPTH} deep")));
    }
    budget.members = budget
        .members
        .checked_sub(archive.len())
        .ok_or_else(|| too_large(format!("it holds over {MOST_MEMBERS} files")))?;

    let mut statements = Vec::new();
    let mut unknown = None;
    for index in 0..archive.len() {
        let name = member_name(&mut archive, index)?;
        if is_clutter(&name) {
            continue;
        }
        let bytes = unpack(&mut archive, index, &name, budget)?;
        // Banks put the printed statement beside the one for programs.
        if matches!(FileKind::of(&bytes), Some(FileKind::Pdf | FileKind::Image)) {
            continue;
        }

        let read = match open(&bytes) {
            Some(inner) => read_members(inner, options, depth + 1, budget),
            None => crate::read_file(&bytes, options).transpose(),
        };
        match read.map_err(|error| in_member(&name, error))? {
            Some(statement) => statements.push((name, statement)),
            None => unknown = unknown.or(Some(name)),
        }
    }

    match (Statement::join(statements), unknown) {
        (Some(_), Some(name)) => Err(in_member(
            &name,
            "it is no statement, and may be a damaged one; give the statements without it",
        )),
        (statement, _) => Ok(statement),
    }
}

fn member_name(archive: &mut Archive<'_>, index: usize) -> Result<String, BankError> {
    let member = archive
        .by_index_raw(index)
        .map_err(|error| Fault::Truncated(error.to_string()).in_format(Format::Zip))?;
    Ok(String::from_utf8_lossy(member.name_raw()).into_owned())
}

/// A folder, or what a system adds to one: `__MACOSX/._a.xml`, `.DS_Store`, `Thumbs.db`.
fn is_clutter(path: &str) -> bool {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    matches!(name, "" | ".DS_Store" | "Thumbs.db" | "desktop.ini") || name.starts_with("._")
}

/// Counts the bytes that come out, since the size that a zip declares may be false.
fn unpack(
    archive: &mut Archive<'_>,
    index: usize,
    name: &str,
    budget: &mut Budget,
) -> Result<Vec<u8>, BankError> {
    let member = archive
        .by_index(index)
        .map_err(|error| in_member(name, error))?;
    let mut bytes = Vec::new();
    member
        .take(budget.bytes as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| in_member(name, error))?;
    budget.bytes = budget
        .bytes
        .checked_sub(bytes.len())
        .ok_or_else(|| too_large(format!("it unpacks to over {} MiB", MOST_BYTES >> 20)))?;
    Ok(bytes)
}

fn too_large(cause: String) -> BankError {
    Fault::TooLarge(cause).in_format(Format::Zip)
}

fn in_member(name: &str, cause: impl ToString) -> BankError {
    BankError::InArchive {
        member: name.chars().take(200).collect(),
        cause: cause.to_string(),
    }
}
