use deadpool_postgres::ClientWrapper;
use tokio_postgres::{Error, Statement};

use crate::rows::{Rows, signed};

/// Only under the write lock, which keeps the last position the last.
pub(super) const INSERT: &str = "
    WITH events AS (
        INSERT INTO gate_events (position, stream, seq, json, hash)
        SELECT (SELECT coalesce(max(position), 0) FROM gate_events) + rank, stream, seq, json, hash
        FROM unnest($1::bytea[], $2::bigint[], $3::bytea[], $4::bytea[])
            WITH ORDINALITY AS new (stream, seq, json, hash, rank)
    ), keys AS (
        INSERT INTO gate_keys (stream, key, seq) SELECT * FROM unnest($5::bytea[], $6::bytea[], $7::bigint[])
    ), blobs AS (
        INSERT INTO gate_blobs (digest, bytes) SELECT * FROM unnest($8::bytea[], $9::bytea[]) ON CONFLICT DO NOTHING
    )
    INSERT INTO gate_batches (key, seqs)
    SELECT key, ($13::bigint[])[first:last] FROM unnest($10::bytea[], $11::int8[], $12::int8[]) AS new (key, first, last)";

/// Sends the rows at its first poll, as one statement.
pub(super) async fn insert(db: &ClientWrapper, statement: &Statement, rows: &Rows) -> Result<(), Error> {
    let records = rows.events.iter().map(|(record, _)| record);
    let (streams, seqs, jsons, hashes): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = records
        .map(|record| (record.stream.as_bytes(), signed(record.seq), record.json.as_bytes(), record.hash.as_ref()))
        .collect();
    let (indexed, keys, at) = index_entries(rows);
    let (digests, blobs): (Vec<_>, Vec<_>) =
        rows.blobs.iter().map(|(digest, bytes)| (digest.as_ref(), bytes)).collect();
    // An array cannot hold arrays of several lengths, so each answer is a slice of one.
    let mut answers = Vec::new();
    let slices = rows.answers.iter().map(|(key, seqs)| {
        let first = answers.len() + 1;
        answers.extend(seqs.iter().copied().map(signed));
        (key.as_bytes(), signed(first), signed(answers.len()))
    });
    let (batches, firsts, lasts): (Vec<_>, Vec<_>, Vec<_>) = slices.collect();
    let parameters: &super::pool::Parameters<'_> = &[
        &streams, &seqs, &jsons, &hashes, &indexed, &keys, &at, &digests, &blobs, &batches, &firsts, &lasts, &answers,
    ];
    db.execute(statement, parameters).await.map(drop)
}

/// The columns of `gate_keys`.
pub(super) fn index_entries(rows: &Rows) -> (Vec<&[u8]>, Vec<&[u8]>, Vec<i64>) {
    let entries = rows.events.iter().flat_map(|(record, keys)| keys.iter().map(move |key| (record, key)));
    entries.map(|(record, key)| (record.stream.as_bytes(), key.as_bytes(), signed(record.seq))).collect()
}
