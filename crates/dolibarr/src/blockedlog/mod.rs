//! The CSV that BlockedLog's admin page exports, in the layouts of versions 18 to 22 and of version
//! 24.

mod read;
mod records;

use gate_values::Amount;
use jiff::{Timestamp, civil::DateTime};

use crate::DolibarrError;

/// An export of the log, for a year or a month of logging.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Export {
    /// The signature that the first row continues.
    pub previous: Option<String>,
    /// Whether times are in UTC. Otherwise they are in the server's zone, which the file does not
    /// name.
    pub is_utc: bool,
    /// When it was made, if its header says so.
    pub exported_at: Option<Timestamp>,
    /// The rows, oldest first.
    pub rows: Vec<Row>,
    /// What the checksum on the last line says of the file.
    pub checksum: Checksum,
    /// The number of the last line.
    pub last_line: u64,
}

impl Export {
    /// Reads an export, which is UTF-8. Columns go by position, since the header is translated.
    pub fn read(bytes: &[u8]) -> Result<Self, DolibarrError> {
        read::export(bytes)
    }
}

/// The state of the file's own checksum. It takes no secret, so it shows accidents only.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Checksum {
    /// It holds, line endings and a byte-order mark aside.
    Intact,
    /// It does not hold.
    Broken,
    /// The file has no `END` line.
    Missing,
}

/// How a row is signed. An upgraded log holds both.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// SHA-256, after a salt.
    V1,
    /// HMAC-SHA-256.
    V2,
}

/// One logged event.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// Its line in the file, from 1.
    pub line: u64,
    /// Its id, which is not signed.
    pub id: u64,
    /// Such as `BILL_VALIDATE`.
    pub action: String,
    /// The ref of the invoice or payment.
    pub reference: String,
    /// The amount with tax.
    pub amount: Option<Amount>,
    /// When it was logged, as written.
    pub logged: Option<DateTime>,
    /// The date of the invoice or payment, as written.
    pub dated: Option<DateTime>,
    /// `logged` and `dated` in unix seconds, from a column that is not signed.
    pub hints: [Option<i64>; 2],
    /// The stored signature, in lowercase hex.
    pub signature: String,
    /// How it is signed.
    pub format: Format,
    /// The signed text before the first time, between the two, and after the second.
    around: [String; 3],
}

impl Row {
    /// The text that is signed after the previous signature, given `logged` and `dated` in unix
    /// seconds.
    pub fn signed_text(&self, logged: Option<i64>, dated: Option<i64>) -> String {
        let [before, between, after] = &self.around;
        let [logged, dated] =
            [logged, dated].map(|time| time.map(|time| time.to_string()).unwrap_or_default());
        format!("{before}{logged}|{between}|{dated}|{after}")
    }
}
