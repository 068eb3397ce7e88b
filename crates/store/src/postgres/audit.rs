//! Checks what the chains do not cover: the key index and the artifacts. It reads a page at a time,
//! in one snapshot.

use std::collections::BTreeSet;

use gate_core::log::Record;

use super::{
    SCAN, columns,
    error::StoreError,
    pool::Pool,
    session::{Session, Transaction},
};
use crate::{
    damage::{self, MOST_PROBLEMS},
    index,
    rows::signed,
};

const PAGE: i64 = 256;

/// Those of the given entries that the key index lacks.
const ABSENT: &str = "
    SELECT stream, seq, is_required
    FROM unnest($1::bytea[], $2::bytea[], $3::bigint[], $4::bool[])
        AS due (stream, key, seq, is_required)
    WHERE (
        SELECT 1 FROM gate_keys WHERE stream = due.stream AND key = due.key AND seq = due.seq
    ) IS NULL";

/// The last entry of a page of the key index, and the page's length.
const PAGE_OF_ENTRIES: &str = "
    SELECT stream, key, seq, count(*) OVER () FROM (
        SELECT * FROM gate_keys WHERE (stream, key, seq) > ($1, $2, $3)
        ORDER BY stream, key, seq LIMIT 50000
    ) AS page ORDER BY stream DESC, key DESC, seq DESC LIMIT 1";

pub(super) async fn problems(pool: &Pool) -> Result<Vec<String>, StoreError> {
    let lease = pool.lease().await?;
    let db = lease.session()?;
    db.begin(Transaction::Snapshot, "").await?;
    let mut problems = key_index(db).await?;
    problems.extend(blobs(db).await?);
    db.execute("COMMIT").await?;
    lease.release();
    Ok(problems)
}

async fn key_index(db: Session<'_>) -> Result<Vec<String>, StoreError> {
    let mut problems = Vec::new();
    let mut accounted_for = 0;
    let mut events = 0;
    let mut position = 0_i64;
    loop {
        let page = db.query(SCAN, &[&position, &PAGE]).await?;
        let Some(last) = page.last() else { break };
        position = columns::get(last, 4)?;
        events += signed(page.len());

        let mut due = DueEntries::default();
        for row in &page {
            due.add(&columns::record(row)?);
        }
        let absent = db
            .query(ABSENT, &[&due.streams, &due.keys, &due.seqs, &due.required])
            .await?;
        accounted_for += due.seqs.len().saturating_sub(absent.len()) as u64;

        for row in &absent {
            let is_required: bool = columns::get(row, 2)?;
            if is_required && problems.len() < MOST_PROBLEMS {
                let stream = columns::text(row, 0)?;
                let seq = columns::number(row, 1)?;
                problems.push(damage::unindexed_event(&stream, seq));
            }
        }
    }

    // Positions have no gap, so this finds even what was deleted before the store kept a
    // checkpoint.
    if position > events {
        problems.push(damage::missing_events(position - events));
    }
    let entries = count_entries(db).await?;
    if entries > accounted_for {
        problems.push(damage::stray_index_entries(entries - accounted_for));
    }
    Ok(problems)
}

/// The entries that some events may have in the key index, column by column.
#[derive(Default)]
struct DueEntries {
    streams: Vec<Vec<u8>>,
    keys: Vec<Vec<u8>>,
    seqs: Vec<i64>,
    required: Vec<bool>,
}

impl DueEntries {
    fn add(&mut self, record: &Record) {
        // The check of the chain names an event that cannot be read.
        let Ok(stored) = record.parse() else { return };
        let required = index::keys(&record.stream, &stored.event);
        for key in stored.event.all_keys().collect::<BTreeSet<_>>() {
            self.streams.push(record.stream.as_bytes().to_vec());
            self.keys.push(key.as_bytes().to_vec());
            self.seqs.push(signed(record.seq));
            self.required.push(required.contains(key));
        }
    }
}

/// In steps, since one count of a large table would outlast the time-out.
async fn count_entries(db: Session<'_>) -> Result<u64, StoreError> {
    let mut count = 0;
    let mut stream = Vec::<u8>::new();
    let mut key = Vec::<u8>::new();
    let mut seq = i64::MIN;
    while let Some(last) = db
        .query(PAGE_OF_ENTRIES, &[&stream, &key, &seq])
        .await?
        .first()
    {
        stream = columns::get(last, 0)?;
        key = columns::get(last, 1)?;
        seq = columns::get(last, 2)?;
        count += columns::number(last, 3)?;
    }
    Ok(count)
}

async fn blobs(db: Session<'_>) -> Result<Vec<String>, StoreError> {
    let step =
        "SELECT digest, sha256(bytes) FROM gate_blobs WHERE digest > $1 ORDER BY digest LIMIT $2";
    let mut problems = Vec::new();
    let mut after = Vec::<u8>::new();
    loop {
        let page = db.query(step, &[&after, &PAGE]).await?;
        let Some(last) = page.last() else {
            return Ok(problems);
        };
        after = columns::get(last, 0)?;
        for row in &page {
            let named = columns::digest(row, 0)?;
            if named != columns::digest(row, 1)? && problems.len() < MOST_PROBLEMS {
                problems.push(damage::changed_blob(named));
            }
        }
    }
}
