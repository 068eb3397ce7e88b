use gate_core::log::Checkpoint;

use super::{
    columns::RecordArrays,
    error::StoreError,
    schema::FORMAT,
    session::{Arguments, Session, Statement},
};
use crate::rows::{Rows, signed};

/// Writes nothing unless the checkpoint is the expected one. Moving it takes the write lock.
pub(super) const INSERT: &str = "
    WITH moved AS (
        UPDATE gate_log SET events = $14, digest = $15
        WHERE digest = $16 AND gate_format = $17 RETURNING true
    ), events AS (
        INSERT INTO gate_events (position, stream, seq, json, hash)
        SELECT (SELECT coalesce(max(position), 0) FROM gate_events) + rank,
            stream, seq, json, hash
        FROM unnest($1::bytea[], $2::bigint[], $3::bytea[], $4::bytea[])
            WITH ORDINALITY AS new (stream, seq, json, hash, rank)
        WHERE EXISTS (SELECT FROM moved)
    ), keys AS (
        INSERT INTO gate_keys (stream, key, seq)
        SELECT * FROM unnest($5::bytea[], $6::bytea[], $7::bigint[])
        WHERE EXISTS (SELECT FROM moved)
    ), blobs AS (
        INSERT INTO gate_blobs (digest, bytes) SELECT * FROM unnest($8::bytea[], $9::bytea[])
        WHERE EXISTS (SELECT FROM moved) ON CONFLICT DO NOTHING
    ), batches AS (
        INSERT INTO gate_batches (key, seqs) SELECT key, ($13::bigint[])[first:last]
        FROM unnest($10::bytea[], $11::int8[], $12::int8[]) AS new (key, first, last)
        WHERE EXISTS (SELECT FROM moved)
    )
    SELECT FROM moved";

/// Sends the rows at its first poll, as one statement. Returns whether the log was still at
/// `before`, and took them.
pub(super) async fn insert(
    db: Session<'_>,
    statement: &Statement,
    rows: &Rows,
    before: Checkpoint,
) -> Result<bool, StoreError> {
    let events = RecordArrays::of(rows.records());
    let index = IndexArrays::of(rows);
    let receipts = ReceiptArrays::of(rows);
    let digests: Vec<&[u8]> = rows.blobs.keys().map(AsRef::as_ref).collect();
    let blobs: Vec<&Vec<u8>> = rows.blobs.values().collect();

    let after = rows.checkpoint_after(before);
    let old_digest = before.digest();
    let new_digest = after.digest();

    let arguments: &Arguments<'_> = &[
        &events.streams,
        &events.seqs,
        &events.jsons,
        &events.hashes,
        &index.streams,
        &index.keys,
        &index.seqs,
        &digests,
        &blobs,
        &receipts.keys,
        &receipts.firsts,
        &receipts.lasts,
        &receipts.seqs,
        &signed(after.events()),
        &new_digest.as_ref(),
        &old_digest.as_ref(),
        &FORMAT,
    ];
    Ok(db.run(statement, arguments).await?.len() == 1)
}

/// The columns of `gate_keys`.
#[derive(Default)]
struct IndexArrays<'a> {
    streams: Vec<&'a [u8]>,
    keys: Vec<&'a [u8]>,
    seqs: Vec<i64>,
}

impl<'a> IndexArrays<'a> {
    fn of(rows: &'a Rows) -> Self {
        let mut arrays = Self::default();
        for (record, keys) in &rows.events {
            for key in keys {
                arrays.streams.push(record.stream.as_bytes());
                arrays.keys.push(key.as_bytes());
                arrays.seqs.push(signed(record.seq));
            }
        }
        arrays
    }
}

/// The columns of `gate_batches`. An array cannot hold arrays of several lengths, so each receipt
/// is a slice of `seqs`, counted from 1.
#[derive(Default)]
struct ReceiptArrays<'a> {
    keys: Vec<&'a [u8]>,
    firsts: Vec<i64>,
    lasts: Vec<i64>,
    seqs: Vec<i64>,
}

impl<'a> ReceiptArrays<'a> {
    fn of(rows: &'a Rows) -> Self {
        let mut arrays = Self::default();
        for (key, seqs) in &rows.receipts {
            arrays.keys.push(key.as_bytes());
            arrays.firsts.push(signed(arrays.seqs.len() + 1));
            arrays.seqs.extend(seqs.iter().copied().map(signed));
            arrays.lasts.push(signed(arrays.seqs.len()));
        }
        arrays
    }
}
