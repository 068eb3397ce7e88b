//! Checks what the chains do not cover: the key index and the artifacts. It reads a page at a time, in one snapshot.

use std::collections::BTreeSet;

use deadpool_postgres::ClientWrapper;

use super::{
    SCAN, columns,
    fault::Fault,
    pool::{Pool, in_time, query},
    schema::SNAPSHOT,
};
use crate::{index, rows::signed};

const MOST_PROBLEMS: usize = 100;
const PAGE: i64 = 256;

pub(super) async fn problems(pool: &Pool) -> Result<Vec<String>, Fault> {
    let lease = pool.lease().await?;
    let db = lease.client()?;
    in_time(db.batch_execute(SNAPSHOT)).await?;
    let problems = [key_index(db).await?, blobs(db).await?].concat();
    in_time(db.batch_execute("COMMIT")).await?;
    lease.release();
    Ok(problems)
}

async fn key_index(db: &ClientWrapper) -> Result<Vec<String>, Fault> {
    let absent = "
        SELECT stream, seq, is_required
        FROM unnest($1::bytea[], $2::bytea[], $3::bigint[], $4::bool[]) AS due (stream, key, seq, is_required)
        WHERE (SELECT 1 FROM gate_keys WHERE stream = due.stream AND key = due.key AND seq = due.seq) IS NULL";
    let mut problems = Vec::new();
    let mut accounted_for = 0;
    let mut events = 0;
    let mut position = 0_i64;
    loop {
        let page = query(db, SCAN, &[&position, &PAGE]).await?;
        let Some(last) = page.last() else { break };
        position = columns::get(last, 4)?;
        events += signed(page.len());
        let mut due = Vec::new();
        for row in &page {
            let record = columns::record(row)?;
            // The check of the chain names an event that cannot be read.
            let Ok(stored) = record.parse() else { continue };
            let required = index::keys(&record.stream, &stored.event);
            for key in BTreeSet::from_iter(stored.event.all_keys()) {
                let stream = record.stream.as_bytes().to_vec();
                due.push((
                    stream,
                    key.as_bytes().to_vec(),
                    signed(record.seq),
                    required.contains(key),
                ));
            }
        }
        let (streams, keys, seqs, required): (Vec<_>, Vec<_>, Vec<_>, Vec<_>) =
            due.into_iter().collect();
        let missing = query(db, absent, &[&streams, &keys, &seqs, &required]).await?;
        accounted_for += seqs.len().saturating_sub(missing.len()) as u64;
        for row in &missing {
            if columns::get(row, 2)? && problems.len() < MOST_PROBLEMS {
                let (stream, seq) = (columns::text(row, 0)?, columns::number(row, 1)?);
                problems.push(format!(
                    "event {seq} of `{stream}` is missing from the key index"
                ));
            }
        }
    }
    // Positions have no gap, so this finds even what was deleted before the store kept a checkpoint.
    if position > events {
        problems.push(format!(
            "events that are missing from the commit order: {}",
            position - events
        ));
    }
    let entries = count_entries(db).await?;
    if entries > accounted_for {
        problems.push(format!(
            "entries of the key index that match no event: {}",
            entries - accounted_for
        ));
    }
    Ok(problems)
}

/// In steps, since one count of a large table would outlast the time-out.
async fn count_entries(db: &ClientWrapper) -> Result<u64, Fault> {
    let step = "SELECT stream, key, seq, count(*) OVER () FROM (
                    SELECT * FROM gate_keys WHERE (stream, key, seq) > ($1, $2, $3) ORDER BY stream, key, seq LIMIT 50000
                ) AS page ORDER BY stream DESC, key DESC, seq DESC LIMIT 1";
    let (mut count, mut last) = (0, (Vec::<u8>::new(), Vec::<u8>::new(), i64::MIN));
    while let Some(row) = query(db, step, &[&last.0, &last.1, &last.2]).await?.first() {
        last = (
            columns::get(row, 0)?,
            columns::get(row, 1)?,
            columns::get(row, 2)?,
        );
        count += columns::number(row, 3)?;
    }
    Ok(count)
}

async fn blobs(db: &ClientWrapper) -> Result<Vec<String>, Fault> {
    let step =
        "SELECT digest, sha256(bytes) FROM gate_blobs WHERE digest > $1 ORDER BY digest LIMIT $2";
    let (mut problems, mut after) = (Vec::new(), Vec::<u8>::new());
    loop {
        let page = query(db, step, &[&after, &PAGE]).await?;
        let Some(last) = page.last() else {
            return Ok(problems);
        };
        after = columns::get(last, 0)?;
        for row in &page {
            let named = columns::digest(row, 0)?;
            if named != columns::digest(row, 1)? && problems.len() < MOST_PROBLEMS {
                problems.push(format!(
                    "the stored artifact {named} was changed after it was written"
                ));
            }
        }
    }
}
