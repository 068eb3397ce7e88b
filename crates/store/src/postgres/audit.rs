//! Checks what the chains do not cover: the key index and the artifacts. It reads a page at a time, in one snapshot.

use deadpool_postgres::ClientWrapper;

use super::{
    SCAN, columns,
    fault::Fault,
    insert::index_entries,
    pool::{Pool, in_time, query},
    schema::SNAPSHOT,
};
use crate::rows::Rows;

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
    let absent =
        "SELECT stream, seq FROM unnest($1::bytea[], $2::bytea[], $3::bigint[]) AS due (stream, key, seq) WHERE
                  (SELECT 1 FROM gate_keys WHERE stream = due.stream AND key = due.key AND seq = due.seq) IS NULL";
    let (mut problems, mut accounted_for, mut position) = (Vec::new(), 0, 0_i64);
    loop {
        let (page, mut rows) = (query(db, SCAN, &[&position, &PAGE]).await?, Rows::default());
        let Some(last) = page.last() else { break };
        position = columns::get(last, 4)?;
        for row in &page {
            let record = columns::record(row)?;
            // The check of the chain names an event that cannot be read.
            record.parse().map(|stored| rows.add_event(record, &stored.event)).ok();
        }
        let (streams, keys, seqs) = index_entries(&rows);
        let missing = query(db, absent, &[&streams, &keys, &seqs]).await?;
        accounted_for += seqs.len().saturating_sub(missing.len()) as u64;
        for row in missing.iter().take(MOST_PROBLEMS.saturating_sub(problems.len())) {
            let (stream, seq) = (columns::text(row, 0)?, columns::number(row, 1)?);
            problems.push(format!("event {seq} of `{stream}` is missing from the key index"));
        }
    }
    let entries = count_entries(db).await?;
    if entries > accounted_for {
        problems.push(format!("entries of the key index that match no event: {}", entries - accounted_for));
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
        last = (columns::get(row, 0)?, columns::get(row, 1)?, columns::get(row, 2)?);
        count += columns::number(row, 3)?;
    }
    Ok(count)
}

async fn blobs(db: &ClientWrapper) -> Result<Vec<String>, Fault> {
    let step = "SELECT digest, sha256(bytes) FROM gate_blobs WHERE digest > $1 ORDER BY digest LIMIT $2";
    let (mut problems, mut after) = (Vec::new(), Vec::<u8>::new());
    loop {
        let page = query(db, step, &[&after, &PAGE]).await?;
        let Some(last) = page.last() else { return Ok(problems) };
        after = columns::get(last, 0)?;
        for row in &page {
            let named = columns::digest(row, 0)?;
            if named != columns::digest(row, 1)? && problems.len() < MOST_PROBLEMS {
                problems.push(format!("the stored artifact {named} was changed after it was written"));
            }
        }
    }
}
