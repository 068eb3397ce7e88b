//! Reads values back. One of the wrong shape was not written by this code.

use gate_core::{
    Digest,
    log::{Checkpoint, LogError, Record},
};
use tokio_postgres::{Row, types::FromSql};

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
    let row = rows
        .first()
        .ok_or_else(|| LogError::Damaged("the store's own checkpoint is missing".to_owned()))?;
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
    <[u8; 32]>::try_from(get::<&[u8]>(row, column)?)
        .map(Digest::from)
        .map_err(|_| misshapen(row, column))
}

fn misshapen(row: &Row, column: usize) -> LogError {
    let name = row.columns().get(column).map_or("", |column| column.name());
    LogError::Damaged(format!("a `{name}` in the database cannot be read"))
}
