//! Values to and from columns. One of the wrong shape was not written by this code.

use gate_core::{
    Digest,
    log::{Checkpoint, LogError, Record},
};
use tokio_postgres::{Row, types::FromSql};

use crate::{damage, rows::signed};

/// Records as one array for each column, which `unnest` turns back into rows.
#[derive(Default)]
pub(super) struct RecordArrays<'a> {
    pub(super) streams: Vec<&'a [u8]>,
    pub(super) seqs: Vec<i64>,
    pub(super) jsons: Vec<&'a [u8]>,
    pub(super) hashes: Vec<&'a [u8]>,
}

impl<'a> RecordArrays<'a> {
    pub(super) fn of(records: impl IntoIterator<Item = &'a Record>) -> Self {
        let mut arrays = Self::default();
        for record in records {
            arrays.streams.push(record.stream.as_bytes());
            arrays.seqs.push(signed(record.seq));
            arrays.jsons.push(record.json.as_bytes());
            arrays.hashes.push(record.hash.as_ref());
        }
        arrays
    }
}

/// Reads `stream, seq, json, hash`.
pub(super) fn record(row: &Row) -> Result<Record, LogError> {
    Ok(Record::new(
        text(row, 0)?,
        number(row, 1)?,
        text(row, 2)?,
        digest(row, 3)?,
    ))
}

/// Reads `events, digest`.
pub(super) fn checkpoint(rows: &[Row]) -> Result<Checkpoint, LogError> {
    let row = rows.first().ok_or_else(damage::lost_checkpoint)?;
    Ok(Checkpoint::new(number(row, 0)?, digest(row, 1)?))
}

pub(super) fn get<'a, T: FromSql<'a>>(row: &'a Row, column: usize) -> Result<T, LogError> {
    row.try_get(column).map_err(|_| misshapen(row, column))
}

pub(super) fn text(row: &Row, column: usize) -> Result<String, LogError> {
    String::from_utf8(get(row, column)?).map_err(|_| misshapen(row, column))
}

pub(super) fn number(row: &Row, column: usize) -> Result<u64, LogError> {
    get::<i64>(row, column)?
        .try_into()
        .map_err(|_| misshapen(row, column))
}

pub(super) fn numbers(row: &Row, column: usize) -> Result<Vec<u64>, LogError> {
    get::<Vec<i64>>(row, column)?
        .into_iter()
        .map(|seq| seq.try_into().map_err(|_| misshapen(row, column)))
        .collect()
}

pub(super) fn digest(row: &Row, column: usize) -> Result<Digest, LogError> {
    let bytes: &[u8] = get(row, column)?;
    let bytes: [u8; 32] = bytes.try_into().map_err(|_| misshapen(row, column))?;
    Ok(Digest::from(bytes))
}

fn misshapen(row: &Row, column: usize) -> LogError {
    let name = row.columns().get(column).map_or("", |column| column.name());
    LogError::Damaged(format!("a `{name}` in the database cannot be read"))
}
