//! The files of the `bank` input, as one statement.

use gate_bank::Statement;
use gate_core::{Artifact, Digest, GateError, Location};
use gate_values::text::{self, NotText};

const FORMATS: &str = "CAMT, OFX, MT940, CFONB 120, Qonto or Wise JSON, or CSV or xlsx under a \
                       header such as Date;Libellé;Montant";
/// For all the files together.
const MOST_BYTES: u64 = 64 << 20;

pub(super) struct BankFiles {
    pub statement: Statement,
    /// The first file, which stands for all in a finding about the statement.
    pub place: Location,
    /// Of their contents.
    pub digest: Digest,
}

pub(super) fn read(files: &[Artifact]) -> Result<BankFiles, GateError> {
    let mut parts = Vec::new();
    let mut digest = Digest::ZERO;
    let mut size = 0;
    for file in files {
        let bytes = file.read(MOST_BYTES)?;
        size += bytes.len() as u64;
        if size > MOST_BYTES {
            return Err(GateError::Limit(format!(
                "the statement's files hold over {} MiB; reconcile a shorter period",
                MOST_BYTES >> 20
            )));
        }
        digest = digest.chain(Digest::of(&bytes));
        parts.push((file.name().to_owned(), statement(file, &bytes)?));
    }

    match (Statement::join(parts), files.first()) {
        (Some(statement), Some(first)) => Ok(BankFiles {
            statement,
            place: first.location(),
            digest,
        }),
        _ => Err(GateError::Input("the input `bank` is missing".to_owned())),
    }
}

fn statement(file: &Artifact, bytes: &[u8]) -> Result<Statement, GateError> {
    let place = file.location();
    if let Some(result) = gate_bank::read(bytes) {
        return result.map_err(|error| GateError::Input(format!("{place}: {error}")));
    }

    let mut why = format!("{place} is not a bank statement in a known format: {FORMATS}");
    if bytes.starts_with(b"PK") {
        why += "; a zip must be whole, have no password, and hold such files";
    } else if let Err(error @ NotText::Invalid { .. }) = text::decode(bytes) {
        // A stray byte in the header may be what hides the format.
        why += &format!("; {error}");
    }
    Err(GateError::Input(why))
}

/// A line of one of the files.
pub(super) fn place_in(file: Option<&str>, line: Option<u64>, first: &Location) -> Location {
    let place = file.map_or_else(|| first.clone(), Location::new);
    match line {
        Some(line) => place.line(line),
        None => place,
    }
}
