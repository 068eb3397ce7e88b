use deadpool_postgres::ClientWrapper;
use gate_core::log::Checkpoint;
use tokio_postgres::{Error, Statement};

use super::schema::FORMAT;
use crate::rows::{Rows, signed};

/// Writes nothing unless the checkpoint is the expected one. Moving it takes the write lock.
pub(super) const INSERT: &str = "
    WITH moved AS (
        UPDATE gate_log SET events = $14, digest = $15 WHERE digest = $16 AND gate_format = $17 RETURNING true
    ), events AS (
        INSERT INTO gate_events (position, stream, seq, json, hash)
        SELECT (SELECT coalesce(max(position), 0) FROM gate_events) + rank, stream, seq, json, hash
        FROM unnest($1::bytea[], $2::bigint[], $3::bytea[], $4::bytea[])
            WITH ORDINALITY AS new (stream, seq, json, hash, rank)
        WHERE EXISTS (SELECT FROM moved)
    ), keys AS (
        INSERT INTO gate_keys (stream, key, seq) SELECT * FROM unnest($5::bytea[], $6::bytea[], $7::bigint[])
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

/// Sends the rows at its first poll, as one statement. Returns whether the log was still at `before`, and took them.
pub(super) async fn insert(
    db: &ClientWrapper,
    statement: &Statement,
    rows: &Rows,
    before: Checkpoint,
) -> Result<bool, Error> {
    let records = rows.events.iter().map(|(record, _)| record);
    let (streams, seqs, jsons, hashes): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) = records
        .map(|record| {
            (
                record.stream.as_bytes(),
                signed(record.seq),
                record.json.as_bytes(),
                record.hash.as_ref(),
            )
        })
        .collect();
    let (indexed, keys, at) = index_entries(rows);
    let (digests, blobs): (Vec<_>, Vec<_>) = rows
        .blobs
        .iter()
        .map(|(digest, bytes)| (digest.as_ref(), bytes))
        .collect();
    // An array cannot hold arrays of several lengths, so each answer is a slice of one.
    let mut answers = Vec::new();
    let slices = rows.answers.iter().map(|(key, seqs)| {
        let first = answers.len() + 1;
        answers.extend(seqs.iter().copied().map(signed));
        (key.as_bytes(), signed(first), signed(answers.len()))
    });
    let (batches, firsts, lasts): (Vec<_>, Vec<_>, Vec<_>) = slices.collect();
    let after = rows.checkpoint_after(before);
    let [old_digest, new_digest] = [before, after].map(|head| head.digest().as_ref().to_vec());
    let parameters: &super::pool::Parameters<'_> = &[
        &streams,
        &seqs,
        &jsons,
        &hashes,
        &indexed,
        &keys,
        &at,
        &digests,
        &blobs,
        &batches,
        &firsts,
        &lasts,
        &answers,
        &signed(after.events()),
        &new_digest,
        &old_digest,
        &FORMAT,
    ];
    Ok(db.execute(statement, parameters).await? == 1)
}

/// The columns of `gate_keys`.
fn index_entries(rows: &Rows) -> (Vec<&[u8]>, Vec<&[u8]>, Vec<i64>) {
    let entries = rows
        .events
        .iter()
        .flat_map(|(record, keys)| keys.iter().map(move |key| (record, key)));
    entries
        .map(|(record, key)| (record.stream.as_bytes(), key.as_bytes(), signed(record.seq)))
        .collect()
}
